"""Finds Intel's own static part of ITT, which the tests and the benchmark link."""
from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path

from conda_forge import conda_prefix
from windows_libraries import fetch

MISSING = "ITT's static part is needed: install micromamba, or set ITT to its prefix"


def itt_prefix(build: Path) -> Path | None:
    """From $ITT, or else fetched once from conda-forge; None if there is no way to."""
    if os.environ.get("ITT"):
        return Path(os.environ["ITT"]).resolve()
    return conda_prefix((build / "ittapi").resolve(), "ittapi-static")


def itt_sources(build: Path) -> Path:
    """For Windows, which conda-forge has no build for: the copy in Debian's sources of TBB."""
    folder = build / "itt-sources"
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=build) as fetched:
            fetch(Path(fetched), ["onetbb"])
            shutil.move(next(Path(fetched).glob("onetbb-*/src/tbb/tools_api")), folder)
    return folder
