"""Versions of CPython, and the checks that each must pass. CI runs two; `make test-clients` all."""
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

import python_layouts
from conda_forge import python_from_conda
from harness import BUILD, chains, made_once, only, total
from truth import assert_close
from unharmed import record_unharmed

DEBIANS = "3.11"
UNUSED = shutil.ignore_patterns("*.a", "test", "share", "pkgs", "conda-meta", "site-packages",
                                "tcl*", "tk*", "libicu*", "idlelib", "ensurepip")


def python_of(stage, version):
    """Debian's own, or conda-forge's, copied to where any user can read it."""
    if version == DEBIANS:
        return Path("/usr/bin/python3")

    def copy(folder):
        python = python_from_conda(BUILD, version) \
            or pytest.skip("other versions of Python are needed: install micromamba")
        shutil.copytree(python.parents[1], folder, symlinks=True, ignore=UNUSED)

    return made_once(stage / f"python-{version}", copy) / "bin/python3"


def check_layout(python, version):
    entry = python_layouts.layout_from(python_layouts.headers_of(python), version)
    assert entry in python_layouts.TABLE.read_text()


def python_callers(recording, name):
    """Each path to the function, as its Python functions from the nearest outwards."""
    return [[link["function"] for link in chain[1:] if link["language"] == "python"]
            for row, chain in chains(recording.rows("tree")) if row["function"] == name]


PHASES = (("fast_a", "fast_b"), ("medium_a", "medium_b"), ("slow_a", "slow_b"), ("two_lines",),
          ("prepare", "squeeze", "called_back"), ("fighter_a", "fighter_b"))


def shares_in_mixed(recording):
    """For each span's name: its phase's CPU time, and its own by the spans and by the report."""
    truth = defaultdict(float)
    for span in recording.spans:
        truth[span.name] += span.cpu
    lines = recording.rows("lines", "--function", "two_lines")
    for phase in PHASES:
        names = [name for name in truth if name.partition(":")[0] in phase]
        for name in names:
            function, _, line = name.partition(":")
            row = only(lines, line=int(line)) if line else recording.function(function)
            assert (row["language"], row["module"]) == ("python", "mixed.py")
            yield name, sum(truth[other] for other in names), truth[name], row["cpu"]


def check_mixed(recording, has_gil):
    for name, phase, want, got in shares_in_mixed(recording):
        assert abs(got - want) <= 0.05 * recording.run["cpu_total"], name
        # A phase has about 500 ticks, so chance alone moves a share of it by 2.2 points.
        assert abs(got - want) <= 0.09 * phase, f"{name}: {got} s of CPU, not {want}"
    for name in "nap", "hold_lock", "wait_for_lock":
        assert_close(recording.function(name)["wait"],
                     sum(span.end - span.begin for span in recording.spans if span.name == name),
                     name)
    assert {callers[0] for callers in python_callers(recording, "deflate") if callers} \
        == {"squeeze"}
    assert {callers[0] for callers in python_callers(recording, "called_back")} == {"through_c"}
    assert recording.function("[interpreter]")["cpu_self"] < 0.02 * recording.run["cpu_total"]
    gils = [row for row in recording.rows("locks") if row["lock"] == "GIL"]
    if not has_gil:
        assert total(gils, "waited") < 0.05
        return
    waited = sum(span.end - span.begin - span.cpu for span in recording.spans
                 if span.name.startswith("fighter"))
    gil, = gils
    assert gil["waited"] == pytest.approx(waited, rel=0.1)
    assert not gil["idle"] and gil["critical"] > 0.8 * waited
    assert {gil["top_waiter"], gil["top_holder"]} <= {"fighter_a", "fighter_b"}
    assert gil["file"] is None
    freed, = recording.rows("what-if", "--without-lock", "GIL")
    assert freed["saves"] == pytest.approx(waited / 2, rel=0.25)


def check_waits(recording):
    locks = recording.rows("locks")
    for waiter, expression, kind, ender in (
            ("for_lock", "plain", "mutex", "hold"), ("for_rlock", "reentrant", "mutex", "hold"),
            ("for_queue", "jobs", "condition", "fill_later"),
            ("for_simple_queue", "simple", "condition", "fill_later"),
            ("for_future", "future", "condition", None),
            ("for_thread", "worker", "join", "dawdle")):
        row, = [row for row in locks if row["lock"].startswith(f"{expression} in {waiter} (")]
        assert "(python_waits.py:" in row["lock"]
        assert (row["kind"], row["idle"], row["top_waiter"]) == (kind, kind != "mutex", waiter)
        assert ender is None or row["top_holder"] == ender
    assert {"holder ü", "joined", "forever", "pool_0"} \
        <= {row["thread"] for row in recording.rows("threads")}
    # No call of that thread returns, so only the recorder's look from outside can place it.
    assert recording.function("never_returns")["wait"] > 0.5
    assert recording.function("Shelf.doze")["via"] in ("clock_nanosleep", "select")


def check_shapes(hotwait, python, sources):
    recording = record_unharmed(hotwait, python, sources / "python_shapes.py")
    paths = python_callers(recording, "burn")
    assert {"in_coroutine", "in_generator", "in_fork", "in_pool", "größe", "descend"} \
        <= {callers[0] for callers in paths}
    fresh = [callers[:2] for callers in paths if callers[0].startswith("step_")]
    assert len(fresh) >= 8
    assert all(outer == inner.replace("step", "fresh") for inner, outer in fresh)
    # An event loop is no helper of the line that starts it, so its waits are its own.
    assert any(row["function"].endswith("select") and row["wait"] > 0.01
               for row in recording.rows("waits"))
    assert any(row["exit_status"] == 3 for row in recording.rows("processes"))
