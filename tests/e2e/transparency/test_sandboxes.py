"""A program that restricts itself is never killed for something that hotwait does."""
import pytest

from harness import only
from markup import check_warned, tree_of
from unharmed import record_unharmed

pytestmark = pytest.mark.parallel


@pytest.fixture
def hotwait(engine):
    return engine.hotwait()


@pytest.fixture
def program(workload, header):
    return workload("sandboxes.c", flags=header)


def check_tasks_and_holder(recording):
    assert tree_of(recording) == {"step": 100010}
    assert "hold_ledger" in recording.text("locks")
    assert only(recording.rows("locks"), lock="ledger")


def test_under_an_allow_list_tasks_and_locks_are_still_seen(hotwait, program):
    recording = record_unharmed(hotwait, program, "allows_only_its_own")
    check_warned(recording, "timer was off", "seccomp filter")
    check_tasks_and_holder(recording)


@pytest.mark.parametrize("case", ["restricts_running_threads", "gives_a_bad_filter"])
def test_a_filter_for_all_threads_and_one_that_fails(hotwait, program, case):
    record_unharmed(hotwait, program, case)


@pytest.mark.parametrize("case", ["starts_a_program", "restricts_a_vfork_child",
                                  "restricts_a_bare_clone"])
def test_a_program_that_starts_under_the_filter_runs_without_the_runtime(hotwait, program, case):
    recording = record_unharmed(hotwait, program, case)
    assert recording.stdout == "done\n"
    check_warned(recording, "went unseen", "its parent's seccomp filter")


def test_a_vfork_childs_filter_is_not_taken_for_its_parents(hotwait, program):
    check_tasks_and_holder(record_unharmed(hotwait, program, "goes_on_after_a_vfork_child"))


def test_a_filter_that_a_static_parent_left(hotwait, workload, header, program):
    parent = workload("sandboxes.c", flags=[*header, "-static"], name="sandboxes_static")
    assert record_unharmed(hotwait, parent, "starts_a_program", program).stdout == "done\n"


def test_a_filter_that_refuses_hotwait_nothing_changes_nothing(hotwait, program):
    recording = record_unharmed(hotwait, program, "denies_what_no_one_needs")
    assert not [warning for warning in recording.run["warnings"]
                if "seccomp" in warning and "No perf events" not in warning]
    check_tasks_and_holder(recording)


@pytest.mark.parametrize("case", ["strict_mode", "forbids_the_clock"])
@pytest.mark.parametrize("name", ["perf", "timer"])
def test_a_program_with_no_clock(new_hotwait, program, name, case):
    # Strict mode cannot be entered under the filter that denies perf events.
    recording = record_unharmed(new_hotwait(), program, case, options=["--engine", name])
    assert tree_of(recording) == {"step": 10}
    check_warned(recording, "went unseen", "clock")
