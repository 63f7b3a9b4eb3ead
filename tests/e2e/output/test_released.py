"""A result that a release stored opens whole, and says what it said then. See docs/format.md."""
import csv
import io
import shutil

import pytest

from harness import ROOT

pytestmark = pytest.mark.parallel
RELEASED = ROOT / "tests/released"
OPTIONS = {"lines": ["--function", "post"], "asm": ["--function", "post"]}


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
    def report(name, *words):
        shutil.copy(RELEASED / f"{name}.hw", hotwait.folder)
        return hotwait.output("report", "-r", f"{name}.hw", *words)
    return report


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/*.csv")),
                         ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_each_view_has_the_rows_and_columns_that_it_had(report, path):
    expected = rows_of(path.read_text())
    rows = rows_of(report(path.parent.name, path.stem, "--format", "csv",
                          *OPTIONS.get(path.stem, [])))
    assert [{column: row[column] for column in expected[0]} for row in rows] == \
        [pytest.approx(row, abs=1e-6) for row in expected]


@pytest.mark.parametrize("name", ["format-1", "format-1-all", "windows-1"])
def test_the_summary_reads_it_whole(report, name):
    text = report(name)
    assert "Exit status 3" in text and "ledger.lock" in text and "ends early" not in text


def test_a_region_is_not_named_after_the_call_inlined_before_it(report):
    region, = [row for row in rows_of(report("format-1", "regions", "--format", "csv"))
               if row["kind"] == "parallel"]
    assert (region["region"], region["file"]) == ("draw_frames", "/opt/example/everything.c")
