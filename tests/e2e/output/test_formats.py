"""Text, CSV and JSON say the same, and text suits where it is written."""
import re

import pytest

from harness import VIEWS, output_of

ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def cell_matches(cell, value):
    if value is None:
        return cell == ""
    if isinstance(value, bool):
        return cell == str(value).lower()
    if isinstance(value, str):
        return cell == value
    return float(cell) == pytest.approx(value, abs=1e-6)


def check_csv_matches_json(recording, view, *options):
    header, *lines = recording.csv(view, *options)
    rows = recording.rows(view, *options)
    assert header == list(rows[0])
    for line, row in zip(lines, rows, strict=True):
        assert [(cell, value) for cell, value in zip(line, row.values(), strict=True)
                if not cell_matches(cell, value)] == []


@pytest.mark.parametrize("view", VIEWS)
def test_csv_matches_json(forkjoin, view):
    check_csv_matches_json(forkjoin, view)


@pytest.mark.parallel
def test_awkward_names_survive_quoting(hotwait, workload):
    name, label = 'a "b", \\é', 'two\nlines, "quoted"\t\\'
    output_of("cp", workload("stage.c"), hotwait.folder / name)
    recording = hotwait.record(f"./{name}", "pack", 0.1, options=["--label", label])
    assert recording.run["label"] == label
    assert recording.function("pack")["module"] == name
    check_csv_matches_json(recording, "functions")


@pytest.mark.parametrize("name", ["setup", "wait_for_input", "even", "lopsided"])
def test_text_matches_json_to_the_digits_shown(forkjoin, name):
    text = forkjoin.text("functions", "--columns", "function,wall_self")
    line, = [line for line in text.splitlines() if name in line.split()]
    number, decimals, unit = re.search(r"(\d+(?:\.(\d+))?) ?(ms)?", line).groups("")
    shown = forkjoin.function(name)["wall_self"] * (1000 if unit else 1)
    assert float(number) == pytest.approx(shown, abs=0.51 * 10 ** -len(decimals))


def test_text_says_how_many_rows_it_left_out(forkjoin):
    names = [row["function"] for row in forkjoin.functions]
    text = forkjoin.text("functions", "--limit", 2)
    assert [name in text.split() for name in names[:3]] == [True, True, False]
    assert f"{len(names) - 2} more" in text
    everything = forkjoin.text("functions", "--all", "--full-names")
    assert [name for name in names if name not in everything] == []


def test_a_limited_tree_keeps_its_heaviest_rows(forkjoin):
    walls = sorted((row["wall"] for row in forkjoin.rows("tree")), reverse=True)
    text = forkjoin.text("tree", "--limit", 9, "--columns", "wall,function")
    shown = [float(line.split()[0]) for line in text.splitlines()[2:11]]
    assert sorted(shown, reverse=True) == pytest.approx(walls[:9], abs=0.001)


@pytest.mark.parametrize("form", ["text", "csv", "json"])
def test_output_to_a_file(forkjoin, form):
    args = ["report", "threads", "-r", forkjoin.path, "--format", form]
    assert forkjoin.hotwait.output(*args, "-o", f"threads.{form}") == ""
    written = (forkjoin.hotwait.folder / f"threads.{form}").read_bytes().decode()
    assert written == forkjoin.hotwait.output(*args)


@pytest.mark.parametrize("view", VIEWS)
def test_text_fits_the_terminal(forkjoin, view):
    shown = forkjoin.hotwait.on_terminal("report", view, "-r", forkjoin.path, columns=80)
    assert shown.strip()
    # A command stays on one line, so that it can be copied.
    assert [line for line in ESCAPE.sub("", shown).splitlines()
            if len(line) > 80 and not line.lstrip().startswith("hotwait report ")] == []


def test_colour_only_on_a_terminal_that_wants_it(forkjoin):
    hotwait, args = forkjoin.hotwait, ["report", "-r", forkjoin.path]
    assert COLOUR.search(hotwait.on_terminal(*args))
    assert not COLOUR.search(hotwait.on_terminal(*args, env={"NO_COLOR": "1"}))
    assert "\x1b" not in hotwait.on_terminal(*args, "--format", "json")
    assert "\x1b" not in hotwait.output(*args)


@pytest.mark.parametrize("view", VIEWS)
def test_text_is_ascii_without_utf8(forkjoin, view):
    text = forkjoin.hotwait.output("report", view, "-r", forkjoin.path, env={"LANG": "C"})
    assert text.strip() and text.isascii()


@pytest.mark.parallel
def test_progress_only_on_a_terminal(hotwait):
    # It is a line redrawn in place, for hotwait's own waits. While the program runs, the
    # terminal is the program's.
    lingering = ["record", "sh", "-c", "sleep 1.6 &"]
    assert "\rhotwait: waiting" in hotwait.on_terminal(*lingering, stream="stderr")
    assert "\r" not in hotwait.on_terminal("record", "sleep", 1.2, stream="stderr")
    piped = hotwait.run(*lingering).stderr
    assert "took" in piped and "\r" not in piped and "\x1b" not in piped
