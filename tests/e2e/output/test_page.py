"""The page, clicked through in headless Chromium. Its tables must be the reports'."""
import os
import stat
from collections import Counter

import chromium
import pytest
from selenium.webdriver import ActionChains, Keys

from harness import chains, error_line, only, output_of, succeeded, total
from page import Page, assert_same_rows

pytestmark = pytest.mark.parallel

TABLES = ("functions", "threads", "waits", "locks", "tasks", "regions")
SLOW_FRAME = 6


def markup(what):
    return f"</script><img src=x onerror=alert('{what}')>"


def instance(recording, view, number, **wanted):
    return only(recording.rows(view, "--group-by", "instance"), instance=number, **wanted)


def zoom_on(row):
    return f"{row['begin']:.9f}:{row['begin'] + row['duration']:.9f}"


@pytest.fixture(scope="module")
def selections(recording):
    """The range begins inside a wait for a lock, and ends inside a sleep."""
    begin = instance(recording, "tasks", 2, task="tile")["begin"] + 0.001
    time = f"{begin:.9f}:{instance(recording, 'tasks', SLOW_FRAME, task='present')['begin'] + .1}"
    barrier = only(recording.rows("regions"), kind="barrier")["region"]
    return {"all": {}, "time": {"time": time}, "lock": {"lock": "ledger"},
            "thread": {"thread": only(recording.rows("threads"), thread=markup("thread"))["tid"]},
            "task": {"task": "frame/render"}, "task instance": {"task": "frame", "instance": 2},
            "barrier": {"region": barrier}, "frame": {"region": "screen", "instance": 4},
            "function": {"function": "paint"}, "alone": {"working": 1},
            "serial": {"serial": "only"},
            "several": {"time": time, "task": "render", "function": "paint", "lock": "ledger"}}


@pytest.mark.parametrize("name", ["all", "time", "lock", "thread", "task", "task instance",
                                  "barrier", "frame", "function", "alone", "serial", "several"])
def test_every_table_is_its_command_s(page, selections, name):
    panels = [{"view": view} for view in TABLES] + [
        {"view": "functions", "by.functions": "thread"}, {"view": "waits", "by.waits": "thread"},
        {"view": "source", "code": "hold", "show": "lines"},
        {"view": "source", "code": "shade", "show": "asm"}]
    rows = 0
    for panel in panels:
        page.go(**selections[name], **panel)
        if panel.get("code") and "function" in selections[name]:
            assert page.tables()[0]["command"] is None  # None lists one function under another.
            continue
        for table in page.check_tables():
            # What is picked in a table leaves its other rows there.
            ignored = {panel["view"][:-1], "instance"} if panel["view"] in TABLES[1:] else set()
            assert all(f"--{key}" in table["command"].split()
                       for key in set(selections[name]) - ignored)
            rows += len(table["rows"])
    assert rows > 20


def test_waits_that_spin_are_in_the_table(driver, record, workload):
    spinning = Page(driver, record(workload("openmp_gaps.c", flags=["-fopenmp"]),
                                   env={"OMP_WAIT_POLICY": "active"}))
    spinning.load()
    spinning.go(view="waits")
    table, = spinning.check_tables()
    assert any(row["spin"] for row in table["rows"])
    assert spinning.complaints() == []


@pytest.mark.parametrize("weight, direction", [("Wall", "Top-down"), ("CPU", "Bottom-up"),
                                               ("Wait", "Top-down")])
def test_the_flame_graph_is_the_tree(page, selections, weight, direction):
    page.go(view="flame", **selections["time"])
    page.click(".choice a", weight)
    page.click(".choice a", direction)
    rows = page.report(page.texts(".command code")[0])
    whole = total([row for row in rows if row["parent"] is None], weight.lower())
    theirs, ours = Counter(), Counter()
    for row, chain in chains(rows):
        if row[weight.lower()] >= whole / 700:
            theirs[f"{len(chain)} {row['function']}"] += row[weight.lower()]
    for depth, name, seconds in page.driver.execute_script(
            "return [...document.querySelectorAll('.flame [aria-label]')].map("
            "each => [each.dataset.level, each.ariaLabel, +each.dataset.value])"):
        ours[f"{depth} {name}"] += seconds
    assert len(ours) > 4 and ours == pytest.approx(theirs, abs=1e-7)


