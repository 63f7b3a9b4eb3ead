"""What the tests of the lines and asm views share."""
import pytest

from harness import only, total

COLUMNS = ("wall", "wall_self", "cpu", "cpu_self", "wait", "samples")
ROUNDING = 1e-6  # Of each time in JSON.


def case(rows, name):
    """The one row whose source has the comment `case: NAME`."""
    found = [row for row in rows
             if name in (row["source"] or "").partition("case: ")[2].replace(".", " ").split()[:1]]
    assert len(found) == 1, f"{len(found)} rows are case {name}"
    return found[0]


def hottest(rows):
    return max(rows, key=lambda row: row["cpu_self"])


def warnings(recording, *options, view="lines"):
    return " ".join(recording.json(view, *options)["run"]["warnings"])


def spent(recording, name):
    """The real and the CPU time of the spans of that name."""
    spans = [span for span in recording.spans if span.name == name]
    assert spans, name
    return sum(span.end - span.begin for span in spans), sum(span.cpu for span in spans)


def check_lines(recording, function, *options):
    """Asserts what holds for any function's lines, and returns them."""
    rows = recording.rows("lines", "--function", function, *options)
    whole = only(recording.rows("functions", *options), function=function)
    for column in COLUMNS:
        assert total(rows, column) == pytest.approx(whole[column], abs=ROUNDING * len(rows)), \
            f"{column} of {function}"
    for row in rows:
        callees = row["callees"] or []
        for column in "wall", "cpu":
            assert row[f"{column}_self"] + total(callees, column) == pytest.approx(
                row[column], abs=ROUNDING * (2 + len(callees))), row
        assert row["why"].endswith(".") and row["note"], row
        assert (row["margin"] is not None) == (row["status"] == "hit"), row
        assert (row["at_most"] is not None) == (row["status"] == "unsampled"), row
        if row["status"] != "hit":
            assert row["cpu_self"] == 0 and (row["status"] == "call" or row["wall"] == 0), row
    return rows
