"""Fetches what the tarball and the tests need, and Debian lacks."""
from __future__ import annotations

import json
import shutil
import subprocess
from pathlib import Path

SYSROOT = "x86_64-conda-linux-gnu/sysroot"


def conda_prefix(folder: Path, *arguments: str) -> Path | None:
    """Installs packages there, once. None if there is no way to."""
    if not any(folder.glob("conda-meta/*.json")):
        if not shutil.which("micromamba"):
            return None
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", str(folder), "-c", "conda-forge",
                        *arguments], stdin=subprocess.DEVNULL, check=True, timeout=600)
    return folder


def sysroot(build: Path, version: str) -> Path | None:
    """That version of glibc, with its headers."""
    folder = conda_prefix(build / f"glibc-{version}", "--no-deps", f"sysroot_linux-64={version}")
    return folder and folder / SYSROOT


def sysroot_flags(root: Path) -> list[str]:
    """Make the system's compiler build for that glibc."""
    return [f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/usr/lib64"]


def python_from_conda(build: Path, version: str) -> Path | None:
    """That CPython, such as "3.13", or "3.13t" for the free-threaded build."""
    number, abi = version.removesuffix("t"), "cp" + version.replace(".", "")
    folder = conda_prefix(build / f"python-{version}", f"python={number}", f"python_abi=*=*_{abi}")
    return folder and folder / "bin/python3"


def built_by_msvc(folder: Path) -> Path | None:
    """Python for Windows with its PDBs, zstd and TBB in Library/bin, and Microsoft's libraries."""
    if not conda_prefix(folder, "--platform", "win-64", "python=3.11", "zstd", "tbb"):
        return None
    # Installing rewrites a path within each PDB, which ruins it.
    record = json.loads(next(folder.glob("conda-meta/python-3*.json")).read_text())
    for pdb in Path(record["extracted_package_dir"]).glob("*.pdb"):
        (folder / pdb.name).unlink()
        shutil.copy(pdb, folder)
    return folder
