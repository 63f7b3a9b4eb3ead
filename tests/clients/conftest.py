"""The fixtures of tests/e2e, and conda-forge's builds of ITT clients."""
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

E2E = Path(__file__).resolve().parents[1] / "e2e"
SHARED = runpy.run_path(str(E2E / "conftest.py"))
stage, prefix, sources, workload, new_hotwait, hotwait, deny_perf, engine, driver, itt, header = (
    SHARED[name] for name in ("stage", "prefix", "sources", "workload", "new_hotwait", "hotwait",
                              "deny_perf", "engine", "driver", "itt", "header"))


@pytest.fixture(scope="session")
def clients(stage):
    """In the stage, since `nobody` must load its libraries. micromamba keeps the downloads."""
    if not shutil.which("micromamba"):
        pytest.skip("OpenCV and ittapi come from conda-forge: install micromamba")
    subprocess.run(["micromamba", "create", "-y", "-p", stage / "clients", "-c", "conda-forge",
                    "libopencv=*=headless*", "ittapi"], stdin=subprocess.DEVNULL, check=True)
    return stage / "clients"
