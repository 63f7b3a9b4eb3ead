"""Drives the page in a browser, and holds its tables against the commands that it shows."""
import json
import os
import re
import shlex
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode

import chromium
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder

import firefox
from harness import succeeded
from summaries import figures

LABELS_WIDTH, RIGHT_MARGIN = 176, 12
READ_TABLES = """
    const closed = 'main .rows .more, main .twisty[aria-expanded=false]';
    for (let button; button = document.querySelector(closed);) button.click();
    return [...document.querySelectorAll(`${arguments[0]} section.table`)].map(table => ({
        command: table.querySelector('.command code')?.textContent,
        rows: [...table.querySelectorAll('tbody tr:has([data-column])')].map(row =>
            Object.fromEntries([...row.querySelectorAll('[data-column]')].map(
                cell => [cell.dataset.column, JSON.parse(cell.dataset.value)])))}));
"""
# What can be read of the panel without scrolling far. The finding's own text is not in it.
READ_FIGURES = """
    const rows = [...document.querySelectorAll('main tbody')].flatMap(
        body => [...body.children].slice(0, 12));
    return [...document.querySelectorAll('.total, .notes, main header > .dim'), ...rows]
        .map(each => each.innerText).join(' ').replace(/\\s+/g, ' ');
"""
# Keeps the words that the timeline draws, where each was, since it was last cleared.
WATCH_CANVAS = """
    window.words = [];
    const {fillText, setTransform} = CanvasRenderingContext2D.prototype;
    Object.assign(CanvasRenderingContext2D.prototype, {
        setTransform(...all) { words.length = 0; setTransform.apply(this, all); },
        fillText(text, x, y) { words.push({text, x, y}); fillText.call(this, text, x, y); }});
    dispatchEvent(new Event('hashchange'));
"""


@contextmanager
def browser(width=1400, height=1000):
    """Chromium, or under HOTWAIT_BROWSER=firefox that one."""
    wants_firefox = os.environ.get("HOTWAIT_BROWSER") == "firefox"
    if not wants_firefox and not chromium.is_installed():
        pytest.skip(chromium.MISSING)
    with (firefox if wants_firefox else chromium).browser(width, height) as driver:
        yield driver


@contextmanager
def window(driver, width, height):
    """Gives the page that size for a while."""
    def resize(width, height):
        if driver.name == "firefox":
            driver.set_window_size(width, height)
        else:
            driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
                "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
    before = driver.execute_script("return [innerWidth, innerHeight]")
    resize(width, height)
    try:
        yield
    finally:
        resize(*before)


def agrees(ours, theirs):
    if isinstance(theirs, dict):  # Metadata.
        return (ours or "") == ", ".join(f"{key} = {value}" for key, value in theirs.items())
    if float in (type(ours), type(theirs)):  # Each bucket is rounded to a nanosecond.
        return ours == pytest.approx(theirs, abs=1e-7, rel=1e-6)
    return (ours or None) == (theirs or None)


def assert_same_rows(ours, theirs, command, unknown=()):
    """In any order, on the columns that the page has."""
    left = list(theirs)
    for row in ours:
        def differences(other):
            return {name: (value, other[name]) for name, value in row.items()
                    if not agrees(value, other[name]) and not (name in unknown and value is None)}
        assert left, f"{command} lacks {row}"
        nearest = min(left, key=lambda other: len(differences(other)))
        assert not differences(nearest), f"{command}: {differences(nearest)} in {row}"
        left.remove(nearest)
    assert not left, f"{command} has more rows"


