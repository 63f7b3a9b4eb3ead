"""Fetches what the tests need and Debian lacks."""
import shutil
import subprocess
from pathlib import Path


def conda_prefix(folder: Path, *arguments: str) -> Path | None:
    """Installs packages there, once. None if there is no way to."""
    if not any(folder.glob("conda-meta/*.json")):
        if not shutil.which("micromamba"):
            return None
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", str(folder), "-c", "conda-forge",
                        *arguments], stdin=subprocess.DEVNULL, check=True, timeout=600)
    return folder
