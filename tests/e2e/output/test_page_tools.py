"""What a user does with the page: follows links, searches, goes back, and keeps to the keyboard."""
import re
import shlex
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys

from harness import chains, only, total
from page import Page, assert_same_rows, window
from summaries import figures

pytestmark = pytest.mark.parallel


@pytest.fixture(scope="module")
def names(record, workload):
    return record(workload("page_names.cpp"))


@pytest.fixture(scope="module")
def names_page(driver, names):
    return Page(driver, names)


@pytest.fixture
def shop(names_page):
    yield names_page.open()
    assert names_page.complaints() == []


@pytest.fixture
def small(driver):
    with window(driver, 1280, 720):
        yield


def says(text, seconds):
    """Whether the first time in the text is that."""
    least, most = next(figures(text.replace("µ", "u").replace(",", "")))
    return least - 1e-9 <= seconds <= most + 1e-9


def facts(page):
    return dict(zip(page.texts(".details dt"), page.texts(".details dd")))


def focused(page, selector):
    return page.driver.execute_script(
        "return document.activeElement.matches(arguments[0])", selector)


def in_sight(page, selector):
    return page.driver.execute_script("""
        const {top, bottom} = document.querySelector(arguments[0]).getBoundingClientRect();
        return top >= document.querySelector('main').getBoundingClientRect().top &&
            bottom <= innerHeight;""", selector)


def test_a_holder_opens_with_its_own_time_at_its_lock(page, recording, line_of):
    page.go(view="locks")
    page.click(".picker", "ledger")
    page.click(".pair td[data-column=holder] a", "hold")
    assert page.state["view"] == "locks"
    held = only(recording.rows("locks", "--lock", "ledger", "--group-by", "holder"), holder="hold")
    wall = recording.function("hold")["wall"]
    assert says(facts(page)["others waited"], held["waited"]) and says(facts(page)["wall"], wall)
    assert page.texts(".details .stack a")[:2] == ["hold", "draw_frame"]
    page.click(".details .actions a", "Source")
    assert says(page.texts("main header > .dim")[0], wall)
    assert page.texts(".lines tr.picked .id") == [str(line_of("taken"))]


def test_commands_name_the_result_after_another_is_recorded(driver, hotwait, workload):
    hotwait.output("record", "-q", "--", workload("page_names.cpp"))
    first = Page.written_by(driver, hotwait, "export").load(view="functions")
    hotwait.output("record", "-q", "--", "true")
    assert shlex.split(first.check_tables()[0]["command"])[-2:] == ["-r", "hotwait-001.hw"]


def test_a_page_of_a_part_opens_on_that_and_keeps_its_commands_within_it(driver, recording):
    elapsed = recording.run["elapsed"]
    part = Page(driver, recording, "--time", f"{elapsed / 20:.3f}:{elapsed / 2:.3f}").load()
    ticks = [word["text"] for word in part.words() if re.fullmatch(r"[\d.]+ s", word["text"])]
    assert len(ticks) > 2 and all(0 < float(tick[:-2]) < 0.51 * elapsed for tick in ticks)
    for time in f":{elapsed / 4}", f"{elapsed / 10}:":
        for view in "functions", "waits", "tasks":
            part.go(view=view, time=time)
            part.check_tables()
    part.go(time=f"{elapsed * 0.6}:")
    assert "none of that time" in part.texts("[role=alert]")[0] and not part.all(".chip")


def test_a_page_of_a_region_calls_no_lock_never_waited_for(driver, recording):
    part = Page(driver, recording, "--region", "screen", "--instance", "3").load(view="locks")
    assert "ledger" not in [row["lock"] for row in part.check_tables()[0]["rows"]]
    assert "Never waited for" not in part.texts("tr.section")


def test_source_follows_the_function_that_was_chosen_last(shop, names):
    shop.go(view="source", code="shop::pay")
    shop.click("nav button", "Functions")
    shop.click("td.name a", "shop::weigh")
    shop.click(".details .actions a", "Only this")
    shop.click("nav button", "Source")
    assert shop.texts("main h2") == ["shop::weigh"] and "weigh()" in shop.texts(".lines .code")[0]
    shop.check_tables()


def test_opening_a_function_keeps_the_filter(shop, names):
    under = only(names.rows("functions", "--function", "shop::pay"), function="shop::weigh")["wall"]
    assert under < names.function("shop::weigh")["wall"]
    shop.go(view="functions", function="shop::pay")
    shop.click("td.name a", "shop::weigh")
    shop.click(".details .actions a", "Source")
    assert shop.state["function"] == "shop::pay"
    assert total(shop.tables()[0]["rows"], "wall") == pytest.approx(under, abs=1e-6)


