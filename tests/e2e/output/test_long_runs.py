"""With too little --memory for its timeline, a result is condensed. See docs/long-runs.md."""
import re

import pytest

from harness import error_line, only, total
from page import Page

pytestmark = pytest.mark.parallel
LITTLE = ("--memory", "20K")


def warnings(recording, *options):
    return recording.json("functions", *options)["run"]["warnings"]


def test_it_says_so_and_names_the_memory_that_is_enough(recording):
    enough, = re.findall(r"^To fit in 20K, this run is condensed.* --memory (\w+) all of it",
                         warnings(recording, *LITTLE)[0])
    assert warnings(recording, "--memory", enough) == warnings(recording)


@pytest.mark.parametrize("view, column", [
    ("functions", "wall_self"), ("threads", "wall"), ("locks", "waited"), ("tasks", "count"),
    ("tasks", "total")])
def test_the_totals_are_those_of_the_whole(recording, view, column):
    whole = total(recording.rows(view), column)
    assert total(recording.rows(view, *LITTLE), column) == pytest.approx(whole, abs=1e-5)
    assert whole > 0


def test_each_sample_and_each_phase_is_read_once(recording):
    assert recording.json("functions", *LITTLE)["run"]["samples"] == recording.run["samples"]
    whole, condensed = (only(recording.rows("regions", *options), kind="barrier")["count"]
                        for options in ((), LITTLE))
    assert condensed == whole


def test_nothing_is_predicted_but_what_if_reads_it_whole(recording):
    assert "the run would take" in " ".join(recording.text("summary").split())
    assert "the run would take" not in " ".join(recording.text("summary", *LITTLE).split())
    assert recording.rows("what-if", *LITTLE) == recording.rows("what-if")


def test_a_range_of_time_is_read_alone(recording):
    options = ("--time", "10ms:30ms", *LITTLE)
    assert any("Only the time that --time" in text for text in warnings(recording, *options))
    assert total(recording.rows("functions", *options), "wall_self") == pytest.approx(0.02)


@pytest.mark.parametrize("size", ["", "0", "lots", "-1G", "1X", "nanG"])
def test_a_size_that_makes_no_sense_is_refused(recording, size):
    done = recording.hotwait.run("report", "-r", recording.path, f"--memory={size}")
    assert "--memory" in error_line(done, 2)


def test_the_exports_keep_their_totals(recording):
    def export(kind, *options):
        path = recording.hotwait.folder / f"long-{len(options)}.{kind}"
        recording.hotwait.output("export", "-r", recording.path, "--format", kind, "-o", path,
                                 *options)
        return path.read_bytes()

    whole, condensed = ([int(line.split()[-1]) for line in export("folded", *options).splitlines()]
                        for options in ((), LITTLE))
    assert sum(condensed) == pytest.approx(sum(whole), abs=len(whole))  # Each line is rounded.
    # It is read whole, and differs only in the options that it quotes.
    assert export("perfetto", *LITTLE).replace(b"y 20K", b"y 20G") == \
        export("perfetto", "--memory", "20G")


def test_the_pages_tables_are_the_commands(driver, recording):
    page = Page(driver, recording, *LITTLE)
    for view in "functions", "threads", "waits", "locks", "regions":
        page.load(view=view)
        page.check_tables(unknown=["elapsed"])
    assert not any("holds only" in text for text in page.texts(".notice"))
    assert page.complaints() == []
