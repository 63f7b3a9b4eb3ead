"""Checks the shape of the code.

A file under src/ may include the layers below its own, and within its layer the folders that come
before its own in the layer's file FOLDERS. There "." stands for the layer's top. Only a folder
called linux or windows may know that system, and only one called x86_64 the CPU. No folder under
src/ or tests/ may hold too many modules."""
import os
import re
from pathlib import Path

NAMING = {"base", "binary", "result", "symbols"}
PROFILE = NAMING | {"naming"}
ANALYSIS = PROFILE | {"profile"}
OUTPUT = ANALYSIS | {"analysis"}
MAY_USE: dict[str, set[str]] = {
    "base": set(),
    "wire": set(),
    "cpython": {"wire"},
    "runtime": {"wire", "cpython"},
    "binary": {"base"},
    "unwind": {"base", "binary"},
    "symbols": {"base", "binary"},
    "result": {"base"},
    "naming": NAMING,
    "record": PROFILE | {"wire", "cpython", "unwind"},
    "profile": PROFILE,
    "analysis": ANALYSIS,
    "report": OUTPUT,
    "export": OUTPUT | {"report"},
    "html": OUTPUT | {"report"},
    "vtune": OUTPUT | {"report", "record"},
}
MAY_USE["cli"] = set(MAY_USE)
MAY_USE["manual"] = {"base", "cli"}

# A library's headers stay behind the layers that wrap it.
LIBRARY_USERS = {
    r"libiberty/.*|demangle\.h|capstone(/.*|\.h)|isa-l/.*|lzma\.h": {"symbols"},
    r"elfutils/.*|dwarf\.h|gelf\.h|libelf\.h": {"binary", "unwind", "symbols"},
    r"zstd.*\.h": {"result", "symbols"},
    r"zlib\.h": {"result", "symbols", "export", "html"},
}
# What every system has. <threads.h> is ISO C too, but mingw-w64 lacks it.
PORTABLE_HEADERS = {f"{name}.h" for name in """
    assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign
    stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath time uchar wchar
    wctype elf hotwait""".split()}
SYSTEMS, CPU = {"linux", "windows"}, "x86_64"
# The exceptions: a portable file, and the headers of one system that it may include.
EXCEPTIONS = {
    # A result's own system picks its estimator, so every system builds these.
    "profile/build.c": {"profile/linux/perf/estimator.h", "profile/linux/timer/estimator.h",
                        "profile/windows/estimator.h"},
    # ITT's structure holds the system's mutex.
    "runtime/itt/itt.h": {"pthread.h"},
}
CPU_CODE = re.compile(r"\b(__asm__|__asm|asm)\b[\w\s]*\(|\b(__builtin_(ia32|cpu)|_mm\d*)_\w+"
                      r"|\b__rdtscp?\b|\b(\w*intrin|cpuid)\.h\b")
# These hold no instruction: a barrier for the compiler, a symbol's version, and a symbol's name.
NO_INSTRUCTION = re.compile(r'__asm__( volatile)?\((""( :|\))|"\.symver |#\w+( "[.\w]+")?\))')
COMMENT = re.compile(r"//.*|/\*.*|^\s*\* .*")
MOST_MODULES = 20
IMPORT = re.compile(r" from '([^']+)';")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def may_include(layer: str, header: str) -> bool:
    parts = Path(header).parts
    if ".." in parts:  # It would hide which layer is meant.
        return False
    if parts[0] in MAY_USE:
        return parts[0] == layer or parts[0] in MAY_USE[layer]
    return all(layer in users for pattern, users in LIBRARY_USERS.items()
               if re.fullmatch(pattern, header))


def is_portable(header: str) -> bool:
    parts = Path(header).parts
    if parts[0] in MAY_USE:
        return SYSTEMS.isdisjoint(parts)
    return header in PORTABLE_HEADERS or any(re.fullmatch(pattern, header)
                                             for pattern in LIBRARY_USERS)


def misplaced_knowledge(path: Path, line: str) -> str | None:
    """What a line of the file at `path`, from src/, knows that its folder may not."""
    if path.suffix == ".js":
        return None
    if path.suffix == ".S" or CPU_CODE.search(NO_INSTRUCTION.sub("", COMMENT.sub("", line))):
        return None if CPU in path.parts else f"assembly and intrinsics belong in a folder {CPU}"
    match = INCLUDE.match(line)
    if not match or match[1] in EXCEPTIONS.get(str(path), ()):
        return None
    for system in SYSTEMS.intersection(Path(match[1]).parts[:-1]).difference(path.parts):
        return f"only a folder {system} may include {match[1]}; see base/os"
    if SYSTEMS.isdisjoint(path.parts) and not is_portable(match[1]):
        return f"only a system's folder may include {match[1]}; see base/os"
    return None


def folder_order(layer: Path) -> list[str]:
    listing = layer / "FOLDERS"
    return [line.split()[0] for line in listing.read_text().splitlines()] if listing.exists() \
        else ["."]


def used_in_own_layer(src: Path, path: Path, line: str) -> Path | None:
    """The file of its own layer that a line includes or imports, from that layer's top."""
    top = src / path.relative_to(src).parts[0]
    if match := INCLUDE.match(line):
        used = src / match[1]
    elif match := IMPORT.search(line):
        used = Path(os.path.normpath(path.parent / match[1]))
    else:
        return None
    return used.relative_to(top) if used.is_relative_to(top) else None


def violations_in(src: Path, path: Path) -> list[str]:
    layer = path.relative_to(src).parts[0]
    if layer not in MAY_USE:
        return [f"{path}: is in no layer that scripts/layers.py knows"]
    order = folder_order(src / layer)
    folder = str(path.parent.relative_to(src / layer))
    if folder not in order:
        return [f"{path}: {layer}/FOLDERS does not list {folder}"]
    found = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if match and not may_include(layer, match[1]):
            found.append(f"{path}:{number}: {layer} may not include {match[1]}")
        elif complaint := misplaced_knowledge(path.relative_to(src), line):
            found.append(f"{path}:{number}: {complaint}")
        elif (used := used_in_own_layer(src, path, line)) \
                and str(used.parent) not in order[:order.index(folder) + 1]:
            found.append(f"{path}:{number}: {folder} comes before {used.parent} in {layer}/FOLDERS")
    return found


def violations(src: Path) -> list[str]:
    return [found for path in sorted([*src.rglob("*.[chS]"), *src.rglob("*.js")])
            for found in violations_in(src, path)]


def crowded_folders(top: Path) -> list[str]:
    """A module is the files of one stem."""
    modules: dict[Path, set[str]] = {}
    for path in top.rglob("*.*"):
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith("."):
            modules.setdefault(path.parent, set()).add(path.name.split(".")[0])
    return [f"{folder}: has {len(stems)} modules, and may have {MOST_MODULES}"
            for folder, stems in sorted(modules.items()) if len(stems) > MOST_MODULES]


def check(root: Path) -> list[str]:
    return [*violations(root / "src"), *crowded_folders(root / "src"),
            *crowded_folders(root / "tests")]


if __name__ == "__main__":
    raise SystemExit("\n".join(check(Path())) or None)
