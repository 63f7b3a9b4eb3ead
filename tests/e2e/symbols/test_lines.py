"""The lines and asm views: each line's time, its status, and the reason for it."""
import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from harness import NO_TIMER, IS_ROOT, error_line, only, output_of, total
from listings import ROUNDING, case, check_lines, hottest, spent, warnings
from truth import assert_close

RAW = "--no-skid-correction"
PARANOIA = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def record_and_delete(hotwait, compiler, *files):
    """Nothing but the result is left for the reports."""
    folder = hotwait.folder / "project"
    folder.mkdir()
    for file in files:
        shutil.copy(file, folder)
    output_of(compiler, "-O2", "-g", "-pthread", files[0].name, "-o", "program", cwd=folder)
    recording = hotwait.record(folder / "program")
    shutil.rmtree(folder)
    return recording


@pytest.fixture(scope="module", params=["gcc", "clang"])
def walk(request, new_hotwait, sources):
    return record_and_delete(new_hotwait(), request.param, sources / "lines.c", sources / "truth.h")


@pytest.fixture(scope="module", params=["gcc", "clang"])
def sums(request, new_hotwait, sources):
    return record_and_delete(new_hotwait(), request.param, sources / "lines_sums.c",
                             sources / "lines_sums.h", sources / "truth.h")


def loop_of(rows):
    first, last = case(rows, "miss")["line"] - 1, case(rows, "after-miss")["line"] + 1
    return [row for row in rows if first <= (row["line"] or 0) <= last]


def test_the_slow_load_gets_the_time(walk):
    rows = check_lines(walk, "walk")
    miss = case(rows, "miss")
    print(f"miss has {miss['cpu_self'] / total(loop_of(rows), 'cpu_self'):.2%} of the loop")
    assert miss["cpu_self"] >= 0.9 * total(loop_of(rows), "cpu_self")
    assert miss["status"] == "hit" and "memory load" in miss["why"]
    assert case(rows, "after-miss")["moved_to"] == miss["line"]


def test_uncorrected_samples_stay_on_the_next_line(walk):
    rows = check_lines(walk, "walk", RAW)
    assert hottest(rows) is case(rows, "after-miss")
    assert [row for row in rows if row["moved_to"] or "memory load" in row["why"]] == []


def test_every_line_is_listed_with_a_reason(walk, sources):
    rows = [row for row in walk.rows("lines", "--function", "walk") if row["line"]]
    text = (sources / "lines.c").read_text().splitlines()
    first = next(number for number, line in enumerate(text) if " walk(struct" in line)
    assert [(row["line"], row["source"]) for row in rows] == list(
        enumerate(text[first:text.index("}", first) + 1], first + 1))
    assert rows[0]["status"] == "no-code" and "declaration" in rows[0]["why"]
    assert case(rows, "no-code")["status"] == "no-code"
    assert "optimized away" in case(rows, "no-code")["why"]
    assert case(rows, "unsampled")["status"] == "unsampled"
    assert "at most" in case(rows, "unsampled")["why"]


@pytest.mark.parametrize("name, callee, inlined", [("call", "slow_callee", False),
                                                   ("inlined-call", "inlined_callee", True)])
def test_a_call_has_its_callees_time(walk, name, callee, inlined):
    row = case(walk.rows("lines", "--function", "walk"), name)
    wall, cpu = spent(walk, callee)
    print(f"{name}: {row['wall']:.4f} s of {wall:.4f} s, self {row['wall_self']:.4f} s")
    assert_close(row["wall"], wall)
    assert_close(row["cpu"], cpu)
    assert row["cpu_self"] <= 0.01 * cpu
    assert only(row["callees"], function=callee)["inlined"] is inlined
    assert callee in row["why"]