def test_a_frame_zooms_and_leads_to_its_source(page):
    page.go(view="flame", weight="cpu")
    page.click(".flame [aria-label=paint]")
    frame, graph = page.all(".flame [aria-label=paint]")[0], page.all(".flame")[0]
    assert frame.rect["width"] == graph.rect["width"] and not page.all(".flame [aria-label=hold]")
    ActionChains(page.driver).key_down(Keys.CONTROL).send_keys("c").key_up(Keys.CONTROL).perform()
    assert "code" not in page.state
    page.press(Keys.ARROW_DOWN, "c")
    assert page.state["code"] == "shade"


def test_dragging_selects_a_range_and_back_undoes_it(page, recording):
    page.click("nav button", "Functions")
    page.drag(page.x_of(0.25), page.x_of(0.75), 40)
    begin, end = map(float, page.state["time"].split(":"))
    elapsed = recording.run["elapsed"]
    assert (begin, end) == pytest.approx((elapsed / 4, elapsed * 3 / 4), abs=elapsed / 500)
    table, = page.check_tables()
    assert f"--time {page.state['time']}" in table["command"]
    page.driver.back()
    chromium.wait_until(page.driver, "!document.querySelector('.chip')")
    assert page.state == {"view": "functions"}


def test_a_link_restores_the_selection(page):
    page.load(view="tasks", task="frame/render", instance=3)
    assert page.texts(".chip b") == ["frame/render #3"]
    assert page.texts("tr.picked .picker") == ["render", "#3"]


def test_a_task_opens_to_its_children_and_its_source(page, line_of):
    page.load(view="tasks")
    for is_open in False, True:
        page.click("tr[data-path='frame/render'] .twisty")
        assert ("tile" in page.texts("td.name")) == is_open
    page.click("td.name a", "tile")
    assert page.state["task"] == "frame/render/tile"
    assert [row["instance"] for row in page.check_tables()[1]["rows"]].count(9) == 2
    page.click("tr[data-path='frame/render/tile'] td.picture a")
    page.click(".details .actions a", "Source")
    assert page.texts(".lines tr.picked .id") == [str(line_of("task"))]


def test_a_lock_leads_to_its_holder_and_its_source(page, line_of):
    page.click("nav button", "Locks")
    page.click("td.name a", "ledger")
    assert page.check_tables()[1]["rows"][0]["holder"] == "hold"
    page.click("tr.picked td.picture a")
    page.click(".details .actions a", "Source")
    assert page.texts(".lines tr.picked .id") == [str(line_of("lock"))]
    assert "pthread_mutex_t ledger" in page.texts("tr.picked .code")[0]
    page.click(".clear")
    table, = page.tables()
    shown = {row["line"] for row in table["rows"] if row["source"] is not None}
    assert_same_rows(table["rows"], [
        row for row in page.report(table["command"])
        if row["line"] in shown or row["wall"] or row["wait"]], table["command"])
    assert 1 not in shown and "left out" in page.texts("tr.gap")[0]


def test_a_function_leads_to_its_lines_and_their_reasons(page, recording, line_of):
    page.click("nav button", "Functions")
    page.click("td.name a", "hold")
    assert page.state["view"] == "functions"
    page.click(".details .actions a", "Source")
    page.click(".lines td.id", str(line_of("held")))
    row = only(recording.rows("lines", "--function", "hold"), line=line_of("held"))
    assert page.texts(".why p")[0] == row["why"]
    page.click(".choice a", "Both")
    assert page.all(".asm tr.related") and page.all(".asm tbody tr:not(.related)")


