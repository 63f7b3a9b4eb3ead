"""Checks that code under src/ includes only what it may use.

That is the layers below its own, and within its layer the folders that come before its own in the
layer's file FOLDERS. There "." stands for the layer's top."""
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
    "runtime": {"wire"},
    "binary": {"base"},
    "unwind": {"base", "binary"},
    "symbols": {"base", "binary"},
    "result": {"base"},
    "naming": NAMING,
    "record": PROFILE | {"wire", "unwind"},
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
    r"elfutils/.*|dwarf\.h|gelf\.h|libelf\.h": {"unwind", "symbols"},
    r"libiberty/.*|demangle\.h|capstone(/.*|\.h)|isa-l/.*": {"symbols"},
    r"zstd.*\.h": {"result", "symbols"},
    r"zlib\.h": {"result", "symbols", "export", "html"},
}
# Layers whose folders have no order yet.
UNORDERED = {name for name in ("profile", "record") if not Path(f"src/{name}/FOLDERS").exists()}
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
    if layer in UNORDERED:
        order = []
    elif folder not in order:
        return [f"{path}: {layer}/FOLDERS does not list {folder}"]
    found = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if match and not may_include(layer, match[1]):
            found.append(f"{path}:{number}: {layer} may not include {match[1]}")
        elif order and (used := used_in_own_layer(src, path, line)) \
                and str(used.parent) not in order[:order.index(folder) + 1]:
            found.append(f"{path}:{number}: {folder} comes before {used.parent} in {layer}/FOLDERS")
    return found


def violations(src: Path) -> list[str]:
    return [found for path in sorted([*src.rglob("*.[chS]"), *src.rglob("*.js")])
            for found in violations_in(src, path)]


if __name__ == "__main__":
    raise SystemExit("\n".join(violations(Path("src"))) or None)
