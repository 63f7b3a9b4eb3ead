"""hotwait.exe says of every released result what hotwait says on Linux."""
import json
import re
import shlex
import shutil

import pytest

from harness import ROOT, succeeded
from unpacking import unpacked

pytestmark = pytest.mark.parallel
VIEWS = ("summary", "functions", "tree", "callers", "threads", "processes", "modules", "waits",
         "lines", "asm", "tasks", "locks", "regions", "critical-path", "markers", "counters",
         "what-if")


@pytest.fixture(params=sorted((ROOT / "tests/released").glob("*.hw")), ids=lambda path: path.stem)
def both(request, hotwait, on_linux):
    for each in hotwait, on_linux:
        shutil.copyfile(request.param, each.folder / "a.hw")
    return hotwait, on_linux


def without_quotes(text):
    """The commands that a report suggests are quoted for the system that prints them."""
    return re.sub(r"""\\?['"]""", "", text)


@pytest.mark.parametrize("view", VIEWS)
def test_every_view(both, view):
    words = ["report", view]
    if view in ("lines", "asm"):
        rows = json.loads(both[1].output("report", "functions", "--format=json"))["rows"]
        busiest = max((row for row in rows if row["file"]), key=lambda row: row["cpu_self"] or 0)
        words += ["--function", busiest["function"]]
    for form in "text", "json" if view == "summary" else "csv":
        ours, theirs = (succeeded(each.run(*words, "--format", form)) for each in both)
        assert without_quotes(ours.stdout) == without_quotes(theirs.stdout) != ""
        assert ours.stderr == theirs.stderr


@pytest.mark.parametrize("line", ["report functions --format json", "diff a.hw a.hw",
                                  "-report hotspots -r a.hw -format csv", "--help"])
def test_other_commands(both, line):
    ours, theirs = (each.output(*shlex.split(line)) for each in both)
    assert ours == theirs != ""


@pytest.mark.parametrize("name", ["a.html", "a.pb.gz", "a.pftrace", "a.folded"])
def test_every_export(both, name):
    for each in both:
        each.output("export", "-r", "a.hw", "-o", name)
    ours, theirs = (unpacked(each.folder / name) for each in both)
    if name == "a.html":  # Its data is compared as it was unpacked.
        ours, theirs = (without_quotes(re.sub('id="data">[^<]*', "", page.decode("latin-1")))
                        for page in (ours, theirs))
    assert ours == theirs and len(ours) > 0
