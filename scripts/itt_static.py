"""Finds Intel's own static part of ITT, which the tests and the benchmark link."""
import os
import shutil
import subprocess
from pathlib import Path

MISSING = "ITT's static part is needed: install micromamba, or set ITT to its prefix"


def itt_prefix(build: Path) -> Path | None:
    """From $ITT, or else fetched once from conda-forge; None if there is no way to."""
    if os.environ.get("ITT"):
        return Path(os.environ["ITT"]).resolve()
    folder = (build / "ittapi").resolve()
    if not (folder / "lib/libittnotify.a").exists():
        if not shutil.which("micromamba"):
            return None
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", str(folder), "-c", "conda-forge",
                        "ittapi-static"], stdin=subprocess.DEVNULL, check=True, timeout=600)
    return folder
