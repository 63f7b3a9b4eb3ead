"""The lines and asm views of a PE file, from mingw's DWARF and from a PDB."""
import re

import pytest

from harness import only, total
from listings import ROUNDING, case, check_lines, hottest, spent
from truth import assert_close

RAW = "--no-skid-correction"


@pytest.fixture(scope="module")
def walk(new_hotwait, workload, compiler):
    return new_hotwait().record(workload("lines.c", compiler=compiler))


@pytest.fixture(scope="module")
def rows(walk):
    return check_lines(walk, "walk")


def loop_of(rows):
    first, last = case(rows, "miss")["line"] - 1, case(rows, "after-miss")["line"] + 1
    return [row for row in rows if first <= (row["line"] or 0) <= last]


def test_the_slow_load_gets_the_time(rows):
    miss, loop = case(rows, "miss"), total(loop_of(rows), "cpu_self")
    print(f"miss has {miss['cpu_self'] / loop:.2%} of the loop")
    assert miss["cpu_self"] >= 0.9 * loop
    assert miss["status"] == "hit" and "memory load" in miss["why"]
    assert case(rows, "after-miss")["moved_to"] == miss["line"]


def test_uncorrected_samples_stay_on_the_next_line(walk):
    rows = check_lines(walk, "walk", RAW)
    assert hottest(loop_of(rows)) is case(rows, "after-miss")


def test_every_line_is_listed_with_a_reason(rows, sources):
    rows = [row for row in rows if row["line"]]
    text = (sources / "lines.c").read_text().splitlines()
    first = next(number for number, line in enumerate(text) if " walk(struct" in line)
    assert [(row["line"], row["source"]) for row in rows] == list(
        enumerate(text[first:text.index("}", first) + 1], first + 1))
    assert case(rows, "no-code")["status"] == "no-code"
    assert "optimized away" in case(rows, "no-code")["why"]
    assert case(rows, "unsampled")["status"] == "unsampled"
    assert "at most" in case(rows, "unsampled")["why"]


@pytest.mark.parametrize("name, callee, inlined", [("call", "slow_callee", False),
                                                   ("inlined-call", "inlined_callee", True)])
def test_a_call_has_its_callees_time(walk, rows, name, callee, inlined):
    row = case(rows, name)
    assert_close(row["wall"], spent(walk, callee)[0])
    assert only(row["callees"], function=callee)["inlined"] is inlined
    assert callee in row["why"]


def test_a_blocked_line_names_its_import(rows):
    assert re.search(r"blocked for .* in Sleep\b", case(rows, "import")["why"])


def test_instructions_sum_to_their_lines(walk, rows):
    code = walk.rows("asm", "--function", "walk")
    for line in loop_of(rows):
        own = [row for row in code if (row["file"], row["line"]) == (line["file"], line["line"])]
        assert total(own, "cpu_self") == pytest.approx(line["cpu_self"], abs=ROUNDING * len(code))
    loop = [row for row in code if row["line"] in {line["line"] for line in loop_of(rows)}]
    assert re.match(r"mov\w* \(%\w+\), ", hottest(loop)["instruction"])
    assert only(code, note="calls slow_callee")["line"] == case(rows, "call")["line"]
    assert only(code, note="in Sleep")["line"] == case(rows, "import")["line"]
