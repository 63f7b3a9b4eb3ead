"""The fixtures of tests/e2e."""
import runpy
from pathlib import Path

E2E = Path(__file__).resolve().parents[1] / "e2e"
SHARED = runpy.run_path(str(E2E / "conftest.py"))
stage, sources, workload, itt = (SHARED[name] for name in ("stage", "sources", "workload", "itt"))
