"""The fixtures of tests/e2e."""
import runpy
from pathlib import Path

SHARED = runpy.run_path(str(Path(__file__).resolve().parents[1] / "e2e/conftest.py"))
stage, prefix, sources, workload, new_hotwait, deny_perf, engine = (
    SHARED[name] for name in ("stage", "prefix", "sources", "workload", "new_hotwait", "deny_perf",
                              "engine"))
