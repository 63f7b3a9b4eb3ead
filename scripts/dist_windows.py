"""Builds hotwait for Windows, and makes the zip, which needs no DLL but the system's."""
from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import windows_libraries
from staging import ROOT

BINARIES = ["hotwait.exe", "hotwait-guard.exe", "hotwait-runtime.dll"]
SYSTEM_DLL = re.compile(
    r"(advapi32|bcrypt|kernel32|msvcrt|ntdll|psapi|shell32|api-ms-win-core-.*)\.dll",
    re.IGNORECASE)
LICENCES = {
    "README.txt": ROOT / "packaging/licences-windows.txt",
    "LGPL-2.1.txt": Path("/usr/share/common-licenses/LGPL-2.1"),
    "mingw-w64.txt": Path("/usr/share/doc/mingw-w64-common/copyright"),
    "zlib.txt": Path("/usr/share/doc/libz-mingw-w64-dev/copyright"),
}


def foreign_dlls(binary: Path) -> list[str]:
    imports = subprocess.check_output(["llvm-readobj", "--coff-imports", binary], text=True)
    return [name for name in re.findall(r"^ *Name: (.*)", imports, re.M)
            if not SYSTEM_DLL.fullmatch(name)]


def gather(build: Path, libraries: Path, folder: Path) -> None:
    for name in "docs", "include":
        shutil.copytree(ROOT / name, folder / name)
    for name in "README.md", "CHANGELOG.md", "LICENSE":
        shutil.copy(ROOT / name, folder)
    shutil.copytree(libraries / "licences", folder / "licences")
    for name, path in LICENCES.items():
        shutil.copy(path, folder / "licences" / name)
    for name in BINARIES:
        if needs := foreign_dlls(build / name):
            sys.exit(f"{name} would not start everywhere: it needs {', '.join(needs)}.")
        # The library keeps its symbols, since it appears in profiles.
        subprocess.run(["llvm-strip", "--strip-debug" if name.endswith(".dll") else "--strip-all",
                        build / name, "-o", folder / name], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", default=str(os.cpu_count()))
    parser.add_argument("--werror", action="store_true", help="treat warnings as errors")
    arguments = parser.parse_args()
    build, dist = (arguments.build.resolve() / name for name in ("windows", "dist"))
    libraries = windows_libraries.provide(build / "libraries")
    subprocess.run(["cmake", "-S", ROOT, "-B", build, "-GNinja", "--log-level=WARNING",
                    f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/cmake/mingw.cmake",
                    f"-DHW_LIBRARIES={libraries}", f"-DHW_WERROR={arguments.werror}"], check=True)
    subprocess.run(["cmake", "--build", build, "--parallel", arguments.jobs], check=True)
    version = re.findall("^CMAKE_PROJECT_VERSION:.*=(.*)",
                         (build / "CMakeCache.txt").read_text(), re.M)[0]
    name = f"hotwait-{version}-windows-x86_64"
    for old in dist.glob("*.zip"):
        old.unlink()
    with tempfile.TemporaryDirectory() as stage:
        gather(build, libraries, Path(stage, name))
        print(shutil.make_archive(str(dist / name), "zip", stage, name))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed.")
