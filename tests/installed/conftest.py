"""The fixtures of tests/e2e."""
import runpy
import sys
from pathlib import Path

E2E = Path(__file__).resolve().parents[1] / "e2e"
sys.path.insert(0, str(E2E))
SHARED = runpy.run_path(str(E2E / "conftest.py"))
stage, sources, workload, itt = (SHARED[name] for name in ("stage", "sources", "workload", "itt"))
