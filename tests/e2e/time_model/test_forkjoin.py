"""The time model on a fork-join program, against the spans of the same run."""
import re

import pytest

from harness import only, total
from truth import assert_close

FUNCTIONS = ("setup", "wait_for_input", "even", "skewed_a", "skewed_b", "lopsided")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_times_match_the_spans(forkjoin, forkjoin_truth, name):
    forkjoin_truth.check(forkjoin.function(name), name)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_threads_and_their_extremes(forkjoin, forkjoin_truth, name):
    row = forkjoin.function(name)
    assert row["threads"] == forkjoin_truth.of(name)["threads"]
    forkjoin_truth.check(row, name, ["thread_min", "thread_max", "wall"])


@pytest.mark.parametrize("column, options", [("wall_self", []), ("cpu", ["--sort", "cpu"])])
def test_ranking(forkjoin, forkjoin_truth, column, options):
    ranked = [row["function"] for row in forkjoin.rows("functions", *options)]
    orders = forkjoin_truth.clear_orders(FUNCTIONS, column)
    assert orders
    assert [(a, b) for a, b in orders if ranked.index(a) > ranked.index(b)] == []


def test_the_top_rows_are_the_programs_own(forkjoin):
    assert {row["function"] for row in forkjoin.functions[:3]} <= set(FUNCTIONS)


@pytest.mark.parametrize("name", ["ticker", "idler"])
def test_background_threads_take_no_blame(forkjoin, forkjoin_truth, name):
    row = forkjoin.function(name)
    # The spans say how busy the machine was; on a quiet one the allowance is nothing.
    robbed, worked = (sum(forkjoin_truth.of(function)[column] for function in FUNCTIONS)
                      for column in ("ready", "cpu"))
    queued = float(re.search(rf"{name} queued (\S+)", forkjoin.stdout)[1])
    assert row["wall"] < 0.01 * forkjoin.run["elapsed"] + (queued if robbed > 0.05 * worked else 0)
    assert only(forkjoin.rows("waits"), function=name)["wall"] < 0.001 * forkjoin.run["elapsed"]
    assert row["wait"] > 0.8 * forkjoin.run["elapsed"]


def test_wall_sums_to_the_elapsed_time(forkjoin):
    forkjoin.check_wall_adds_up()


def test_the_runs_totals_match_the_spans(forkjoin, forkjoin_truth):
    assert_close(forkjoin.run["elapsed"], forkjoin_truth.of("main")["elapsed"])
    assert_close(forkjoin.run["cpu_total"],
                 sum(forkjoin_truth.of(name)["cpu"] for name in FUNCTIONS))
    forkjoin.check_cpu_adds_up()
    forkjoin.check_nothing_is_missing()


def test_a_function_says_where_it_is(forkjoin, sources):
    source = sources / "forkjoin.c"
    row = forkjoin.function("setup")
    assert (row["module"], row["file"], row["inlined"]) == ("forkjoin", str(source), False)
    assert "void setup(void)" in source.read_text().splitlines()[row["line"] - 1]


def test_blocked_time_is_the_callers_own(forkjoin):
    assert forkjoin.function("wait_for_input")["via"] == "poll"
    assert forkjoin.function("setup")["via"] is None


def test_system_frames_leave_blocked_time_on_the_library(forkjoin, forkjoin_truth):
    rows = forkjoin.rows("functions", "--system-frames")
    slept = forkjoin_truth.of("wait_for_input")["wall"]
    caller = only(rows, function="wait_for_input")
    assert_close(caller["wall"], slept)
    assert_close(caller["wall_self"], 0)
    polls = [row for row in rows if "poll" in row["function"] and row["module"] == "libc.so.6"]
    assert_close(total(polls, "wall_self"), slept)
