"""The lines view of programs as users build them. test_symbols*.py has the whole matrix."""
import itertools
import json
import os
import shutil

import pytest

from harness import chains, execute, only, output_of
from listings import case, check_lines, hottest, warnings

pytestmark = pytest.mark.parallel


def build(hotwait, source, command):
    compiler, *flags = command.split()
    if not shutil.which(compiler, path="/usr/bin"):
        pytest.skip(f"{compiler} is not installed")
    output_of(compiler, *flags, source, "-o", "program", cwd=hotwait.folder)
    return hotwait.folder / "program"


def check_brief(recording, caller="main", callee="spin"):
    rows = check_lines(recording, callee)
    assert hottest(rows) is case(rows, "hot")
    remark, = [row for row in rows if "A remark" in (row["source"] or "")]
    assert remark["status"] == "no-code" and "comment" in remark["why"]
    call = case(check_lines(recording, caller), "call")
    assert only(call["callees"], function=callee)["cpu"] == recording.function(callee)["cpu"]
    return rows


@pytest.mark.parametrize("command", [
    "gcc -O0 -g", "gcc -O3 -g -flto", "gcc -O2 -g -gsplit-dwarf", "clang -O2 -gdwarf-4 -no-pie"])
def test_c(hotwait, sources, command):
    check_brief(hotwait.record(build(hotwait, sources / "lines_brief.c", command)))


def test_a_file_that_lto_spells_in_two_ways(hotwait, sources):
    """As in Debian's python3: the prefix map reaches the compiler but not the linker."""
    output_of("gcc", "-O2", "-g", "-flto", f"-ffile-prefix-map={sources}=.", "-c",
              sources / "lines_brief.c", "-o", "brief.o", cwd=hotwait.folder)
    check_brief(hotwait.record(build(hotwait, "brief.o", "gcc -O2 -g -flto"),
                               options=["--search-dir", sources]))


def test_separate_debug_file(hotwait, sources):
    program = build(hotwait, sources / "lines_brief.c", "gcc -O2 -g")
    debug_file = hotwait.folder / "debug/program.dbg"
    debug_file.parent.mkdir()
    output_of("objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug_file)
    output_of("objcopy", "-S", f"--add-gnu-debuglink={debug_file}", program)
    assert "no debug information" in warnings(hotwait.record(program))
    check_brief(hotwait.record(program, options=["--search-dir", debug_file.parent]))


def test_cxx(hotwait, sources):
    recording = hotwait.record(build(hotwait, sources / "lines_brief.cpp", "g++ -O2 -g"))
    rows = check_brief(recording, callee="shapes::Grid<double>::spin")
    assert "division" in case(rows, "hot")["why"]
    check_lines(recording, "shapes::Grid<long>::spin")
    merged = recording.rows("lines", "--function", "*::spin", "--merge-templates")
    assert case(merged, "hot")["samples"] > case(rows, "hot")["samples"]


def test_fortran(hotwait, sources):
    program = build(hotwait, sources / "lines_brief.f90", "gfortran -O2 -g -fno-inline")
    check_brief(hotwait.record(program), "brief", "solver::spin")


def test_rust(hotwait, workload):
    recording = hotwait.record(workload("lines_brief.rs", name="lines_rust"))
    check_brief(recording, "lines_brief::main", "lines_brief::spin")


def symbolize(binary, addresses):
    """For each address, the function, file and line of each frame, innermost first."""
    output = output_of("llvm-symbolizer", "--output-style=JSON", "--functions=short", "--obj",
                       binary, stdin="\n".join(addresses) + "\n")
    return [[(frame["FunctionName"], os.path.normpath(frame["FileName"]), frame["Line"])
             for frame in json.loads(line)["Symbol"]] for line in output.splitlines()]


def place(row):
    return row["function"], row["file"], row["line"]


def test_sampled_addresses_of_python_agree_with_llvm_symbolizer(hotwait, sources):
    python = os.path.realpath("/usr/bin/python3")
    if execute(["dpkg", "-s", "python3-dbg"]).returncode:
        pytest.skip("python3-dbg is not installed")
    recording = hotwait.record(python, sources / "word_counts.py", options=["--rate", 10000])
    raw = ["--no-skid-correction", "--system-frames"]
    # Grouped, the view has only the instructions that have time.
    code = recording.rows("asm", "--function", "*", "--group-by", "process", *raw)
    sampled = [row for row in code
               if row["module"] == os.path.basename(python) and row["cpu_self"] > 0
               and not row["function"].endswith("@plt")]
    # No view has a whole chain with its lines. `lines` has each link, and `callers` the order.
    links = {(*place(row), callee["function"]) for row in recording.rows("lines", *raw)
             for callee in row["callees"] or [] if callee["inlined"]}
    paths = {tuple(link["function"] for link in reversed(chain))
             for row, chain in chains(recording.rows("callers", *raw)) if row["depth"] < 16}

    agreed, inlined = set(), 0
    for row, frames in zip(sampled, symbolize(python, [row["address"] for row in sampled]),
                           strict=True):
        function, file, line = frames[0]
        assert place(row)[1:] == ((file, line) if line else (None, None)), row["address"]
        if not function:  # DWARF has none here. Only we read the debug file's symbol table.
            continue
        assert row["function"] == function, row["address"]
        # gcc splits functions, and inlines one part into the other. The two are one frame to us.
        frames = [next(parts) for _, parts in itertools.groupby(frames, lambda frame: frame[0])]
        assert tuple(name for name, _, _ in frames) in paths, row["address"]
        for inner, outer in zip(frames, frames[1:]):
            assert (*outer, inner[0]) in links, row["address"]
        agreed.add(row["address"])
        inlined += len(frames) > 1
    print(f"{len(agreed)} of {len(sampled)} addresses are named and agree, {inlined} inlined")
    assert len(agreed) >= 1000 and inlined >= 100
    rows = check_lines(recording, "_PyEval_EvalFrameDefault", "--system-frames")
    assert rows[0]["file"] == hottest(rows)["file"]
