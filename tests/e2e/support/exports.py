"""Exports a recording of exported.c, and compares what a reader says with a report."""
from collections import Counter

from harness import chains

WEIGHTS = ("wall", "critical", "cpu", "spin", "ready", "wait", "samples")
LOCK, HELPER, HELPER_TASK = "@SUM(1;2)", "+helper", "=cmd|'/c calc'!A1"
# Between them, every kind of filter but --domain.
FILTERS = [
    "", "--function paint --merge-inlines", "--file exported.c --exclude-function mix",
    f"--thread {HELPER} --system-frames", f"--exclude-thread {HELPER} --module libc.so.6",
    "--task frame --instance 2", "--region -screen --instance 3 --no-skid-correction",
    f"--lock {LOCK}", "--working 1 --process exported", "--time 20ms:",
]


def export(recording, form, *options):
    path = recording.hotwait.folder / f"export.{form}"
    recording.hotwait.output("export", recording.path, "--format", form, "-o", path, *options)
    return path


def spelled_out(name):
    return name and name.replace("\a", r"\x07").replace("\xff", r"\xff")


def sums(rows, key, column, scale=1e9):
    found = Counter()
    for row in rows:
        found[spelled_out(row[key])] += (row[column] or 0) * scale
    return found


def with_callees(tree, column, scale=1e9):
    """By name, as the readers count: a wrapper and what it wraps may share one."""
    return sums([row for row, chain in chains(tree)
                 if row["function"] not in [above["function"] for above in chain[1:]]],
                "function", column, scale)


def same(theirs, ours, within):
    """What is absent is 0."""
    assert {name: (theirs.get(name, 0), ours.get(name, 0)) for name in {*theirs, *ours}
            if abs(theirs.get(name, 0) - ours.get(name, 0)) > within} == {}
