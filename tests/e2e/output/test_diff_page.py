"""The page of a comparison: its table is `diff`'s, and its flame graph has both trees."""
import json
import os
import pty
import stat
from collections import Counter

import pytest

from harness import chains, error_line, succeeded
from page import Page, assert_same_rows

pytestmark = pytest.mark.parallel

MARKUP = "</script><img src=x onerror=alert(1)>"
READ_FRAMES = """
    return [...document.querySelectorAll('.flame button')].map(each => ({
        ...each.dataset, name: each.ariaLabel, color: each.style.getPropertyValue('--color')}));
"""


@pytest.fixture(scope="module")
def runs(new_hotwait, workload, header):
    hotwait, program = new_hotwait(), workload("timeline.c", flags=header)
    return hotwait.record(program), hotwait.record(program, MARKUP)


def write(driver, runs, *words):
    """Returns the page, loaded, and the same comparison as JSON."""
    hotwait, words = runs[0].hotwait, ["diff", *words, *(run.path for run in runs)]
    page = Page.written_by(driver, hotwait, *words, "--format", "html").load()
    return page, json.loads(hotwait.output(*words, "--format", "json"))


@pytest.mark.parametrize("words", ["--metric cpu_self", "locks", "regions --metric mean",
                                   "--group-by thread --function hold"])
def test_the_table_is_the_command_s(driver, runs, words):
    page, report = write(driver, runs, *words.split())
    table, = page.tables()
    assert table["rows"]
    assert_same_rows(table["rows"], report["rows"], words)
    assert page.texts(".runs p:not(.dim) code") == ["--function hold"] * ("hold" in words)
    assert bool(page.all(".flame")) == (report["view"] == "functions")
    assert page.complaints() == [] and not page.all("img") and "<img" not in page.path.read_text()


def test_the_flame_graph_has_both_trees_and_colors_what_changed(driver, runs):
    page, _ = write(driver, runs, "--metric", "cpu_self")
    frames = page.driver.execute_script(READ_FRAMES)
    for side, run in zip(["old", "new"], runs):
        theirs = Counter()
        for row, chain in chains(run.rows("tree")):
            theirs[len(chain), row["function"]] += row["cpu"]
        ours = {frame["name"]: (int(frame["depth"]), float(frame[side])) for frame in frames}
        for name in "main", "parse", "solve", "compact":
            assert ours[name][1] == pytest.approx(theirs[ours[name][0], name], abs=1e-7)
    colors = {frame["name"]: frame["color"] for frame in frames}
    assert "--grew" in colors["parse"] and "--shrank" in colors["solve"]
    page.click(".choice a", "New")
    page.wait_for("width")
    page.click(".flame [aria-label=hold]")
    page.load(**page.state)
    assert page.all(".flame [aria-label=compact]") and not page.all(".flame [aria-label=parse]")
    assert page.complaints() == []


def test_what_has_not_changed_has_no_color(driver, runs):
    page, _ = write(driver, [runs[0], runs[0]], "--metric", "cpu_self")
    colors = {frame["name"]: frame["color"] for frame in page.driver.execute_script(READ_FRAMES)}
    assert "compact" in colors and set(colors.values()) == {"var(--unchanged)"}


def test_compare_writes_a_private_page_with_its_verdict_and_still_gates(driver, hotwait):
    done = hotwait.run("compare", "sleep 0.01", "sleep 0.4", "--max-runs", "5", "--format", "html",
                       "-o", "change.html", "--fail-above", "10")
    assert "Slower: " in succeeded(done, 3).stderr
    page = Page.written_by(driver, hotwait, "diff", "--format", "html").load()
    assert page.texts(".runs h2")[0].startswith("Slower: the run time went from")
    assert stat.S_IMODE((hotwait.folder / "change.html").stat().st_mode) == 0o600
    assert (hotwait.folder / "change.html").read_text().endswith("</html>\n")


@pytest.mark.parametrize("words, cause", [("diff --format html --limit 3", "--limit"),
                                          ("diff --format html --columns old", "--columns"),
                                          ("report --format html", "html")])
def test_wrong_usage_gets_one_line(hotwait, words, cause):
    assert cause in error_line(hotwait.run(*words.split()), 2)


def test_it_is_not_written_to_a_terminal(hotwait):
    ours, theirs = pty.openpty()
    done = hotwait.run("compare", "true", "true", "--format", "html", stdout=theirs)
    os.close(ours)
    os.close(theirs)
    assert "name a file with -o" in succeeded(done, 2).stderr
    assert not list(hotwait.folder.glob("*.hw"))