@pytest.mark.parametrize("options", [[], [RAW]])
def test_instructions_sum_to_their_lines(walk, options):
    lines = walk.rows("lines", "--function", "walk", *options)
    code = walk.rows("asm", "--function", "walk", *options)
    for line in loop_of(lines):
        own = [row for row in code if (row["file"], row["line"]) == (line["file"], line["line"])]
        assert total(own, "cpu_self") == pytest.approx(line["cpu_self"], abs=ROUNDING * len(code))
    assert total(code, "samples") == total(lines, "samples")
    # An unrolled loop shares its time among copies, and one alone may lose to a callee's code.
    loop = [row for row in code if row["line"] in {line["line"] for line in loop_of(lines)}]
    assert re.match(r"xor" if options else r"mov\w* \(%\w+\), ", hottest(loop)["instruction"])
    assert only(code, note="calls slow_callee")["line"] == case(lines, "call")["line"]


def test_without_a_function_the_hottest_lines_come_first(walk):
    rows = walk.rows("lines")
    times = [row["wall_self"] for row in rows]
    assert times == sorted(times, reverse=True)
    assert sum(times) == pytest.approx(total(walk.functions, "wall_self"), abs=ROUNDING * len(rows))
    assert case(rows, "miss")["function"] == "walk"
    assert re.search(rf"lines\.c +{case(rows, 'miss')['line']} +node = node->next;",
                     walk.text("lines"))


def test_a_file_is_listed_whole(walk, sources):
    rows = [row for row in walk.rows("lines", "--file", "lines.c", "--search-dir", sources)
            if row["line"]]
    assert [row["source"] for row in rows] == (sources / "lines.c").read_text().splitlines()
    assert "comment" in rows[0]["why"] and "directive" in rows[2]["why"]
    in_function = walk.rows("lines", "--function", "walk")
    for name in "miss", "no-code", "unsampled", "call", "inlined-call":
        for column in "status", "wall", "cpu_self":
            assert case(rows, name)[column] == case(in_function, name)[column]
    assert "lines.c" in error_line(walk.report("lines", "--file", "line.c"), 1)


@pytest.mark.parametrize("columns", [80, 120])
def test_text_fits_and_keeps_the_answer(walk, columns):
    def shown(view):
        text = COLOUR.sub("", walk.hotwait.on_terminal(
            "report", view, "--function", "walk", columns=columns))
        assert [line for line in text.splitlines() if len(line) > columns] == []
        return text

    text = shown("lines")
    miss = case(walk.rows("lines", "--function", "walk"), "miss")
    assert re.search(rf"\n +{miss['line']} .*█ +node = node->next;.*\s+memory load, \+/-\d", text)
    assert re.search(r"struct node \*alias = node;.* optimized away\n", text)
    assert re.search(r"<[\d.]+ ms +rounds_done\+\+;.* no sample\n", text)
    assert re.search(r"slow_callee\(\);.*\s+all in slow_callee\n", text)
    assert f"moved to line {miss['line']}\n" in text
    assert "total adds what it calls" in " ".join(text.split())
    assert re.search(rf"█ +mov.* lines\.c:{miss['line']} +memory load\n", shown("asm"))


@pytest.mark.parametrize("view", ["lines", "asm"])
def test_csv_says_what_json_says(walk, view):
    rows = walk.rows(view, "--function", "walk")
    lines = list(csv.DictReader(
        walk.text(view, "--function", "walk", "--format", "csv").splitlines()))
    for line, row in zip(lines, rows, strict=True):
        assert list(line) == list(row)
        for cell, value in zip(line.values(), row.values()):
            if isinstance(value, list):
                assert all(callee["function"] in cell for callee in value)
            elif isinstance(value, (int, float)):
                assert json.loads(cell) == pytest.approx(value, abs=ROUNDING)
            else:
                assert cell == (value or "")


@pytest.mark.parametrize("options", [[], [RAW], ["--system-frames"]])
def test_lines_sum_to_their_function(sums, options):
    for function in "main twice outer middle leaf descend ping pong doze work".split():
        check_lines(sums, function, *options)


def test_merged_inlines_are_no_callees(walk):
    rows = check_lines(walk, "walk", "--merge-inlines")
    assert [callee for row in rows for callee in row["callees"] or [] if callee["inlined"]] == []
    assert case(rows, "inlined-call")["status"] == "hit"


