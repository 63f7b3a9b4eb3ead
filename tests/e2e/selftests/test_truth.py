"""The tests' own time model, on timelines small enough to work out on paper."""
import pytest

from truth import Span, Truth


def busy(name, tid, begin, end):
    return Span(name, tid, begin, end, cpu=end - begin)


def test_working_threads_share_each_instant():
    truth = Truth([busy("g", 1, 0, 2), busy("f", 1, 2, 3), busy("f", 2, 2, 5)])
    assert truth.of("g")["wall_self"] == 2
    assert truth.of("f") == {
        "wall": 3, "wall_self": 3, "elapsed": 3, "threads": 2, "thread_mean": 2, "thread_min": 1,
        "thread_max": 3, "thread_dev": 1, "cpu": 4, "wait": 0, "ready": 0}
    assert truth.time_with_working == {1: 4, 2: 1}
    assert truth.thread_wall == {1: 2.5, 2: 2.5}


def test_a_sleep_gets_wall_only_while_nothing_works():
    spans = [Span("nap", 1, 0, 3, 0), Span("idle", 2, 0, 3, 0), busy("f", 3, 0, 1)]
    truth = Truth(spans, sleeps=["nap"], waits=["idle"])
    assert truth.wall_self == {"f": 1, "nap": 2}
    assert truth.of("nap")["wait"] == truth.of("idle")["wait"] == 3


def test_a_preempted_thread_is_ready_and_keeps_its_share():
    got = Truth([Span("f", 1, 0, 4, cpu=1), Span("g", 2, 0, 4, cpu=3)]).of("f")
    assert (got["wall_self"], got["cpu"], got["ready"], got["wait"]) == (2, 1, 3, 0)


def test_recursion_counts_once_and_callees_are_not_self_time():
    got = Truth([busy("leaf", 1, 2, 3), busy("f", 1, 0, 3), busy("f", 1, 0, 4)]).of("f")
    assert (got["wall"], got["wall_self"], got["elapsed"], got["cpu"]) == (4, 3, 4, 4)


def test_threads_of_one_lane_count_as_one():
    spans = [busy("f", 1, 0, 1), busy("f", 2, 0, 1), busy("f", 3, 1, 2), busy("f", 4, 1, 4)]
    got = Truth(spans, lane_of=lambda tid: tid % 2).of("f")
    assert (got["threads"], got["thread_mean"], got["thread_dev"]) == (2, 3, 1)


def test_check_allows_five_percent_and_ten_milliseconds():
    truth = Truth([busy("f", 1, 0, 1)])
    truth.check({"cpu": 1.059}, "f", ["cpu"])
    for wrong in (1.061, 0.939, None):
        with pytest.raises(AssertionError, match="cpu is"):
            truth.check({"cpu": wrong}, "f", ["cpu"])


def test_a_close_race_has_no_order():
    truth = Truth([busy("a", 1, 0, 1), busy("b", 1, 1, 2.1), busy("c", 1, 3, 5)])
    assert truth.clear_orders("abc", "cpu") == [("c", "a"), ("c", "b")]
