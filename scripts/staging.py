"""Installs a build where an ordinary user can run it, since root hides faults and limits."""
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOBODY = 65534
AS_USER = (["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
           if os.geteuid() == 0 else [])


def install(build: Path, folder: Path) -> str:
    """Gives the folder to the user of AS_USER. Returns the program's path."""
    subprocess.run(["cmake", "--install", build, "--prefix", folder], check=True,
                   stdout=subprocess.DEVNULL)
    if AS_USER:
        shutil.chown(folder, NOBODY)
    return str(folder / "bin/hotwait")