def test_an_outlier_opens(page, recording):
    page.click("nav button", "Regions")
    page.click("tr:has([data-value='\"screen\"']) a.outlier", f"#{SLOW_FRAME}")
    assert page.texts(".chip b") == [f"screen #{SLOW_FRAME}"]
    row = only(page.check_tables()[1]["rows"], instance=SLOW_FRAME)
    assert row["outlier"] and row["duration"] > 0.9
    page.click("nav button", "Waits")
    assert page.check_tables()[0]["rows"][0]["function"] == "draw_frame"


def test_each_finding_opens_on_its_figure(page):
    assert page.check_findings()


def test_the_timeline_nests_tasks_and_picks_an_instance(page, recording):
    page.go(zoom=zoom_on(instance(recording, "tasks", 2, task="render")))
    # A busy machine can make any frame an outlier, whose label is indented.
    heights = {word["text"].strip(): word["y"] for word in page.words()}
    assert heights["screen #2"] < heights["page"] < heights["frame"] < heights["render"] \
        < heights["tile"]
    page.click_at("tile")
    state = page.wait_for("task")
    assert (state["task"], state["instance"]) == ("frame/render/tile", "2")


def test_a_picked_thread_opens_to_its_calls(page, recording):
    page.go(zoom=zoom_on(instance(recording, "tasks", SLOW_FRAME, task="present")))
    assert "calls" not in [word["text"] for word in page.words()]
    page.click_at("page", by=20)
    assert page.wait_for("thread")["thread"] == str(only(recording.rows("threads"),
                                                         thread="page")["tid"])
    words = [word["text"] for word in page.words() if word["text"]]
    assert words[words.index("calls"):][:3] == ["calls", "main", "draw_frame"]
    page.click_at("draw_frame")
    page.wait_for("details")
    page.click(".details .actions a", "Source")
    assert page.state["code"] == "draw_frame"


def test_the_wheel_zooms_and_the_keys_do_all_that_the_mouse_does(page, recording):
    page.load()
    page.wheel(page.x_of(0), 100, -200)
    begin, end = map(float, page.wait_for("zoom")["zoom"].split(":"))
    assert begin == 0 and end < 0.6 * recording.run["elapsed"]
    page.press("d", "r")
    assert float(page.state["time"].split(":")[0]) == pytest.approx(end / 6, rel=0.02)
    page.press(Keys.ESCAPE, "0")
    page.all("canvas")[0].send_keys(Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ENTER)
    assert (page.state["instance"], "time" in page.state) == ("1", False)
    page.press("/", "ledg", Keys.ENTER)
    assert page.state["details"] == "lock:ledger"


def test_keys_work_after_a_click_on_a_checkbox(page):
    page.load()
    page.click(".timeline summary")
    page.click(".timeline label", "The critical path")
    page.press("2")
    assert page.state == {"view": "flame", "path": "off"}
    page.press(Keys.ESCAPE)


def test_columns_sort(page):
    page.load(view="functions")
    for is_descending in True, False:
        page.click("th button", "cpu")
        times = [row["cpu"] for row in page.tables()[0]["rows"]]
        assert times == sorted(times, reverse=is_descending) and times[0] != times[-1]


def test_names_stay_text(page, recording):
    for state, what in [({"view": "threads"}, "thread"), ({"view": "locks"}, "lock"),
                        ({"view": "tasks", "task": markup("task")}, "task"),
                        ({"view": "tasks", "task": markup("task")}, "metadata"),
                        ({"view": "source", "code": "hold"}, None)]:
        page.go(**state)
        page.check_tables()
        assert not what or markup(what) in page.all("main")[0].text
    page.go(view="source", file=recording.function("hold")["file"])
    assert markup("source") in page.all("main")[0].text
    page.go(zoom=zoom_on(instance(recording, "tasks", 2, task=markup("task"))))
    page.point_at(markup("task"))
    assert page.texts(".tooltip strong") == [f"frame/render/tile/{markup('task')} #2"]
    page.go()
    assert markup("mark") in [word["text"] for word in page.words()]
    assert not page.all("img") and "<img" not in page.path.read_text()


