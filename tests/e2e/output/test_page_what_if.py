"""The page's panels of predictions and of processes, which must equal their reports."""
import pytest

from harness import only
from page import Page

pytestmark = pytest.mark.parallel


@pytest.fixture(scope="module")
def recording(record, workload, header):
    return record(workload("timeline.c", flags=header))


@pytest.fixture(scope="module")
def page(driver, recording):
    loaded = Page(driver, recording).load()
    yield loaded
    assert loaded.complaints() == []


def test_single_changes_and_every_curve_are_the_command_s(page):
    page.go(view="what-if", time="0:0.05")  # Predictions do not follow the selection.
    ranked, = page.check_tables()
    assert "--time" not in ranked["command"] and len(ranked["rows"]) > 3
    titles = page.texts(".card b")
    assert titles[0] == "By cores" and {"parse", "solve"} <= set(titles)
    for title in "By cores", "parse", "solve":
        page.click(".card b", title)
        table, = page.check_tables(".details")
        assert "--curve" in table["command"]
        assert len(table["rows"]) == (12 if title == "By cores" else 9)
    assert len(page.all(".card .range")) == len(titles)


def test_processes_are_the_report_s_and_a_pick_keeps_the_other_rows(page, recording):
    child = only(recording.rows("processes"), pid=only(recording.rows("threads"),
                                                       thread="child")["tid"])
    for state in {}, {"time": f"{child['begin'] + 0.01:.6f}:"}, {"process": child["pid"]}:
        page.go(view="processes", **state)
        assert len(page.check_tables()[0]["rows"]) == 2
    page.go(view="processes")
    page.click(f"tr:has([data-column=pid][data-value='{child['pid']}']) td.name a")
    page.click(".details .actions a", "Only this process")
    page.click("nav button", "Functions")
    functions = {row["function"] for row in page.check_tables()[0]["rows"]}
    assert "answer" in functions and "parse" not in functions


def test_a_page_under_filters_predicts_under_them(driver, recording):
    part = Page(driver, recording, "--time", "0:0.05").load(view="what-if")
    assert "--time 0:0.05" in part.check_tables()[0]["command"]
