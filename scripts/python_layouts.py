"""Writes src/cpython/layouts.c: where each version of CPython keeps what hotwait reads.

Run it with no arguments after changing FIELDS or VERSIONS. It installs each version from
conda-forge under build/, and asks that version's own headers."""
from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

from conda_forge import python_from_conda

ROOT = Path(__file__).resolve().parent.parent
TABLE = ROOT / "src/cpython/layouts.c"
VERSIONS = ("3.10", "3.11", "3.12", "3.13", "3.13t", "3.14", "3.14t")

FRAME, CODE, STATE = "_PyInterpreterFrame", "PyCodeObject", "PyThreadState"
KEYS = "struct _dictkeysobject"


def at(structure: str, member: str) -> str:
    return f"offsetof({structure}, {member})"


def published(member: str) -> str:
    return at("_PyRuntimeState", f"debug_offsets.{member}")


# For each member of hw_python_layout: its value from each minor version on. "0" means none.
FIELDS: dict[str, dict[int, str]] = {
    "object_type": {10: at("PyObject", "ob_type")},
    "type_size": {10: at("PyTypeObject", "tp_basicsize")},
    "type_flags": {10: at("PyTypeObject", "tp_flags")},
    "type_dict_offset": {10: at("PyTypeObject", "tp_dictoffset")},
    "type_keys": {10: at("PyHeapTypeObject", "ht_cached_keys")},
    "runtime_interpreters": {10: at("_PyRuntimeState", "interpreters.head"),
                             13: published("runtime_state.interpreters_head")},
    "interpreter_next": {10: at("PyInterpreterState", "next"),
                         13: published("interpreter_state.next")},
    "interpreter_states": {10: at("PyInterpreterState", "tstate_head"),
                           11: at("PyInterpreterState", "threads.head"),
                           13: published("interpreter_state.threads_head")},
    "state_next": {10: at(STATE, "next")},
    "state_thread": {10: at(STATE, "thread_id")},
    "state_frame": {10: at(STATE, "frame"), 11: "0", 13: at(STATE, "current_frame")},
    "state_cframe": {10: at(STATE, "cframe"), 13: "0"},
    "cframe_previous": {10: at("CFrame", "previous"), 11: at("_PyCFrame", "previous"), 13: "0"},
    "cframe_frame": {11: at("_PyCFrame", "current_frame"), 13: "0"},
    "frame_previous": {10: at("PyFrameObject", "f_back"), 11: at(FRAME, "previous")},
    "frame_code": {10: at("PyFrameObject", "f_code"), 11: at(FRAME, "f_code"),
                   13: at(FRAME, "f_executable")},
    "frame_instruction": {10: at("PyFrameObject", "f_lasti"), 11: at(FRAME, "prev_instr"),
                          13: at(FRAME, "instr_ptr")},
    "frame_is_entry": {11: at(FRAME, "is_entry"), 12: "0"},
    "frame_owner": {11: at(FRAME, "owner")},
    "frame_copy": {14: f"IF_FREE_THREADED({at(FRAME, 'tlbc_index')})"},
    "frame_locals": {10: at("PyFrameObject", "f_localsplus"), 11: at(FRAME, "localsplus")},
    "owner_of_entries": {12: "FRAME_OWNED_BY_CSTACK", 14: "FRAME_OWNED_BY_INTERPRETER"},
    "code_size": {10: f"sizeof({CODE})", 11: at(CODE, "co_code_adaptive")},
    "code_name": {10: at(CODE, "co_name"), 11: at(CODE, "co_qualname")},
    "code_file": {10: at(CODE, "co_filename")},
    "code_first_line": {10: at(CODE, "co_firstlineno")},
    "code_table": {10: at(CODE, "co_linetable")},
    "code_start": {11: at(CODE, "_co_firsttraceable")},
    "code_version": {12: at(CODE, "co_version")},
    "code_copies": {14: f"IF_FREE_THREADED({at(CODE, 'co_tlbc')})"},
    "copies_items": {14: f"IF_FREE_THREADED({at('_PyCodeArray', 'entries')})"},
    "text_length": {10: at("PyASCIIObject", "length")},
    "text_state": {10: at("PyASCIIObject", "state")},
    "text_kind_bit": {10: "BIT_OF(kind)"},
    "text_compact_bit": {10: "BIT_OF(compact)"},
    "text_ascii_bit": {10: "BIT_OF(ascii)"},
    "text_ascii_data": {10: "sizeof(PyASCIIObject)"},
    "text_other_data": {10: "sizeof(PyCompactUnicodeObject)"},
    "bytes_size": {10: at("PyVarObject", "ob_size")},
    "bytes_data": {10: at("PyBytesObject", "ob_sval")},
    "dict_keys": {10: at("PyDictObject", "ma_keys")},
    "dict_values": {10: at("PyDictObject", "ma_values")},
    "values_items": {11: at("PyDictValues", "values")},
    "keys_index_size": {11: at(KEYS, "dk_log2_index_bytes")},
    "keys_kind": {11: at(KEYS, "dk_kind")},
    "keys_count": {11: at(KEYS, "dk_nentries")},
    "keys_index": {11: at(KEYS, "dk_indices")},
    "dict_before_object": {11: "-MANAGED_DICT_OFFSET", 12: "BEFORE(_PyObject_DictOrValuesPointer)",
                           13: "-MANAGED_DICT_OFFSET"},
}

