"""The fixtures of tests/e2e."""
import runpy
from pathlib import Path

E2E = Path(__file__).resolve().parents[1] / "e2e"
SHARED = runpy.run_path(str(E2E / "conftest.py"))
globals().update({name: SHARED[name] for name in (
    "pytest_configure", "stage", "prefix", "sources", "workload", "itt", "new_hotwait", "deny_perf",
    "engine")})
