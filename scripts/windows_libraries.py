"""Builds the libraries of hotwait.exe that Debian has no mingw package of, from its sources."""
from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

COMPILER = ["clang", "--target=x86_64-w64-mingw32", "-w", "-ffunction-sections", "-fdata-sections"]
# These serve levels of compression that hotwait never asks for, and take long to optimize.
UNUSED_CODE = {"zstd_lazy.c", "zstd_opt.c", "zstd_ldm.c", "X86IntelInstPrinter.c"}


class Library(NamedTuple):
    package: str
    sources: list[str]
    flags: list[str]
    headers: list[str]
    header_folder: str


LIBRARIES = {
    "zstd": Library("libzstd", ["lib/common/*.c", "lib/compress/*.c", "lib/decompress/*.c"],
                    ["-O2", "-DZSTD_DISABLE_ASM", "-DDYNAMIC_BMI2=0"],
                    ["lib/zstd.h", "lib/zstd_errors.h"], "."),
    "capstone": Library("capstone", ["*.c", "arch/X86/*.c"],
                        ["-O1", "-Iinclude", "-DCAPSTONE_HAS_X86", "-DCAPSTONE_USE_SYS_DYN_MEM"],
                        ["include/capstone/*.h"], "capstone"),
    "iberty": Library("libiberty", [f"libiberty/{name}.c" for name in
                                    ("cp-demangle", "md5", "rust-demangle", "safe-ctype")],
                      ["-O1", "-Iinclude", "-DSTDC_HEADERS", "-DHAVE_STDLIB_H", "-DHAVE_STRING_H",
                       "-DHAVE_LIMITS_H"],
                      [f"include/{name}.h" for name in ("ansidecl", "demangle", "libiberty")],
                      "libiberty"),
}


def source_list() -> str:
    """A deb-src line for each of the distribution's own archives, which few machines list."""
    origin = re.findall('^ID="?(\\w+)', Path("/etc/os-release").read_text(), re.M)[0]
    targets = subprocess.check_output(["apt-get", "indextargets", "Identifier: Packages",
                                       "--format", "$(ORIGIN)\t$(SOURCESENTRY)\t$(REPO_URI) "
                                       "$(RELEASE) $(COMPONENT)"], text=True)
    lines = []
    for its_origin, entry, archive in (line.split("\t") for line in targets.splitlines()):
        if its_origin.lower() == origin:
            key = re.search(r"(?i)signed-by[:=] *(/[^\s\]]+)",
                            Path(entry.rpartition(":")[0]).read_text())
            lines.append(f"deb-src {f'[signed-by={key[1]}] ' if key else ''}{archive}\n")
    if not lines:
        raise SystemExit("apt knows no archive to take sources from; run `apt-get update`.")
    return "".join(dict.fromkeys(lines))


def fetch(folder: Path, packages: list[str]) -> None:
    """With lists of its own, so it needs no root and leaves the system's as they are."""
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text(source_list())
    apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={folder}/sources.list",
           "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={folder}/lists",
           f"-oDir::Cache={folder}"]
    for words in (["update"], ["source", *packages]):
        done = subprocess.run([*apt, *words], cwd=folder, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            raise SystemExit(f"{done.stdout}The sources of the libraries could not be fetched.")


def install(name: str, library: Library, top: Path, prefix: Path) -> None:
    def compile_one(source: Path) -> Path:
        effort = ["-O0", "-DZSTD_NO_INLINE"] if source.name in UNUSED_CODE else []
        subprocess.run([*COMPILER, *library.flags, *effort, "-c", source.relative_to(top), "-o",
                        source.with_suffix(".o")], cwd=top, check=True)
        return source.with_suffix(".o")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_one, sorted(path for pattern in library.sources
                                                    for path in top.glob(pattern))))
    subprocess.run(["llvm-ar", "rcs", prefix / f"lib/lib{name}.a", *objects], check=True)
    (prefix / "include" / library.header_folder).mkdir(parents=True, exist_ok=True)
    for pattern in library.headers:
        for header in top.glob(pattern):
            shutil.copy(header, prefix / "include" / library.header_folder)
    shutil.copy(top / "debian/copyright", prefix / "licences" / f"{top.name}.txt")


def provide(prefix: Path) -> Path:
    """Fills `prefix` with include, lib and licences, unless this very script has done so."""
    recipe, mark = Path(__file__).read_text(), prefix / "recipe"
    if mark.exists() and mark.read_text() == recipe:
        return prefix
    shutil.rmtree(prefix, ignore_errors=True)
    for folder in ("include", "lib", "licences"):
        (prefix / folder).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as sources:
        fetch(Path(sources), [library.package for library in LIBRARIES.values()])
        for name, library in LIBRARIES.items():
            install(name, library, next(Path(sources).glob(f"{library.package}-*/")), prefix)
    mark.write_text(recipe)
    return prefix
