"""Reads what a program's annotations became."""
from harness import ROOT, chains, only, total
from truth import assert_close

# What workloads/annotations/tasks.c does.
TREE = {"frame": 10, "frame/decode": 10, "frame/decode/idct": 20, "frame/render": 10,
        "frame/render/tile": 20, "request_a": 1, "request_a/parse": 1, "request_b": 1}


def tree_of(recording, *options):
    """The count of each task's path, from a tree that is first checked to be well formed."""
    rows = recording.rows("tasks", *options)
    seen = {None}
    for row in rows:
        assert row["parent"] in seen and row["id"] not in seen, row
        seen.add(row["id"])
    for row, chain in chains(rows):
        assert row["depth"] == len(chain) - 1
        assert row["path"] == "/".join(link["task"] for link in reversed(chain))
        if row["total"] is not None:
            assert 0 <= row["self"] <= row["total"]
            assert 0 <= row["min"] <= row["p50"] <= row["p99"] <= row["max"] <= row["total"]
    tree = {row["path"]: row["count"] for row in rows}
    assert len(tree) == len(rows)
    return tree


def instances_of(recording, path):
    return [row for row in recording.rows("tasks", "--group-by", "instance")
            if row["path"] == path]


def spans_of(recording, name):
    spans = sorted((span for span in recording.spans if span.name == name),
                   key=lambda span: span.begin)
    assert spans, f"the workload printed no span named {name}"
    return spans


def time_in(recording, name):
    return sum(span.end - span.begin for span in spans_of(recording, name))


def assert_exact(got, want):
    """For a duration that is measured, and not sampled."""
    assert abs(got - want) <= 0.02 * want + 0.001, f"got {got:.5f} s, want {want:.5f} s"


def names_in(rows):
    return {row["function"] for row in rows}


def check_recorded(recording, *names):
    """The profile has all the CPU time of these functions, and no other function with a span."""
    assert names_in(recording.functions) & {span.name for span in recording.spans} == set(names)
    for name in names:
        assert_close(total([only(recording.functions, function=name)], "cpu"),
                     sum(span.cpu for span in spans_of(recording, name)), name)
    recording.check_wall_adds_up()


def warnings_with(recording, *words):
    return [text for text in recording.run["warnings"] if all(word in text for word in words)]


def check_warned(recording, *words):
    assert len(warnings_with(recording, *words)) == 1, (words, recording.run["warnings"])


def site_of(file, tag):
    """The line of a workload that has this comment, as a report names it."""
    lines = next(path for path in (ROOT / "tests/workloads").rglob(file)
                 if path.parent.name != "windows").read_text().splitlines()
    number, = [number for number, line in enumerate(lines, 1) if f"/* {tag} */" in line]
    return f"{file}:{number}"