PROLOGUE = """
#define Py_BUILD_CORE 1
#define NDEBUG 1
#include <Python.h>
#include <stddef.h>
#include <frameobject.h>
#include <internal/pycore_runtime.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_object.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#endif
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#endif
#ifdef Py_GIL_DISABLED
#define IF_FREE_THREADED(value) value
#else
#define IF_FREE_THREADED(value) 0
#endif
#define BIT_OF(flag) \\
    ({ PyASCIIObject text = {0}; text.state.flag = 1; __builtin_ctz(*(unsigned *)&text.state); })
#define BEFORE(find) ({ PyObject all[9]; (char *)&all[8] - (char *)find(&all[8]); })
#define GIL(member) offsetof(struct _gil_runtime_state, member)
#include "cpython/gil.h"
_Static_assert(GIL(cond) - GIL(interval) == HW_GIL_INTERVAL_BEFORE, "interval");
_Static_assert(GIL(cond) - GIL(locked) == HW_GIL_LOCKED_BEFORE, "locked");
_Static_assert(GIL(switch_cond) - GIL(cond) == HW_GIL_HANDOVER_AFTER, "switch_cond");
_Static_assert(sizeof(struct _gil_runtime_state) - GIL(locked) == HW_GIL_SIZE, "size");
"""


def layout_from(headers: Path, version: str) -> str:
    """The table's entry for the version, by the headers in that folder."""
    minor = int(version.removeprefix("3.").removesuffix("t"))
    prints = ""
    for name, values in FIELDS.items():
        since = max((first for first in values if first <= minor), default=None)
        if since:
            prints += f'printf("{name} %d\\n", (int)({values[since]}));\n'
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "layout"
        subprocess.run(["cc", "-w", "-O1", "-fno-strict-aliasing", f"-I{headers}",
                        f"-I{headers}/internal", f"-I{headers}/internal/mimalloc", f"-I{ROOT}/src",
                        "-x", "c", "-", "-o", str(program)],
                       input=f"{PROLOGUE}int main(void) {{\n{prints}}}\n", text=True, check=True)
        output = subprocess.run([program], stdout=subprocess.PIPE, text=True, check=True).stdout
    members = [f".minor = {minor},", f".is_free_threaded = {str(version.endswith('t')).lower()},"]
    members += [f".{name} = {value}," for name, value in map(str.split, output.splitlines())
                if value != "0"]
    lines = [""]
    for member in members:
        if len(lines[-1]) + len(member) > 82:
            lines.append("")
        lines[-1] += f"{member} "
    return "\t{\n" + "".join(f"\t\t{line.rstrip()}\n" for line in lines) + "\t},\n"


def headers_of(python: Path) -> Path:
    ask = "import sysconfig; print(sysconfig.get_path('include'))"
    return Path(subprocess.run([python, "-c", ask], stdout=subprocess.PIPE, text=True,
                               check=True).stdout.strip())


def main() -> None:
    entries = ""
    for version in VERSIONS:
        python = python_from_conda(ROOT / "build", version)
        if not python:
            sys.exit("this needs micromamba")
        entries += layout_from(headers_of(python), version)
    TABLE.write_text("/** @file Made by scripts/python_layouts.py from CPython's headers. */\n"
                     '#include "cpython/layout.h"\n\n// clang-format off\n'
                     "const struct hw_python_layout hw_python_layouts[] = {\n"
                     f"{entries}\t{{0}},\n}};\n"
                     "// clang-format on\n")


if __name__ == "__main__":
    main()
