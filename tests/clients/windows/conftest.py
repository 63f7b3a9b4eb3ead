"""The fixtures of tests/windows, and conda-forge's programs that MSVC has built."""
import runpy
from pathlib import Path

import pytest

from conda_forge import built_by_msvc

SHARED = runpy.run_path(str(Path(__file__).resolve().parents[2] / "windows/conftest.py"))
package, wine_prefix, new_hotwait, hotwait, sources, workload = (
    SHARED[name] for name in ("package", "wine_prefix", "new_hotwait", "hotwait", "sources",
                              "workload"))


@pytest.fixture(scope="session")
def msvc(stage):
    """In the stage, since `nobody` must run them. micromamba keeps the downloads."""
    return built_by_msvc(stage / "msvc") or pytest.skip(
        "Programs built by MSVC come from conda-forge: install micromamba")
