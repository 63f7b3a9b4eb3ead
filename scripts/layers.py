"""Checks that each layer under src/ includes only the layers that it may use."""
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
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def may_include(layer: str, header: str) -> bool:
    parts = Path(header).parts
    if ".." in parts:  # It would hide which layer is meant.
        return False
    if parts[0] in MAY_USE:
        return parts[0] == layer or parts[0] in MAY_USE[layer]
    return all(layer in users for pattern, users in LIBRARY_USERS.items()
               if re.fullmatch(pattern, header))


def violations(src: Path) -> list[str]:
    found = []
    for path in sorted(src.rglob("*.[chS]")):
        layer = path.relative_to(src).parts[0]
        if layer not in MAY_USE:
            found.append(f"{path}: is in no layer that scripts/layers.py knows")
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            if match and not may_include(layer, match[1]):
                found.append(f"{path}:{number}: {layer} may not include {match[1]}")
    return found
