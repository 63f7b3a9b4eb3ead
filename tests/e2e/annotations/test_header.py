"""hotwait.h, however it is built, with and without hotwait."""
import pytest

from harness import only, output_of
from markup import instances_of, tree_of, warnings_with

STRICT = ["-O2", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wshadow", "-Wconversion"]
C, CXX = ["-std=c99", "-Wstrict-prototypes"], ["-std=c++11", "-Wold-style-cast", "-x", "c++"]
TREE = {"main": 1, "main/job": 1, "main/job/part 0": 1, "main/job/part 0/scoped": 1,
        "main/job/part 0/scoped/late": 1, "main/job/part 1": 1, "main/job/part 1/scoped": 1,
        "main/job/request": 1, "main/job/request/send": 1, "main/job/tidy": 1}


@pytest.fixture
def build(hotwait, sources, header):
    def run(compiler, *words, name="program"):
        output_of(*compiler, *STRICT, *header, *words, "-o", hotwait.folder / name, cwd=sources)
        return hotwait.folder / name
    return run


@pytest.fixture
def case(hotwait, workload, header):
    return lambda name: hotwait.record(workload("header_cases.c", flags=header), name)


def check_works(hotwait, program):
    assert output_of(program) == "alone\n"
    recording = hotwait.record(program)
    assert recording.stdout == "profiled\n"
    assert tree_of(recording) == TREE
    assert recording.complaints == []
    return recording


@pytest.mark.parametrize("compiler", [["gcc", *C], ["clang", *C], ["g++", *CXX], ["clang++", *CXX]],
                         ids=lambda words: words[0])
@pytest.mark.parametrize("flags", [["-fPIE", "-pie"], ["-fno-PIE", "-no-pie", "-O0"]],
                         ids=["pie", "fixed"])
@pytest.mark.parallel
def test_it_builds_strictly_and_needs_no_library(hotwait, build, compiler, flags):
    check_works(hotwait, build(compiler, *flags, "header_main.c", "header_calls.c"))


@pytest.mark.parallel
def test_a_library_shares_the_programs_tree(hotwait, build):
    library = build(["gcc", *C], "-shared", "-fPIC", "-Wl,-z,defs", "header_calls.c", name="lib.so")
    assert "hotwait" not in output_of("nm", "--dynamic", library)
    check_works(hotwait, build(["gcc", *C], "header_main.c", library))


@pytest.mark.parallel
def test_a_static_program_runs_unheard(hotwait, build):
    program = build(["gcc", *C], "-static", "-Wl,--fatal-warnings", "header_main.c",
                    "header_calls.c")
    assert output_of(program) == hotwait.record(program).stdout == "alone\n"


@pytest.mark.parallel
def test_every_call_reaches_its_view(hotwait, build):
    recording = check_works(hotwait, build(["gcc", *C], "-flto", "header_main.c", "header_calls.c"))
    assert {row["domain"] for row in recording.rows("tasks")} == {"hotwait"}
    assert instances_of(recording, "main/job")[0]["metadata"] == {"input": "a.txt"}
    assert [row["name"] for row in recording.rows("markers")] == ["tidying"]
    assert only(recording.rows("regions"), region="tick")["count"] == 1
    counter = only(recording.rows("counters"), counter="left early")
    assert (counter["count"], counter["last"]) == (2, 1)
    assert recording.run["paused"] > 0


@pytest.mark.parallel
def test_null_and_stale_handles_do_no_harm(case):
    recording = case("bad_arguments")
    assert tree_of(recording) == {"ended": 1, "ended/sound": 1, "(unnamed)": 1}
    assert warnings_with(recording, "bad_arguments", "header_cases.c:")
    for view in ("markers", "counters", "regions"):
        assert recording.rows(view) and recording.text(view)


@pytest.mark.parallel
def test_any_text_makes_a_name(case):
    recording = case("odd_names")
    assert {row["task"] for row in recording.rows("tasks")} == \
        {"x" * 4096, "a/b", "\033[2J\n", "Grüße"}
    assert warnings_with(recording, "cut at 4096 bytes")
    assert "\033" not in recording.text("tasks", "--all")
    assert tree_of(recording, "--task", "a/b") == {"a/b": 1}


@pytest.mark.parallel
def test_names_from_one_buffer_stay_apart(case):
    assert tree_of(case("many_names")) == {f"name {number}": 3 for number in range(1000)}


@pytest.mark.parallel
def test_a_signal_handler_spoils_no_other_task(case):
    tree = tree_of(case("interrupted"))
    assert {path: count for path, count in tree.items() if not path.endswith("handler")} == \
        {"outer": 100_000, "outer/inner": 100_000}
    assert any(path.endswith("handler") for path in tree)


@pytest.mark.parallel
def test_a_paused_frame_takes_its_metadata_with_it(case):
    frame, = case("paused_frame").rows("regions", "--group-by", "instance")
    assert frame["metadata"] == {"resumed": "yes"}


def test_a_named_lock_shows_in_waits(case):
    assert only(case("named_lock").rows("waits"), function="take_lock")["object"] == "the ledger"
