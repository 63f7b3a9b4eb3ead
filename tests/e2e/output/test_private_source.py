"""A result and a page hold the source of what ran, and no more."""
import os
import re
import shutil

import pytest

from harness import ROOT, only, output_of
from listings import warnings
from unpacking import unpacked, without_last_rows

pytestmark = pytest.mark.parallel
NOT_SHOWN = "other lines are not shown"
RANKS = """#include <stdlib.h>
#include <unistd.h>
char *key = "SECRET";
void first(void) { usleep(50000); }
void second(void) { usleep(50001); }
int main(void) { atoi(getenv("PMI_RANK")) ? second() : first(); }
"""
SCRIPT = """function never() { return 'SECRET in a function'; }
const key = 'SECRET in a global';
function scramble(x) {
  for (let i = 0; i < 100; i++) x = Math.imul(x, 31) + i;
  return x;
}
globalThis.other = 'SECRET beside the loop';
let x = 1;
for (const end = Date.now() + 150; Date.now() < end;) x = scramble(x);
"""


@pytest.fixture
def build(hotwait, sources):
    def build(edit=lambda text: text):
        source = hotwait.folder / "secrets.c"
        source.write_text(edit((sources / "secrets.c").read_text()))
        output_of("cc", "-O2", "-g", "-pthread", source, "-o", hotwait.folder / "secrets")
        return hotwait.folder / "secrets", source
    return build


def page_of(hotwait, result):
    hotwait.output("export", "-r", result, "-o", "page.html")
    return unpacked(hotwait.folder / "page.html")


def check_holds_only_what_ran(data):
    assert re.findall(b"SECRET[a-z ]*", data) == []
    for text in b"usleep(60000);", b"A remark in churn.", b"static pthread_mutex_t tally_lock":
        assert text in data


def on_one_line(text):
    head, body = text.split("\n\n", 1)
    return head + "\n" + " ".join(body.split())


@pytest.mark.parametrize("edit", [str, on_one_line])
def test_the_result_and_the_page(hotwait, build, edit):
    recording = hotwait.record(build(edit)[0])
    check_holds_only_what_ran(unpacked(recording.path))
    check_holds_only_what_ran(page_of(hotwait, recording.path))
    for options in (), ("--function", "work"):
        shown = recording.text("lines", "--format", "json", *options)
        assert "usleep(60000);" in shown and "SECRET" not in shown


def test_a_page_takes_no_more_from_the_disk(hotwait, build):
    program, _ = build()
    bare = hotwait.record(program, options=["--no-source"])
    assert b"usleep(60000)" not in unpacked(bare.path)
    check_holds_only_what_ran(page_of(hotwait, bare.path))


def test_nor_does_that_of_a_truncated_result(hotwait, build):
    recording = hotwait.record("sh", "-c", f"{build()[0]}; sleep 0.9")
    recording.path.write_bytes(without_last_rows(recording.path.read_bytes()))
    assert recording.run["truncated"]
    check_holds_only_what_ran(page_of(hotwait, recording.path))


def test_an_edit_moves_no_secret_into_a_function(hotwait, build):
    program, source = build()
    source.write_text("\n" * 4 + source.read_text())
    os.utime(source, (2**32, 2**32))
    recording = hotwait.record(program)
    assert b"SECRET" not in unpacked(recording.path) + page_of(hotwait, recording.path)


def test_views_lose_nothing_and_a_file_is_completed_from_the_disk(hotwait, build):
    program, source = build()
    recording = hotwait.record(program)
    text = source.read_text()

    def listed(*options):
        return [row["source"] for row in recording.rows("lines", *options) if row["line"]]
    assert listed("--file", "secrets.c") == text.splitlines()
    assert NOT_SHOWN not in warnings(recording, "--file", "secrets.c")
    assert "SECRET in inlined code" in listed("--function", "never_inlined_here")[2]

    source.write_text(text.replace("60000", "70000"))
    os.utime(source, (1, 1))  # By its date alone, it is still what was compiled.
    for _ in "changed", "gone":
        assert NOT_SHOWN in warnings(recording, "--file", "secrets.c")
        shown = recording.text("lines", "--file", "secrets.c", "--all")
        assert "usleep(60000)" in shown and "(not stored)" in shown and "SECRET" not in shown
        source.unlink(missing_ok=True)
    assert "\n".join(listed("--function", "work")) == re.search(
        r"static void \*work.*?\n}", text, re.DOTALL)[0]
    only(recording.rows("lines", "--function", "churn"), note="no code: comment")
    only(recording.rows("locks", "--all"), lock="guard in main")


def test_each_rank_adds_the_functions_that_it_ran(hotwait):
    source = hotwait.folder / "ranks.c"
    source.write_text(RANKS)
    output_of("cc", "-g", source, "-o", hotwait.folder / "ranks")
    for rank in "01":
        hotwait.output("record", "-q", "-o", "job", "./ranks",
                       env={"PMI_RANK": rank, "PMI_SIZE": "2"})
    source.unlink()
    assert b"usleep(50001)" not in unpacked(hotwait.folder / "job/rank-0.hw")
    page = page_of(hotwait, "job")
    assert b"usleep(50000)" in page and b"usleep(50001)" in page and b"SECRET" not in page


def test_generated_code(hotwait):
    (hotwait.folder / "a.js").write_text(SCRIPT)
    recording = hotwait.record("node", "--perf-prof", "a.js")
    for data in unpacked(recording.path), page_of(hotwait, recording.path):
        assert b"Math.imul(x, 31)" in data and re.findall(b"SECRET[a-z ]*", data) == []


def test_the_page_of_a_result_with_whole_files(hotwait):
    shutil.copy(ROOT / "tests/released/format-1.hw", hotwait.folder)
    outside = "The kernel drops records while"
    assert outside in hotwait.output("report", "lines", "--file", "everything.c", "--format", "csv")
    page = page_of(hotwait, "format-1.hw")
    assert b"ledger.entries++;" in page and outside.encode() not in page
