"""The regions of C++, Rust and TBB, on both engines, against the spans of the same run."""
import pytest

from harness import only
from truth import assert_close, waiting_after


@pytest.fixture(scope="module")
def tbb(engine, workload):
    return engine.hotwait().record(workload("tbb_regions.cpp", flags=["-ltbb"]))


def check_region(recording, region, work, count, slack=2):
    assert (region["count"], region["threads"]) == (count, 2)
    assert_close(region["barrier_wait"], waiting_after(recording, work), work, slack)


def test_std_barriers(engine, workload):
    recording = engine.hotwait().record(workload("std_barriers.cpp"))
    rows = recording.rows("regions")
    for name, work in ("ahead", "advance"), ("behind", "settle"):
        check_region(recording, only(rows, region=f"{name} in worker", kind="barrier"), work, 10)
    assert only(recording.rows("summary"), kind="imbalance", name="ahead in worker")
    assert all(row["idle"] for row in recording.rows("locks") if row["kind"] == "barrier")


def test_rusts_barrier_and_scopes(engine, workload):
    recording = engine.hotwait().record(workload("scopes.rs"))
    rows = recording.rows("regions")
    check_region(recording, only(rows, kind="barrier"), "phases", 8)
    check_region(recording, only(rows, region="scopes::waits"), "waits", 3)
    # Only samples show when a scope that has no wait ends.
    check_region(recording, only(rows, region="scopes::helps"), "helps", 3, slack=4)
    for stack in recording.stacks("scopes::step"):
        assert {"scopes::phases", "scopes::waits", "scopes::helps"} & set(stack)


def test_tbbs_algorithms_are_regions(tbb):
    rows = tbb.rows("regions")
    assert {(row["region"], row["kind"]) for row in rows} \
        == {("refine", "parallel"), ("smooth", "parallel")}
    for name in "refine", "smooth":
        check_region(tbb, only(rows, region=name), name, 10)


def test_tbbs_workers_continue_the_stack_that_started_the_work(tbb, engine):
    assert all("main" in stack and "submit" not in stack for stack in tbb.stacks("share"))
    for name in "refine", "smooth", "farm":
        assert tbb.function(name)["threads"] == 1
        share = only(tbb.rows("functions", "--function", name), function="share")
        assert share["threads"] == 2
        assert_close(share["cpu"], sum(span.cpu for span in tbb.spans if span.name == name), name,
                     slack=2 * engine.slack)
