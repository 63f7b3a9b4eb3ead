"""Makes the tarball that runs on any glibc from 2.28, with nothing else installed.

The system's compiler builds it against conda-forge's copy of that glibc, and static libraries."""
from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from conda_forge import SYSROOT, conda_prefix, sysroot_flags
from staging import ROOT

OLDEST_GLIBC = (2, 28)
SYSTEM = ["sysroot_linux-64=2.28", "kernel-headers_linux-64=4.18"]
# What the tarball contains, and so must carry the licence of.
CARRIED = ["bzip2=1.0.8", "elfutils=0.194", "isa-l=2.32.1", "libcapstone=5.0.9",
           "liblzma-static=5.8.3", "zlib=1.3.2", "zstd-static=1.5.7"]
HEADERS = ["liblzma-devel=5.8.3", "zstd=1.5.7"]
# For pkg-config: each library, and all that it needs.
LINKED = {"capstone": "capstone", "libdw": "dw elf z zstd lzma bz2", "libelf": "elf z zstd",
          "libisal": "isal", "libzstd": "zstd", "zlib": "z"}
# It has no static archive, and zlib in its place would slow the reading of debug files.
SHARED = "libisal.so.2"
GLIBCS_OWN = {"ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0",
              "librt.so.1"}


def run(*command: str | Path, **variables: str) -> None:
    subprocess.run(command, env={**os.environ, **variables}, check=True)


def fetch(folder: Path) -> Path:
    """Anew, and with a new build, whenever the list has changed."""
    wanted, mark = [*SYSTEM, *CARRIED, *HEADERS], folder / "libraries/wanted"
    if not mark.exists() or mark.read_text().split() != wanted:
        shutil.rmtree(folder, ignore_errors=True)
        if not conda_prefix(mark.parent, "--no-deps", *wanted):
            sys.exit("`make dist` needs micromamba, to fetch an old glibc and static libraries.")
        offer_to_linker(mark.parent, folder / "offered")
        gather_files(mark.parent, folder / "files")
        mark.write_text(" ".join(wanted))
    return mark.parent


def offer_to_linker(prefix: Path, folder: Path) -> None:
    """The archives alone, since it would prefer the shared libraries beside them."""
    folder.mkdir()
    for archive in prefix.glob("lib/*.a"):
        shutil.copy(archive, folder)
    run("ar", "d", folder / "libelf.a", "crc32.o")  # zlib defines that too.
    shutil.copy(prefix / "lib" / SHARED, folder / "libisal.so")
    for name, libraries in LINKED.items():
        version = re.findall("^Version:.*", (prefix / f"lib/pkgconfig/{name}.pc").read_text(), re.M)
        flags = " ".join(f"-l{library}" for library in libraries.split())
        (folder / f"{name}.pc").write_text(
            f"Name: {name}\nDescription:\n{version[0]}\nLibs: -L${{pcfiledir}} {flags}\n"
            "Cflags: -I${pcfiledir}/../libraries/include\n")


def gather_files(prefix: Path, folder: Path) -> None:
    """What the tarball has besides hotwait's own."""
    (folder / "lib/hotwait").mkdir(parents=True)
    shutil.copy(prefix / "lib" / SHARED, folder / "lib/hotwait")
    for package in CARRIED:
        name = package.replace("=", "-")
        about = json.loads(next(prefix.glob(f"conda-meta/{name}-*.json")).read_text())
        shutil.copytree(Path(about["extracted_package_dir"]) / "info/licenses",
                        folder / "share/doc/hotwait/licences" / name)


def offer_libiberty(folder: Path) -> Path:
    """conda-forge has none. The system's demanglers need nothing of a newer glibc."""
    headers = folder / "include/libiberty"
    headers.mkdir(parents=True, exist_ok=True)
    for name in ("ansidecl.h", "demangle.h", "libiberty.h"):
        path = Path("/usr/include/libiberty", name)
        shutil.copy2(path if path.exists() else Path("/usr/include", name), headers)
    return Path(subprocess.check_output(["cc", "-print-file-name=libiberty.a"], text=True).strip())


def foreign_needs(binary: Path) -> list[str]:
    """What it needs that the oldest glibc, by itself, lacks."""
    text = subprocess.check_output(["readelf", "-dVW", binary], text=True,
                                   env={**os.environ, "LC_ALL": "C"})
    libraries = set(re.findall(r"NEEDED.*\[(.*)\]", text)) - GLIBCS_OWN - {SHARED}
    return [*libraries, *(f"glibc 2.{minor}" for minor in re.findall(
        r"Name: GLIBC_2\.(\d+)", text.partition("Version needs")[2])
        if (2, int(minor)) > OLDEST_GLIBC)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", default=str(os.cpu_count()))
    arguments = parser.parse_args()
    folder = arguments.build.resolve() / "dist"
    prefix, offered, build = fetch(folder), folder / "offered", folder / "build"
    sysroot, *paths = sysroot_flags(prefix / SYSROOT)
    run("cmake", "-S", ROOT, "-B", build, "--log-level=WARNING",
        f"-DCMAKE_C_FLAGS={sysroot} -isystem {offered}/include -ffile-prefix-map={ROOT}=.",
        *(f"-DCMAKE_{kind}_LINKER_FLAGS={' '.join(paths)} -L{offered}"
          for kind in ("EXE", "MODULE")),
        f"-DIBERTY={offer_libiberty(offered)}", "-DCMAKE_INSTALL_RPATH=$ORIGIN/../lib/hotwait",
        f"-DCMAKE_BUILD_RPATH={prefix}/lib", f"-DHW_DIST_FILES={folder}/files",
        PKG_CONFIG_LIBDIR=str(offered), PKG_CONFIG_PATH="")
    run("cmake", "--build", build, "--parallel", arguments.jobs)
    for binary in (build / "hotwait", prefix / "lib" / SHARED, *build.glob("lib/hotwait/*")):
        if needs := foreign_needs(binary):
            sys.exit(f"{binary} would not start everywhere: it needs {', '.join(needs)}.")
    for old in folder.glob("*.tar.gz"):
        old.unlink()
    run("cpack", "--config", build / "CPackConfig.cmake", "-G", "TGZ", "-B", folder)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed.")
