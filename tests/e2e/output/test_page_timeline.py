"""The page's timeline: what it draws, what it says of a bar, and what the address keeps."""
import pytest
from selenium.webdriver import Keys

from harness import only
from page import Page

pytestmark = pytest.mark.parallel

OVERVIEW, RULER, GRAPH = 9, 27, 50
UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6}
COLOR_AT = """
    const [x, y] = arguments, copy = new OffscreenCanvas(1, 1).getContext('2d');
    copy.drawImage(document.querySelector('canvas'), -Math.round(x), -Math.round(y));
    return [...copy.getImageData(0, 0, 1, 1).data];
"""
# The pieces of upright lines that are drawn from now on.
WATCH_LINES = """
    window.lines = [];
    const {moveTo, lineTo, stroke, beginPath} = CanvasRenderingContext2D.prototype;
    let start, pieces;
    Object.assign(CanvasRenderingContext2D.prototype, {
        beginPath() { pieces = []; beginPath.call(this); },
        moveTo(x, y) { start = y; moveTo.call(this, x, y); },
        lineTo(x, y) { pieces.push({x, top: start, bottom: y}); lineTo.call(this, x, y); },
        stroke() { lines.push(...pieces); stroke.call(this); }});
    dispatchEvent(new Event('hashchange'));
"""


@pytest.fixture(scope="module")
def recording(record, workload, header):
    return record(workload("timeline.c", flags=header))


@pytest.fixture(scope="module")
def whole(driver, recording):
    """A few samples in a row can fall in the inlined reading of the clock, and split a bar."""
    return Page(driver, recording, "--merge-inlines").load()


@pytest.fixture
def page(whole):
    whole.go()
    yield whole
    assert whole.complaints() == []


def seconds(text):
    number, unit = text.split()
    return float(number) * UNITS[unit]


def span(text):
    return tuple(map(float, text.split(":")))


def facts(page, where):
    return dict(zip(page.texts(f"{where} dt"), page.texts(f"{where} dd")))


def names(page):
    """Of the tracks, from the top."""
    return [word["text"] for word in sorted(page.words(), key=lambda word: word["y"])
            if word["text"] and word["x"] < 60 and word["y"] > 65]


def color_under(page, text):
    """At the foot of the bar with those words, where running is drawn."""
    word = page.word(text)
    return page.driver.execute_script(COLOR_AT, word["x"], word["y"] + 7)


def point_at_running(page, name):
    """On a busy machine, a long wait for a CPU can lie under the name. It has its own tooltip."""
    word = page.word(name)
    for x in range(round(word["x"]) + 2, round(page.x_of(1)), 3):
        page.mouse((x, word["y"]))
        if not page.texts(".tooltip strong")[0].endswith("waiting for a CPU"):
            break
    return x, word["y"]


def test_a_running_bar_has_its_function_s_span_not_the_time_between_switches(page, recording):
    for name, cpu in ("parse", 0.08), ("solve", 0.05):
        place = point_at_running(page, name)
        shown = facts(page, ".tooltip")
        assert page.texts(".tooltip strong") == [name]
        assert seconds(shown.get("running", shown["for"])) == pytest.approx(cpu, rel=0.15)
    page.double_click(*place)
    begin, end = span(page.wait_for("zoom")["zoom"])
    assert end - begin == pytest.approx(1.1 * seconds(shown["for"]), rel=0.01)


def test_functions_and_locks_have_colors_of_their_own(page):
    def colors():
        return [page.driver.execute_script(COLOR_AT, word["x"] - 1, word["y"])
                for word in map(page.word, ["parse", "solve", "ledger", "catalog"])]

    def distance(a, b):
        return max(abs(left - right) for left, right in zip(a, b))

    parse, solve, ledger, catalog = colors()
    assert min(distance(parse, solve), distance(ledger, catalog), distance(parse, ledger)) > 30
    assert {"ledger", "catalog"} <= set(page.texts(".legend .key"))
    page.click(".timeline summary")
    page.click(".timeline label", "Colours by function and lock")
    page.press(Keys.ESCAPE)
    parse, solve, ledger, catalog = colors()
    assert page.state == {"color": "state"}
    assert max(distance(parse, solve), distance(ledger, catalog)) < 25


def test_a_click_on_a_wait_shows_its_lock_holder_and_stacks_and_keeps_the_panel(page, recording):
    page.go(view="functions")
    page.click_at("ledger")
    assert set(page.wait_for("details")) == {"view", "details"}
    page.load(**page.state)
    shown = facts(page, ".details")
    assert (shown["on"], shown["held by"], shown["woken by"]) == (
        "ledger", "timeline, in hold", "timeline")
    waited = only(recording.rows("locks"), lock="ledger")["waited"]
    assert seconds(shown["for"]) == pytest.approx(waited, rel=0.3)
    assert {"reader", "hold", "main"} <= set(page.texts(".details .stack a"))
    assert page.state["view"] == "functions"


def test_a_wake_up_crosses_processes_and_no_line_crosses_a_word(page, recording):
    parent, child = page.word("parse"), page.word("answer", or_cut=True)
    page.driver.execute_script(WATCH_LINES)
    lines = page.driver.execute_script("return lines")
    assert [line for line in lines if line["x"] > child["x"]
            and line["top"] < parent["y"] + 16 and line["bottom"] > child["y"] - 16]
    page.point_at("read")
    pid = only(recording.rows("threads"), thread="child")["tid"]
    assert facts(page, ".tooltip")["woken by"] == f"child (pid {pid})"
    share = (parent["x"] + 12 - page.x_of(0)) / (page.x_of(1) - page.x_of(0))
    page.driver.execute_script("lines.length = 0")
    page.go(time=f"{share * recording.run['elapsed']:.6f}:")
    edge = [line for line in page.driver.execute_script("return lines")
            if abs(line["x"] - parent["x"] - 12) < 2]
    assert edge and not [line for line in edge
                         if line["top"] < parent["y"] + 5 and line["bottom"] > parent["y"] - 5]


