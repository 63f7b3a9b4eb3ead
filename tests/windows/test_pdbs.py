"""hotwait.exe finds a PDB by Windows' paths, and makes up for the lines that it lacks."""
import shutil
import struct
import uuid

import pytest

from wine import windows_path

pytestmark = pytest.mark.parallel


@pytest.fixture(scope="module")
def leaf(new_hotwait, workload):
    """Its PDB is only in a symbol store."""
    program = workload("leaf.c", compiler="clang")
    hotwait = new_hotwait()
    guid, age = struct.unpack_from("<16sI", program.read_bytes().partition(b"RSDS")[2])
    store = hotwait.folder / "My Symbols ü"
    folder = store / "leaf.pdb" / f"{uuid.UUID(bytes_le=guid).hex.upper()}{age:X}"
    folder.mkdir(parents=True)
    shutil.move(program.with_suffix(".pdb"), folder)
    return hotwait.record(program, env={"_NT_SYMBOL_PATH": f"srv*{windows_path(store)}",
                                        "LC_ALL": "C.UTF-8"})


def test_a_function_is_listed_from_its_header_to_its_end(leaf, sources):
    rows = leaf.rows("lines", "--function", "stir")
    text = (sources / "leaf.c").read_text().splitlines()
    assert [row["source"] for row in rows] == text[5:13]
    assert leaf.function("stir")["line"] == 6
    assert rows[0]["note"] == rows[2]["note"] == "no code: declaration"