def test_each_of_two_namesakes_opens_with_its_own_times(shop):
    shop.go(view="functions")
    twins = [(place, row) for place, row in enumerate(shop.tables()[0]["rows"])
             if row["function"].endswith("::twin")]
    assert len(twins) == 2 and twins[0][1]["function"] == twins[1][1]["function"]
    for place, row in twins:
        shop.go(view="functions")
        shop.all("td.name a")[place].click()
        assert says(facts(shop)["wall"], row["wall"])
        shop.click(".details .actions a", "Source")
        assert total(shop.tables()[0]["rows"], "wall") == pytest.approx(row["wall"], abs=1e-6)


def test_each_of_two_lines_with_one_number_can_be_picked(shop):
    shop.go(view="source", code="two_files", show="lines")
    for place in 1, 0:
        row = "tr:has([data-column=line][data-value='500'])"
        shop.all(f"{row} .id")[place].click()
        assert ["picked" in each.get_attribute("class") for each in shop.all(row)] == [
            place == 0, place == 1]


def test_what_the_user_did_survives_a_reload_and_back_undoes_each_step(shop):
    def look():
        return shop.driver.execute_script("""return [document.querySelector('.lower').innerText,
            document.querySelector('.search input').value,
            document.documentElement.dataset.theme]""")
    steps = [lambda: shop.click("nav button", "Flame graph"),
             lambda: shop.click(".flame [aria-label='shop::pay']"),
             lambda: shop.click("nav button", "Call tree"),
             lambda: shop.click(".twisty[aria-expanded=true]"),
             lambda: shop.click("nav button", "Functions"),
             lambda: shop.click("th button", "function"),
             lambda: shop.click("[aria-label='Light or dark']"),
             lambda: shop.press("/", "shop")]
    seen = [(shop.state, look())]
    for step in steps:
        step()
        seen.append((shop.settled_state(), look()))
        assert seen[-1][1] != seen[-2][1]
    for state, shown in reversed(seen[:-1]):
        shop.back()
        assert (shop.state, look()) == (state, shown)
    for state, shown in seen[2], seen[4], seen[-1]:
        shop.load(**state)
        assert look() == shown


def test_the_address_takes_what_the_command_takes_and_refuses_the_rest(shop):
    shop.go(view="functions", function="shop::*", time="1ms:")
    assert "shop::pay" in [row["function"] for row in shop.check_tables()[0]["rows"]]
    for key, value in ("time", "2:1"), ("function", "shoe::*"):
        shop.go(view="functions", **{key: value})
        assert f"{key}={value} is ignored" in shop.texts("[role=alert]")[0]
        assert not shop.all(".chip") and f"--{key}" not in shop.check_tables()[0]["command"]


def test_a_name_as_it_is_printed_is_found_by_the_search_and_the_command(shop, names):
    shop.go(view="functions")
    printed = next(name for name in shop.texts("td.name a") if "look_up_article" in name)
    assert "<…>" in printed
    row, = [row for row in names.rows("functions") if "look_up_article" in row["function"]]
    for name in printed, "…Catalogue<…>::look_up_article":
        shop.go(view="functions", search=name)
        assert [each["function"] for each in shop.tables()[0]["rows"]] == [row["function"]]
        assert total(names.rows("functions", "--function", name), "wall_self") == pytest.approx(
            row["wall"], abs=1e-6)


@pytest.mark.parametrize("view", ["flame", "tree"])
def test_the_search_counts_sums_and_goes_through_its_matches(shop, names, view):
    shop.go(view=view)
    shop.press("/", "weigh")
    count, _, time = shop.texts(".search output")[0].partition(" · ")
    assert count == "2 matches" and says(time, names.function("shop::weigh")["wall"])
    keys = []
    for key, place in (Keys.ENTER, "1 of 2"), ("n", "2 of 2"), ("n", "1 of 2"):
        shop.press(key)
        assert shop.texts(".search output")[0].startswith(place) and focused(shop, ".current")
        keys.append(shop.all(".current")[0].get_attribute("data-key"))
    assert keys[0] == keys[2] != keys[1]
    shop.go(view=view, search="wiegh")
    assert shop.texts(".search output") == ["No match in this panel"] and not shop.all(".found")


def test_a_match_outside_the_zoom_is_counted_and_reached(shop):
    shop.go(view="flame")
    shop.click(".flame [aria-label='shop::pay']")
    shop.press("/", "two_files")
    assert shop.texts(".search output")[0].startswith("1 match") and not shop.all(".found")
    shop.press(Keys.ENTER)
    assert shop.all(".current")[0].get_attribute("aria-label") == "two_files"