def test_picks_keep_the_other_tracks_and_the_holder_bright(page, recording):
    def holder_s_color():
        """Just before it lets go of the first lock."""
        return page.driver.execute_script(COLOR_AT, release["x"] - 4, main["y"] + 7)

    page.driver.execute_script(WATCH_LINES)
    main, wait = page.word("parse"), page.word("ledger")
    release = min((line for line in page.driver.execute_script("return lines")
                   if line["x"] > wait["x"]), key=lambda line: line["x"])
    tracks, bright, other = names(page), holder_s_color(), color_under(page, "parse")
    reader = only(recording.rows("threads"), thread="reader-1")["tid"]
    for state in {"lock": "ledger"}, {"thread": reader}, {"lock": "ledger", "thread": reader}:
        page.go(**state)
        assert set(tracks) <= set(names(page)) and holder_s_color() == bright
        assert (color_under(page, "parse") == other) == ("lock" not in state)
    page.go(lock="catalog")
    assert page.words() and holder_s_color() != bright
    page.go(region="round", instance=2)
    assert names(page) == tracks


def test_a_shared_track_is_picked_as_all_its_threads(page, recording):
    page.go(view="functions")
    page.click_at(next(name for name in names(page) if name.startswith("step")), by=20)
    steps = [row["tid"] for row in recording.rows("threads") if row["thread"].startswith("step")]
    assert sorted(map(int, page.state["thread"].split(","))) == sorted(steps) and len(steps) == 14
    assert page.check_tables()[0]["command"].count("--thread") == 14
    page.go(share="off")
    assert sum(name.startswith("step") for name in names(page)) > 5


def test_the_overview_zooms_and_pans(page, recording):
    elapsed = recording.run["elapsed"]

    def drag(left, right, *want):
        page.drag(page.x_of(left), page.x_of(right), OVERVIEW)
        page.press("r")  # It writes the address at once.
        assert span(page.state["zoom"]) == pytest.approx([elapsed * share for share in want],
                                                         abs=elapsed / 200)
    drag(0.2, 0.4, 0.2, 0.4)
    drag(0.3, 0.6, 0.5, 0.7)
    drag(0.7, 0.9, 0.5, 0.9)


def test_a_range_has_handles_and_moves_along_the_ruler(page, recording):
    elapsed = recording.run["elapsed"]
    begin = f"{0.2 * elapsed:.9f}"
    page.go(time=f"{begin}:{0.4 * elapsed:.9f}")
    page.drag(page.x_of(0.4), page.x_of(0.6), GRAPH)
    assert span(page.state["time"]) == (float(begin),
                                        pytest.approx(0.6 * elapsed, abs=elapsed / 200))
    page.drag(page.x_of(0.3), page.x_of(0.5), RULER)
    assert span(page.state["time"]) == pytest.approx((0.4 * elapsed, 0.8 * elapsed),
                                                     abs=elapsed / 200)


def test_a_region_is_named_and_its_instances_follow_each_other(page, recording):
    page.go(zoom="0:0.05")
    page.click_at("round", by=20)
    page.press("]", "]", "]")
    page.click("[aria-label^='Previous instance']")
    assert (page.state["region"], page.state["instance"]) == ("round", "2")
    row = only(recording.rows("regions", "--group-by", "instance"), region="round", instance=2)
    begin, end = span(page.state["zoom"])
    assert begin <= row["begin"] and row["begin"] + row["duration"] <= end


def test_tracks_are_pinned_collapsed_and_hidden_in_the_address(page):
    tracks = names(page)
    page.point_at("reader-1")
    page.click(".track-tools button", "Pin")
    page.point_at("round")
    page.click(".track-tools button", "Hide")
    page.click_at("timeline")  # The process's heading.
    arranged = names(page)
    assert arranged[0] == "reader-1" and "round" not in arranged
    assert not [name for name in arranged if name.startswith("step")]
    assert set(page.state) == {"pinned", "collapsed", "hidden"}
    page.back()
    assert set(page.state) == {"pinned", "hidden"} and len(names(page)) == len(tracks) - 1
    page.driver.forward()
    assert names(page.load(**page.wait_for("collapsed"))) == arranged
    page.click(".timeline summary")
    page.click(".timeline details a", "Show all")
    assert "round" in names(page)


def test_keys_reach_bars_and_tracks(page):
    page.load()
    tracks = names(page)
    down = [Keys.ARROW_DOWN] * (tracks.index("reader-1") + 1)
    page.all("canvas")[0].send_keys(*down, "p", Keys.ARROW_RIGHT, Keys.ENTER)
    assert names(page)[0] == "reader-1" and "reader-1" in facts(page, ".details")["thread"]
    seen = set()
    for _ in range(12):
        page.press(Keys.ARROW_RIGHT)
        seen.add(facts(page, ".tooltip").get("on"))
        if "catalog" in seen:
            break
    assert "catalog" in seen
    page.press("h")
    assert "reader-1" not in names(page)


def test_nonsense_in_the_address_is_ignored(page):
    tracks = names(page)
    for details in "running:9:1:2:3e9", "state:-1", "mark:x", "calls:", "curve:99", "process:1.5":
        page.go(details=details, pinned="x,,t999", height="tall", zoom="2:1")
        assert names(page) == tracks and not page.all(".details h2")
