"""A result that a release stored opens whole, and says what it said then. See docs/format.md."""
import csv
import io
import shutil

import pytest

from harness import ROOT

pytestmark = pytest.mark.parallel
RELEASED = ROOT / "tests/released"
OPTIONS = {"lines": ["--function", "post"], "asm": ["--function", "post"]}
VIEWS = ("functions", "tree", "callers", "threads", "modules", "waits", "lines", "asm", "tasks",
         "locks", "regions", "critical-path", "markers", "counters")


def value(text):
    try:
        return float(text)
    except ValueError:
        return text


def rows_of(text):
    return [{column: value(cell) for column, cell in row.items()}
            for row in csv.DictReader(io.StringIO(text))]


@pytest.fixture
def report(hotwait):
    shutil.copy(RELEASED / "format-1.hw", hotwait.folder)
    return lambda *words: hotwait.output("report", "-r", "format-1.hw", *words)


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_has_the_rows_and_columns_that_it_had(report, view):
    expected = rows_of((RELEASED / f"format-1/{view}.csv").read_text())
    rows = rows_of(report(view, "--format", "csv", *OPTIONS.get(view, [])))
    assert [{column: row[column] for column in expected[0]} for row in rows] == \
        [pytest.approx(row, abs=1e-6) for row in expected]


def test_the_summary_reads_it_whole(report):
    text = report()
    assert "Exit status 3" in text and "ledger.lock" in text and "ends early" not in text


def test_a_region_is_not_named_after_the_call_inlined_before_it(report):
    region, = [row for row in rows_of(report("regions", "--format", "csv"))
               if row["kind"] == "parallel"]
    assert (region["region"], region["file"]) == ("draw_frames", "/opt/example/everything.c")
