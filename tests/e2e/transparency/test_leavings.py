"""The runtime follows a program that leaves a function, or ends, in an unusual way."""
import pytest

from harness import only
from markup import tree_of, warnings_with

pytestmark = pytest.mark.parallel


@pytest.fixture
def program(workload, header):
    return workload("leavings.c", flags=header)


def test_a_jump_out_of_a_half_written_event_loses_no_other(hotwait, program):
    recording = hotwait.record(program, "jumps_out_of_events")
    assert tree_of(recording) == {"whole": 300}
    assert not warnings_with(recording, "lost")


def test_a_jump_within_a_handler_leaves_the_interrupted_event_whole(hotwait, program):
    assert tree_of(hotwait.record(program, "jumps_within_a_handler")) == {"whole": 3}


@pytest.mark.parametrize("case", ["by_capital_exit", "by_quick_exit", "by_system_call"])
def test_the_end_is_announced_however_it_comes(hotwait, program, case):
    recording = hotwait.record(program, case, options=["--engine", "timer"])
    assert [row["thread"] for row in recording.rows("threads")] == ["last-name"]


def test_each_wait_for_a_futex_that_inherits_priority_is_seen(hotwait, program):
    recording = hotwait.record(program, "hold_turnstile")
    assert only(recording.rows("locks"), lock="turnstile")["wait_count"] == 50