def test_dark_follows_the_system_and_the_button(page):
    def brightness():
        page.settle()
        return page.driver.execute_script("""
            const copy = new OffscreenCanvas(1, 1).getContext('2d');
            copy.drawImage(document.querySelector('canvas'), 0, 0);
            return copy.getImageData(0, 0, 1, 1).data[0];""")
    if page.driver.name == "firefox":
        pytest.skip("only Chromium's driver can change the system's theme")
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": "dark"}]})
    page.load()
    assert brightness() < 50
    page.click("[aria-label='Light or dark']")
    assert brightness() > 200


def test_a_thinned_page_says_so_and_its_totals_hold(page, recording):
    assert not page.all(".notice") and "thinned" not in page.said
    thinned = Page(page.driver, recording, "--detail", "100").load()
    assert "thinned" in thinned.said and "thinned" in thinned.texts(".notice")[0]
    for view in TABLES:
        for selection in {}, {"task": "frame/render"}:
            if view != "tasks" or not selection:  # Merged instances cannot be listed.
                thinned.go(view=view, **selection)
                thinned.check_tables(unknown=("p50", "p99", "stddev"))


def test_a_page_under_filters_keeps_them_in_its_commands(page, recording, selections):
    part = Page(page.driver, recording, "--exclude-function", "shade", "--task", "render").load()
    assert "--task render" in part.texts(".notice")[0]
    for view in "markers", "counters":  # Both are set outside any task.
        assert recording.rows(view) and not recording.rows(view, "--task", "render")
    assert not [word for word in part.words() if word["text"].startswith(("marks", "≤"))]
    for view in TABLES:
        part.go(view=view, **selections["time"])
        assert "--exclude-function shade" in part.check_tables()[0]["command"]
    part.go(view="functions", task="tile")
    assert part.tables()[0]["command"] is None


def test_source_is_counted_and_can_be_left_out(page, recording):
    count = page.said.split("It includes ")[1].split()[0]
    assert int(count) >= 2
    bare = Page(page.driver, recording, "--no-source").load(view="source", code="hold")
    assert "no source files" in bare.said and "--no-source" in bare.texts(".warnings")[0]
    assert bare.all(".asm tr.related")
    bare.click(".choice a", "Source")
    rows = bare.tables()[0]["rows"]
    assert total(rows, "wall") > 0 and not any(row["source"] for row in rows)


def test_open_without_a_display_says_where_the_page_is(hotwait, recording):
    said = succeeded(hotwait.run("open", recording.path)).stderr
    written = hotwait.folder / f"{recording.path.stem}.html"
    assert f"Open {written} " in said and stat.S_IMODE(written.stat().st_mode) == 0o600


def test_open_starts_the_first_browser_that_exists(hotwait, recording):
    shown, browser = hotwait.folder / "shown", hotwait.folder / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >{shown}\n')
    browser.chmod(0o755)
    os.mkfifo(shown)
    shown.chmod(0o666)
    succeeded(hotwait.run("open", recording.path, "-o", "a b.html",
                          env={"BROWSER": f"absent:{browser}"}))
    assert output_of("cat", shown) == f"{hotwait.folder}/a b.html\n"
    done = succeeded(hotwait.run("open", recording.path, env={"BROWSER": "absent"}), 1)
    assert "cannot start absent" in done.stderr


@pytest.mark.parametrize("words, status, cause", [
    ("open", 1, "no result"), ("open --format pprof", 2, "--format"),
    ("open --detail 3", 2, "--detail"), ("export --format folded --detail 500", 2, "not apply")])
def test_wrong_usage_gets_one_line(hotwait, words, status, cause):
    assert cause in error_line(hotwait.run(*words.split()), status)