def test_each_inlined_copy_counts_for_its_own_call(sums):
    rows = sums.rows("lines", "--function", "twice")
    for name in "first", "second":
        assert_close(only(case(rows, name)["callees"], function="outer", inlined=True)["cpu"],
                     spent(sums, name)[1], name)
    both = spent(sums, "first")[1] + spent(sums, "second")[1]
    for function, name, file in [("outer", "calls-middle", "lines_sums.c"),
                                 ("middle", "calls-leaf", "lines_sums.h"),
                                 ("leaf", "in-leaf", "lines_sums.h")]:
        row = case(sums.rows("lines", "--function", function), name)
        assert_close(row["cpu"], both, name)
        assert row["file"].endswith(file)
    assert_close(case(sums.rows("lines", "--file", "lines_sums.h"), "in-leaf")["cpu"], both)


def test_recursion_counts_where_the_time_is_spent(sums):
    rows = sums.rows("lines", "--function", "descend")
    assert_close(case(rows, "level")["cpu"], spent(sums, "level")[1])
    recursion = case(rows, "recursion")
    assert_close(recursion["cpu"], 0)
    assert "leads back into this function" in recursion["why"]


def test_a_blocked_line_says_so(sums):
    rows = sums.rows("lines", "--function", "doze")
    for name in "short-sleep", "long-sleep":
        row = case(rows, name)
        assert_close(row["wait"] + row["ready"], spent(sums, name)[0], name)
        assert row["status"] == "hit" and re.search(r"blocked for .* in usleep", row["why"])
    assert "too few" not in warnings(sums, "--function", "doze")


@pytest.mark.skipif(not IS_ROOT, reason="needs root")
def test_page_faults_are_not_called_instructions(new_hotwait, workload):
    recording = new_hotwait(privileged=True).record(workload("lines_faults.c"))
    rows = check_lines(recording, "main")
    assert hottest(rows) is case(rows, "fault") and "mostly in the kernel" in hottest(rows)["why"]
    assert "on no line" not in warnings(recording, "--function", "main")


@pytest.mark.skipif(PARANOIA < 2, reason="this machine lets every user sample the kernel")
def test_kernel_time_that_no_line_shows_is_admitted(hotwait, workload):
    recording = hotwait.record(workload("lines_faults.c"), under=NO_TIMER)
    assert "in the kernel is on no line" in warnings(recording, "--function", "main")


def test_threads_share_a_line(sums):
    whole = case(sums.rows("lines", "--function", "work"), "shared")
    assert_close(whole["cpu"], spent(sums, "shared")[1])
    parts = [row for row in sums.rows("lines", "--function", "work", "--group-by", "thread")
             if row["line"] == whole["line"]]
    assert len({row["thread"] for row in parts}) == len(parts) == 3
    assert total(parts, "cpu") == pytest.approx(whole["cpu"], abs=4 * ROUNDING)


def test_too_few_samples_names_a_rate_that_does(hotwait, workload, walk):
    program = workload("lines_brief.c")
    slow = hotwait.record(program, options=["--rate", 200])
    samples = slow.function("spin")["samples"]
    rate, factor = map(int, re.search(
        rf"spin has {samples} samples, too few .* For 100, .* --rate (\d+), or a run (\d+) times",
        warnings(slow, "--function", "spin")).groups())
    assert rate == 200 * factor and (factor - 1) * samples < 100 <= factor * samples
    assert "too few" in slow.text("lines", "--function", "spin")
    assert "too few" not in warnings(walk, "--function", "walk")


@pytest.mark.parallel
def test_without_debug_information_asm_is_offered(hotwait, workload):
    recording = hotwait.record(workload("lines_brief.c", flags=["-g0"], name="lines_bare"))
    for options in [], ["--function", "spin"]:
        assert re.search(r"no debug information.* -g\b.*hotwait report asm --function spin",
                         warnings(recording, *options))
    row, = check_lines(recording, "spin")
    assert row["line"] is None and "-g" in row["why"]
    code = recording.rows("asm", "--function", "spin")
    assert total(code, "samples") == recording.function("spin")["samples"] > 0
    assert {row["line"] for row in code} == {None}
    assert any(row["instruction"].startswith("imul") for row in code)
    assert "--function" in error_line(recording.report("asm"), 2)