def test_the_search_reads_every_text_of_a_row(page, recording):
    tid = str(recording.rows("threads")[0]["tid"])
    for view, column, text in (("waits", "kind", "barrier"), ("waits", "object", "ledger"),
                               ("threads", "tid", tid)):
        page.go(view=view, search=text)
        assert text in [str(row[column]) for row in page.tables()[0]["rows"]]
        assert len(page.tables()[0]["rows"]) < len(recording.rows(view))


def test_a_small_window_cuts_no_instruction_and_hides_no_callee(small, page):
    for show in "asm", "both":
        page.go(view="source", code="hold", show=show)
        assert page.driver.execute_script("""
            const all = [...document.querySelectorAll('.asm .code div')];
            const edge = document.querySelector('.asm .listing').getBoundingClientRect().right;
            return all.length > 10 && all.every(each => each.scrollWidth <= each.clientWidth &&
                each.getBoundingClientRect().right <= edge);""")
    page.go(view="flame", weight="cpu", search="shade", match=1)
    deepest = max(page.all(".flame [aria-label=shade]"), key=lambda frame: frame.rect["y"])
    page.driver.execute_script("arguments[0].click()", deepest)
    assert int(page.all(".flame [tabindex='0']")[0].get_attribute("data-level")) <= 3
    assert in_sight(page, ".flame [tabindex='0']")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_focus_ring_stands_out_from_the_page(page, theme):
    page.go(theme=theme)
    for key in "2", "4":
        page.press(key)
        ring, paper = page.driver.execute_script("""
            const {outlineColor, outlineStyle} = getComputedStyle(document.activeElement);
            return [outlineStyle === 'solid' && outlineColor,
                getComputedStyle(document.body).backgroundColor].map(
                    color => color.match(/\\d+/g).reduce((sum, part) => sum + part / 3, 0));""")
        assert abs(ring - paper) > 180


def test_the_keyboard_reaches_a_row_and_keeps_its_place(page):
    page.load(view="functions")
    page.press(Keys.TAB, Keys.ENTER)
    assert focused(page, "tbody tr:first-child")
    page.press(Keys.ARROW_DOWN, Keys.ENTER)
    assert focused(page, "tbody tr.described:nth-child(2)")
    assert page.texts(".details h2") == [page.texts("td.name a")[1]]
    page.press("/", "paint", Keys.ESCAPE)
    assert focused(page, "tbody tr") and "search" not in page.state
    page.press("c")
    assert page.state["view"] == "source" and focused(page, ".listing tr.picked, .listing tr.focus")
    page.press(Keys.ESCAPE, "3", Keys.ARROW_LEFT)
    assert focused(page, "tr:has([aria-expanded=false])")
    page.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT)
    assert focused(page, "tr[data-depth='1']")
    page.press("5", " ")
    assert "thread" in page.state and focused(page, "tr.picked")


def test_a_pick_leaves_the_other_rows(page):
    for view, state in ("threads", {}), ("locks", {}), ("tasks", {}), ("regions", {}), (
            "tasks", {"task": "frame"}):
        page.go(view=view, **state)
        place = 1 if state else 0
        before = page.tables()[place]["rows"]
        page.all("main section")[place].find_element("css selector", ".picker").click()
        assert page.all("tr.picked") and len(before) > 1
        assert_same_rows(page.tables()[place]["rows"], before, view)


def test_an_empty_panel_says_which_filter_to_remove(page):
    page.go(view="functions", lock="ledger", function="read_clocks", time="0:100")
    assert page.texts(".empty a") == ["Remove lock ledger", "Remove function read_clocks"]
    page.click(".empty a")
    assert page.tables()[0]["rows"] and "lock" not in page.state


@pytest.mark.parametrize("direction, selection", [({}, {}), ({"direction": "up"}, {}),
                                                  ({"direction": "up"}, {"function": "shade"})])
def test_the_call_tree_is_its_command_s(page, direction, selection):
    page.go(view="tree", **direction, **selection)
    table, = page.tables()
    depths = [int(depth) for depth in page.driver.execute_script(
        "return [...document.querySelectorAll('tr[data-depth]')].map(row => row.dataset.depth)")]
    theirs = page.report(table["command"])
    assert_same_rows(table["rows"], theirs, table["command"])
    assert Counter(zip(depths, (row["function"] for row in table["rows"]))) == Counter(
        (len(chain) - 1, row["function"]) for row, chain in chains(theirs))


def test_recursion_and_a_library_collapse(page, recording):
    page.go(view="tree", function="shade")
    page.click(".toggle", "Collapse recursion")
    table, = page.tables()
    assert table["command"] is None
    assert only(table["rows"], function="shade")["cpu"] == pytest.approx(
        recording.function("shade")["cpu"], abs=1e-6)
    page.click("td.name a", "paint")
    page.click(".details .actions a", "Collapse page")
    assert not {"paint", "shade"} & {row["function"] for row in page.tables()[0]["rows"]}


