"""Functions get their own names: inlined, static, stripped and C++ ones."""
import re

import pytest

from harness import VIEWS, only, output_of, total
from truth import Truth, assert_close

NAMES = ("names.c", "names_twin.c")
IN_SOURCE_ORDER = ["-rdynamic", "-fno-toplevel-reorder"]


@pytest.fixture(scope="module")
def names(record, workload):
    return record(workload(*NAMES, flags=IN_SOURCE_ORDER))


def test_an_inlined_function_has_its_own_row(names):
    truth = Truth(names.spans)
    for name, inlined in (("inlined", True), ("outer", False)):
        truth.check(names.function(name, inlined=inlined), name, ["wall", "wall_self", "cpu"])
    assert {tuple(stack[:3]) for stack in names.stacks("inlined")} == {("inlined", "outer", "main")}


def test_merging_inlines_gives_their_time_to_the_function_that_holds_them(names):
    for view in ("functions", "tree", "callers"):
        rows = names.rows(view, "--merge-inlines")
        assert not any(row["inlined"] for row in rows)
        assert_close(total([row for row in rows if row["function"] == "outer"], "cpu_self"),
                     Truth(names.spans).of("outer")["cpu"])


@pytest.mark.parametrize("file, span", [("names.c", "helper"), ("names_twin.c", "twin")])
def test_static_functions_of_one_name_stay_apart(names, sources, file, span):
    truth = Truth(names.spans)
    truth.check(names.function("helper", file=str(sources / file)), span)
    picked = names.rows("functions", "--function", f"{file}:helper")
    assert only(picked, function="helper")["file"] == str(sources / file)
    assert_close(total(picked, "cpu_self"), truth.of(span)["cpu"])


def test_stripped_code_is_grouped_and_takes_no_neighbours_name(hotwait, workload):
    program = workload(*NAMES, flags=IN_SOURCE_ORDER)
    output_of("strip", program, "-o", hotwait.folder / "bare")
    recording = hotwait.record("./bare")
    truth = Truth(recording.spans)
    truth.check(recording.function("exported"), "exported")

    starts = re.findall(r"^(\w+) t (?:helper|outer)$", output_of("nm", "-n", program), re.M)
    for start, span in zip(starts, ["helper", "outer", "twin"], strict=True):
        row = recording.function(f"bare+{int(start, 16):#x}", module="bare")
        assert_close(row["cpu_self"], truth.of(span)["cpu"], span)
    recording.check_nothing_is_missing()


@pytest.fixture(scope="module")
def templates(record, workload):
    return record(workload("templates.cpp"))


def smooth_rows(recording, *options):
    return [row for row in recording.rows("functions", *options) if "smooth" in row["function"]]


def test_cpp_names_are_whole_on_request(templates):
    truth = Truth(templates.spans)
    plain, nested = sorted(smooth_rows(templates, "--full-names"),
                           key=lambda row: len(row["function"]))
    assert plain["function"] == "geometry::Grid<float>::smooth(char const*, double)"
    assert nested["function"].startswith("geometry::Grid<std::map<")
    assert "std::allocator<int>" in nested["function"]
    truth.check(plain, "plain")
    truth.check(nested, "nested")
    assert nested["function"] in templates.text("functions", "--full-names")


def test_cpp_names_are_short_in_text(templates):
    lines = [line for line in templates.text("functions").splitlines() if "::smooth" in line]
    assert len([line for line in lines if "geometry::Grid<" in line]) >= 2
    assert not [line for line in lines if "allocator" in line or "char const*" in line]


def test_templates_merge_on_request(templates):
    apart = smooth_rows(templates)
    merged, = smooth_rows(templates, "--merge-templates")
    assert len(apart) == 2
    assert merged["cpu"] == pytest.approx(total(apart, "cpu"), abs=1e-5)


def test_a_result_reports_the_same_without_its_binary(hotwait, sources):
    source, program = hotwait.folder / "stage.c", hotwait.folder / "stage"
    source.write_text((sources / "stage.c").read_text())
    output_of("cc", "-O2", "-g", "-I", sources, source, "-o", program)
    recording = hotwait.record(program, "pack", 0.3)
    Truth(recording.spans).check(recording.function("pack", file=str(source)), "pack")

    def reports():
        return [recording.text(view, "--format", form)
                for view in VIEWS for form in ("text", "json")]

    before = reports()
    program.unlink()
    source.unlink()
    assert reports() == before
    output_of("cc", "-O2", "-g", sources / "two_sleeps.c", "-o", program)
    assert reports() == before
