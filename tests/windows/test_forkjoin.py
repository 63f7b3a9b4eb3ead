"""The time model on a fork-join program, against the spans of the same run."""
import pytest

from harness import only
from truth import Truth

FUNCTIONS = ("setup", "wait_for_input", "even", "skewed_a", "skewed_b", "lopsided")


@pytest.fixture(scope="module")
def forkjoin(new_hotwait, workload):
    """With every CPU busy, Wine lets the recorder look only every 12 ms or so. The briefest phase
    is stretched from 10 ms to 30, so that it has as many samples as it would at 250 Hz."""
    return new_hotwait().record(workload("forkjoin.c"), 3)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_times_match_the_spans(forkjoin, name):
    # Twice the bound on Linux, which is 10% and 20 ms.
    truth = Truth(forkjoin.spans, sleeps=["wait_for_input"], slack=2,
                  waits=["main", "join", "after_balanced", "after_lopsided"])
    truth.check(forkjoin.function(name), name, ["wall_self", "thread_mean", "thread_dev"])


@pytest.mark.parametrize("name", ["ticker", "idler"])
def test_background_threads_take_no_blame(forkjoin, name):
    row = only(forkjoin.rows("waits"), function=name)
    assert row["wall"] < 0.001 * forkjoin.run["elapsed"]
    assert forkjoin.function(name)["wait"] > 0.8 * forkjoin.run["elapsed"]


def test_threads_have_their_descriptions(forkjoin):
    assert {row["thread"] for row in forkjoin.rows("threads")} == \
        {"forkjoin.exe", "ticker", "idler", "worker-0", "worker-1"}


def test_times_add_up(forkjoin):
    forkjoin.check_wall_adds_up()
    forkjoin.check_cpu_adds_up()