def test_callers_and_callees_are_one_click_from_a_row(shop, names):
    shop.go(view="functions")
    shop.click("td.name a", "shop::pay")
    assert shop.texts(".details h3") == ["Callers", "Callees"]
    assert shop.texts(".details .ranking a") == ["main", "shop::weigh"]
    shop.click(".details .ranking a", "shop::weigh")
    place = shop.texts(".details .ranking a").index("shop::pay")
    assert says(shop.texts(".details .ranking .duration")[place], only(
        names.rows("callers", "--function", "shop::weigh"), function="shop::pay")["wall"])
    shop.go(view="functions")
    ActionChains(shop.driver).double_click(shop.all("td.name a")[0]).perform()
    assert shop.state["view"] == "source"


def test_a_column_has_one_unit_and_its_shares_add_up(page):
    page.go(view="functions")
    units = {text.split()[-1] for text in page.texts("td[data-column=wall_self]") if text != "0"}
    shares = [int(text[:-1]) for text in page.texts("td.share") if text[:1].isdigit()]
    assert len(units) == 1 and sum(shares) == pytest.approx(100, abs=len(shares))


def test_heat_marks_and_a_key_lead_through_the_hot_lines(page, recording):
    hot = sorted((row for row in recording.rows("lines", "--function", "hold") if row["wall"]),
                 key=lambda row: -row["wall"])
    page.go(view="source", code="hold", show="lines")
    assert len(page.all(".heat .hot")) == len(hot) > 1
    for key, row in ("h", hot[1]), ("H", hot[0]), ("H", hot[-1]):
        page.press(key)
        assert page.texts(".lines tr.picked .id") == [str(row["line"])]
    page.all(".heat .hot")[-1].click()
    assert page.texts(".lines tr.picked .id") == [str(hot[0]["line"])]


def test_calls_are_named_and_jumps_lead_to_their_targets(shop):
    shop.go(view="source", code="shop::pay", show="asm")
    calls = [text for text in shop.texts(".asm .code") if text.startswith("call")]
    # Only one of them ran, and the page has no code of the last two.
    assert sorted(re.sub(r"call\w*\s+0x[0-9a-f]+\s*", "", text) for text in calls) == [
        "puts", "shop::refund", "shop::weigh", "shop::weigh"]
    jump = shop.all(".asm .code:has(.jump)")[0]
    target = jump.get_attribute("data-value").strip('"').split()[-1]
    shop.click(".asm .jump")
    assert shop.texts(".asm tr.focus [data-column=address]") == [target]
    shop.click(".destination a", "shop::weigh")
    assert shop.texts(".details h2") == ["shop::weigh"]


def test_the_asm_view_names_calls_that_never_ran(names):
    notes = [row["note"] for row in names.rows("asm", "--function", "shop::pay")
             if row["instruction"].startswith("call")]
    assert sorted(notes) == ["calls puts", "calls shop::refund"] + ["calls shop::weigh"] * 2


def test_an_unfolded_list_is_in_the_address(driver, record, workload):
    page = Page(driver, record(workload("page_names.cpp"), "errands")).load(view="functions")
    page.click("main tbody a", only([text for text in page.texts("main tbody a")
                                     if text.startswith("errands")]))
    assert (len(page.all(".details .ranking tr")), page.texts(".details .fold")) == (7, ["2 more"])
    page.click(".details .fold")
    page.load(**dict(parse_qsl(urlsplit(driver.current_url).fragment)))
    assert (len(page.all(".details .ranking tr")), page.texts(".details .fold")) == (9, ["Fewer"])
    page.click(".details .fold")
    assert page.texts(".details .fold") == ["2 more"]
    page.back()
    assert page.texts(".details .fold") == ["Fewer"]


def test_a_stack_can_be_deeper_than_the_browser_can_recurse(driver, record, workload):
    recording = record(workload("deep.c"), "too_deep")
    page = Page(driver, recording).load()
    for state in ({"view": "flame", "search": "at_the_bottom"}, {"view": "tree", "direction": "up"},
                  {"view": "tree", "recursion": "collapsed"}, {"view": "waits"}):
        page.go(**state)
        assert "at_the_bottom" in page.texts("main")[0]
    assert page.complaints() == []
    page = Page.written_by(driver, recording.hotwait, "diff", "--format", "html", recording.path,
                           recording.path).load(view="flame")
    assert "descend" in page.texts("body")[0] and page.complaints() == []
