"""Finds Intel's own static part of ITT, which the tests and the benchmark link."""
from __future__ import annotations

import os
from pathlib import Path

from conda_forge import conda_prefix

MISSING = "ITT's static part is needed: install micromamba, or set ITT to its prefix"


def itt_prefix(build: Path) -> Path | None:
    """From $ITT, or else fetched once from conda-forge; None if there is no way to."""
    if os.environ.get("ITT"):
        return Path(os.environ["ITT"]).resolve()
    return conda_prefix((build / "ittapi").resolve(), "ittapi-static")