class Page:
    def __init__(self, driver, recording, *options):
        self.write(driver, recording.hotwait, "export", "-r", recording.path, *options)

    @classmethod
    def written_by(cls, driver, hotwait, *words):
        page = cls.__new__(cls)
        page.write(driver, hotwait, *words)
        return page

    def write(self, driver, hotwait, *words):
        self.driver, self.hotwait, self.options = driver, hotwait, words[1:]
        self.path = hotwait.folder / f"{len(list(hotwait.folder.iterdir()))}.html"
        self.said = succeeded(hotwait.run(*words, "-o", self.path)).stderr

    def open(self):
        """With nothing selected. It is loaded only if another page is open."""
        if not self.driver.current_url.startswith(self.path.as_uri()):
            return self.load()
        self.go()
        return self

    def load(self, **state):
        chromium.load(self.driver, self.path, urlencode(state))
        return self

    def back(self):
        self.driver.execute_async_script(
            "addEventListener('hashchange', () => arguments[0](), {once: true}); history.back()")

    def go(self, **state):
        """As the address bar does, without loading the page again."""
        self.driver.execute_async_script("""
            const [fragment, done] = arguments;
            if (location.hash.slice(1) === fragment) return done();
            addEventListener('hashchange', () => done(), {once: true});
            location.hash = fragment;""", urlencode(state))

    @property
    def state(self):
        return dict(parse_qsl(self.driver.execute_script("return location.hash.slice(1)")))

    def settled_state(self):
        """The address lags behind typing, by a fifth of a second."""
        chromium.wait_until(self.driver, """document.querySelector('.search input').value ===
            (new URLSearchParams(location.hash.slice(1)).get('search') ?? '')""")
        return self.state

    def wait_for(self, key):
        chromium.wait_until(self.driver, f"location.hash.includes('{key}=')")
        return self.state

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)",
            selector)

    def click(self, selector, text=None):
        self.all(selector)[0 if text is None else self.texts(selector).index(text)].click()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def settle(self):
        self.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    def words(self):
        self.settle()
        words = self.driver.execute_script(f"if (!window.words) {{{WATCH_CANVAS}}} return words")
        assert words
        return words

    def word(self, text, or_cut=False):
        """The highest on the timeline."""
        return min((word for word in self.words() if word["text"] == text or (
            or_cut and word["text"].endswith("…") and text.startswith(word["text"][:-1]))),
            key=lambda word: word["y"])

    def x_of(self, share):
        """That far along the timeline's plot."""
        width = self.all("canvas")[0].rect["width"]
        return LABELS_WIDTH + share * (width - LABELS_WIDTH - RIGHT_MARGIN)

    def mouse(self, *steps):
        """Each step is a place on the timeline to move to, "down" or "up"."""
        top, actions = self.all("canvas")[0].rect["y"], ActionBuilder(self.driver, duration=0)
        for step in steps:
            if isinstance(step, str):
                getattr(actions.pointer_action, f"pointer_{step}")()
            else:
                actions.pointer_action.move_to_location(round(step[0]), round(top + step[1]))
        actions.perform()
        self.settle()

    def wheel(self, x, y, down):
        actions = ActionBuilder(self.driver)
        actions.wheel_action.scroll(round(x), round(y + self.all("canvas")[0].rect["y"]), 0, down)
        actions.perform()

    def drag(self, left, right, y):
        self.mouse((left, y), "down", (right, y), "up")

    def double_click(self, x, y):
        self.mouse((x, y), "down", "up", "down", "up")

    def point_at(self, text):
        """Moves to those words on the timeline."""
        word = self.word(text)
        self.mouse((word["x"] + 2, word["y"]))

    def click_at(self, text, by=2):
        word = self.word(text)
        self.mouse((word["x"] + by, word["y"]), "down", "up")

    def report(self, command):
        program, *words = shlex.split(command)
        assert program == "hotwait"
        return json.loads(self.hotwait.output(*words, "--format", "json"))["rows"]

    def tables(self, within="main"):
        return self.driver.execute_script(READ_TABLES, within)

    def check_tables(self, within="main", **how):
        """Returns the tables, having run the command of each."""
        tables = self.tables(within)
        assert tables
        for table in tables:
            assert_same_rows(table["rows"], self.report(table["command"]), table["command"], **how)
        return tables

    def check_options_of(self, command):
        """The panel is grouped, sorted and narrowed as that command's table is."""
        for option in re.findall(r"--group-by \w+|--instance \d+|--working \d+|--serial", command):
            assert option in " ".join(self.texts("main .command")), command
        for column in re.findall(r"--sort (\w+)", command):
            assert column.replace("_", " ") in self.texts("th[aria-sort]"), command

    def check_findings(self):
        """Clicks each one, and returns their kinds. The panel that opens must show the time that
        the finding begins with."""
        findings = json.loads(self.hotwait.output(
            "report", "summary", "--format", "json", *self.options))["rows"]
        self.go(**{"rows.findings": "all"})
        assert len(self.all(".findings a")) == len(findings)
        for place, finding in enumerate(findings):
            self.go(**{"rows.findings": "all"})
            assert self.texts(".findings a")[place].replace("\xa0", " ").startswith(finding["text"])
            self.all(".findings a")[place].click()
            assert self.texts(".details .finding") == [finding["text"]]
            self.check_options_of(finding["command"])
            shown = self.driver.execute_script(READ_FIGURES)
            if finding["kind"] == "deadlock":  # It begins with an instant.
                assert finding["name"] in shown
                continue
            least, most = next(figures(finding["text"]))
            times = figures(re.sub(r"(?<=\d),(?=\d)", "", shown).replace("µ", "u"))
            assert any(low < most and high > least for low, high in times), \
                f"{finding['text']}\n{finding['command']}\n{shown}"
        return [finding["kind"] for finding in findings]

    def complaints(self):
        """What the console has, and each request for anything but the page."""
        if self.driver.name == "firefox":  # Its driver keeps no logs, but the page shows errors.
            return self.texts(".failure")
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
        own = "data:", self.hotwait.folder.parent.as_uri()
        return [entry["message"] for entry in self.driver.get_log("browser")] + [
            url for url in urls if not url.startswith(own)]
