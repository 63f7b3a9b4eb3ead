"""Predictions for programs whose work is measured out by their own CPU clocks, so that the outcome
of a change can be worked out. `make bench` makes the changes, and times them."""
import json
import os
import re

import pytest

from harness import error_line, only
from summaries import screen

COLUMNS = ["change", "kind", "name", "predicted", "low", "high", "saves"]


@pytest.fixture(scope="module")
def program(workload):
    return workload("changeable.c", flags=["-fopenmp", "-DBY_CLOCK"])


def shares(recording, *options):
    """The range, as parts of the recorded length."""
    row, = recording.rows("what-if", *options)
    return row["low"] / recording.run["elapsed"], row["high"] / recording.run["elapsed"]


@pytest.mark.parametrize("shape, knobs, change, truth, if_unseen", [
    # The semaphore never blocked. 700 ms of the left branch, then 300 of finishing, of 1,200.
    ("branches", "NEEDS=1 NO_SLEEP=1", "right=4", 1000 / 1200, 700 / 1200),
    # The pipes never filled. They would, so each half takes as long as its slowest stage.
    ("pipes", "PHASES=1", "transform=8", 0.73, 0.5),
    # One chunk of 72 ms cannot be split. With 10 ms between the loops, they had taken 95.
    ("openmp", "DYNAMIC=1 LUMP=1", "sparse=4", 82 / 95, 59 / 95),
], ids=["semaphore", "pipes", "chunks"])
def test_what_never_had_to_wait_limits_a_gain(engine, program, shape, knobs, change, truth,
                                              if_unseen):
    knobs = dict(knob.split("=") for knob in knobs.split())
    recording = engine.hotwait().record(program, shape, env={"SCALE": "0.5", "PIN": "1", **knobs})
    low, high = shares(recording, "--faster", change)
    assert if_unseen < low < truth < high


def test_holds_too_frequent_to_send_each_still_bound_a_run(engine, workload):
    counted = workload("changeable.c", flags=["-fopenmp"], name="changeable-counted")
    recording = engine.hotwait().record(
        counted, "hotlock", env={"SCALE": "0.5", "PIN": "1", "COOL": "1", "GRAIN": "4"})
    # The lock is held for 15% of each thread's work, so two threads need 30% of that time.
    low, high = shares(recording, "--faster", "prepare=1000", "--cores", "64")
    assert low < 0.3 < high
    assert shares(recording, "--faster", "prepare=1000", "--without-lock", "table_lock*")[1] < high


def test_taking_turns_on_one_core_gains_nothing_from_two(engine, workload):
    # Each write wakes the other process, which takes the core before the writer can block.
    program = workload("more_changeable.c", flags=["-fopenmp", "-DBY_CLOCK"])
    recording = engine.hotwait().record("taskset", "-c", min(os.sched_getaffinity(0)), program,
                                        "requests", env={"SCALE": "0.5"})
    assert shares(recording, "--cores", "2")[1] > 0.95


@pytest.fixture(scope="module")
def forkjoin(record, program):
    """75 ms alone, a sleep of 75, and then 350 ms of `heavy` beside 225 of `light`."""
    return record(program, "forkjoin", env={"SCALE": "0.5", "PIN": "1"})


def test_the_likely_changes_are_ranked(forkjoin):
    rows = forkjoin.rows("what-if")
    assert list(rows[0]) == COLUMNS
    assert {(row["kind"], row["name"]) for row in rows} >= {
        ("function", "heavy"), ("function", "light"), ("function", "setup"), ("wait", "fetch"),
        ("region", "round_end")}
    assert rows[0]["name"] == "heavy" and only(rows, kind="cores")
    for row in rows:
        assert forkjoin.rows("what-if", *row["change"].split()) == [row]
    for name, ms in ("heavy", 375), ("light", 500), ("fetch", 425), ("round_end", 437):
        row = only(rows, name=name)
        assert row["low"] < ms / 500 * forkjoin.run["elapsed"] < row["high"]


def test_changes_combine_and_curves_fall(forkjoin):
    options = "--faster", "heavy=2", "--faster", "light=2", "--without-wait", "fetch"
    row, = forkjoin.rows("what-if", *options)
    assert (row["change"], row["kind"]) == (" ".join(options), "combined")
    assert row["low"] < forkjoin.run["elapsed"] / 2 < row["high"]
    by_cores = forkjoin.rows("what-if", "--curve")
    assert (by_cores[0]["name"], by_cores[-1]["name"]) == ("1", "64")
    assert by_cores[0]["low"] > by_cores[-1]["high"]
    by_speed = forkjoin.rows("what-if", "--curve", "--faster", "heavy")
    assert by_speed[0]["low"] > by_speed[-1]["low"] > forkjoin.run["elapsed"] / 2
    assert by_speed == forkjoin.rows("what-if", "--curve", "--function", "heavy")


def test_findings_state_the_same_predictions_and_what_they_assume(forkjoin):
    findings = forkjoin.rows("summary")
    light = only(findings, name="light")
    assert "heavy" in findings[0]["text"] and findings.index(light) > 1
    wait = only(findings, kind="wait")
    low, high = map(float, re.search(r"([\d.]+) s to ([\d.]+) s", wait["text"]).groups())
    row, = forkjoin.rows("what-if", "--without-wait", "fetch")
    assert (low, high) == pytest.approx((row["low"], row["high"]), abs=0.0051)
    assert "assume the same threads" in screen(forkjoin)
    assert "assume the same threads" in forkjoin.text("what-if")
    report = json.loads(forkjoin.text("what-if", "--format", "json"))
    assert "an idle machine" in report["assumptions"]


@pytest.mark.parametrize("words, status, cause", [
    ("what-if --faster heavy", 2, "such as parse=2"),
    ("what-if --faster heavy=0", 2, "from 0.01"),
    ("what-if --faster heavy=nan", 2, "from 0.01"),
    ("what-if --cores 1.5", 2, "whole number"),
    ("what-if --curve --cores 4", 2, "leave out --cores"),
    ("what-if --curve --faster heavy --faster light", 2, "one function"),
    ("what-if --group-by thread", 2, "does not apply to what-if"),
    ("functions --cores 4", 2, "only to `hotwait report what-if`"),
    ("what-if --faster hevy=2", 1, "did you mean heavy"),
    ("what-if --faster changeable.c:9999=2", 1, "no time in this result is at"),
    ("what-if --without-wait pthread_barrier_wait", 1, "waits"),
    ("what-if --without-lock round_end", 1, "not for a holder"),
    ("what-if --balanced nothing", 1, "no region"),
])
def test_a_change_that_makes_no_sense_is_one_error(forkjoin, words, status, cause):
    done = forkjoin.hotwait.run("report", *words.split(), "-r", forkjoin.path)
    assert cause in error_line(done, status)
