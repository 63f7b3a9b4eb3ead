"""The fixtures of tests/e2e that it takes to open a page."""
import runpy
from pathlib import Path

SHARED = runpy.run_path(str(Path(__file__).resolve().parents[1] / "e2e/conftest.py"))
stage, prefix, new_hotwait, hotwait, driver = (
    SHARED[name] for name in ("stage", "prefix", "new_hotwait", "hotwait", "driver"))
