"""A function's instructions, folded lines and variables, and where its samples move."""
import collections
import hashlib
import re

import pytest

from symbols import (LIBC, MAIN, TOOLS, addresses_of, as_lines, build, marked, run)

pytestmark = pytest.mark.parallel

Instruction = collections.namedtuple("Instruction", "text kind blamed place")


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain"), "gcc -O2 -g -Wl,--build-id")


class Code:
    def __init__(self, binary, *addresses):
        self.rows = collections.defaultdict(list)
        for line in run(TOOLS / "symbols_code", binary, stdin=as_lines(addresses)).splitlines():
            kind, *fields = line.split("\t")
            self.rows[kind].append(fields)
        self.instructions = {
            int(address, 16): Instruction(text, kind, int(blamed, 16), (file, int(line)))
            for address, text, kind, blamed, file, line in self.rows["instruction"]}


@pytest.mark.parametrize("flag", ["-g", "-g0"])
def test_a_function_includes_its_cold_part(tmp_path, flag):
    program = build(tmp_path, f"gcc -O2 {flag}")
    hot, cold = addresses_of(program, "outer"), addresses_of(program, r"outer\.cold")
    for address in hot[-1], cold[-1]:
        code = Code(program, address)
        assert code.rows["entry"] == [[f"{hot[0]:x}"] * 2]
        assert len(code.rows["range"]) == 2
        assert {address for address, instruction in code.instructions.items()
                if instruction.kind != "padding"} == {*hot, *cold}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_samples_move_back_to_the_load(tmp_path, compiler):
    program = build(tmp_path, f"{compiler} -O2 -g")
    instructions = Code(program, addresses_of(program, "chase")[0]).instructions
    loads = [address for address, instruction in instructions.items()
             if instruction.place == marked("miss") and instruction.kind == "memory load"]
    after = [instructions[min(later for later in instructions if later > load)] for load in loads]
    assert marked("after-miss") in {instruction.place for instruction in after}
    assert [instruction.blamed for instruction in after] == loads


def test_folded_lines_and_variables(plain):
    code = Code(plain, addresses_of(plain, "chase")[0])
    folded = {(file, int(line)): (into_file, int(into))
              for file, line, into_file, into in code.rows["folded"]}
    assert folded[marked("no-code")] == marked("after-miss")
    assert not {marked("miss"), marked("after-miss"), marked("inlined-call")} & set(folded)
    declared = [(file, int(line)) for file, line in code.rows["variable"]]
    assert declared.count(marked("never-used")) == 1


@pytest.mark.parametrize("version, wanted", [
    (5, [[hashlib.md5(MAIN.read_bytes()).hexdigest()]]), (4, [])])
def test_source_checksum(tmp_path, version, wanted):
    program = build(tmp_path, f"clang -O2 -gdwarf-{version}")
    assert Code(program, addresses_of(program, "chase")[0]).rows["checksum"] == wanted


def test_instruction_starts_in_libc_agree_with_objdump():
    """Its string functions use AVX-512 instructions that Capstone 4 does not know."""
    listing = run("objdump", "-d", "--no-show-raw-insn", "-j", ".text", LIBC)
    theirs = {int(address, 16): text for address, text in re.findall(r" +(\w+):\t(.*)", listing)}
    newest = [address for address, text in theirs.items() if re.search(r"%k\d|%zmm", text)]
    code = Code(LIBC, *newest[::25])
    covered = {address for start, size in code.rows["range"]
               for address in range(int(start, 16), int(start, 16) + int(size, 16))}
    assert len(code.instructions) > 1000
    assert set(code.instructions) == covered & set(theirs)
