"""Contention is told from rest by what the threads do, whatever they sleep on."""
import pytest

from harness import only, output_of
from truth import check_time, spent

LOCKS = [  # The case, the row, the waiter and the holder.
    ("abseil", "abseil_lock in update_abseil", "update_abseil", "update_abseil"),
    ("tbb", "tbb_lock in update_tbb", "update_tbb", "update_tbb"),
    ("semaphore", "turnstile", "update_semaphore", "update_semaphore"),
    ("guard", "guard variable for need_static::table", "need_static", "build_table"),
    ("once", "need_once::built", "need_once", "build_table"),
]


@pytest.fixture(scope="module")
def libraries(workload):
    abseil = output_of("pkg-config", "--libs", "absl_synchronization").split()
    return workload("library_locks.cpp", flags=[*abseil, "-ltbb"])


def longest(recording, idle):
    rows = [row for row in recording.rows("locks") if row["idle"] == idle and row["kind"] != "join"]
    return max(rows, key=lambda row: row["waited"], default={"waited": 0})


@pytest.mark.parametrize("case, lock, waiter, holder", LOCKS)
def test_a_librarys_lock_is_contention(libraries, engine, case, lock, waiter, holder):
    recording = engine.hotwait().record(libraries, case)
    row = longest(recording, idle=False)
    assert (row["lock"], row["top_waiter"], row["top_holder"]) == (lock, waiter, holder)
    check_time(row["waited"], spent(recording, "waited"), slack=2)
    assert holder in only(recording.rows("summary"), kind="lock", name=lock)["text"]


def test_a_lock_whose_names_say_nothing_is_known_by_its_turns(workload, engine):
    recording = engine.hotwait().record(workload("turns.c"), "one_at_a_time")
    row = only(recording.rows("locks"), lock="changed")
    assert (row["idle"], row["kind"], row["top_holder"]) == (False, "condition", "use_token")
    check_time(row["waited"], spent(recording, "waited"), slack=2)


@pytest.mark.parametrize("case", ["abseil_pool", "tbb_pool"])
def test_a_librarys_pool_at_rest_is_not(libraries, engine, case):
    recording = engine.hotwait().record(libraries, case)
    assert longest(recording, idle=False)["waited"] < 0.02 < longest(recording, idle=True)["waited"]


@pytest.mark.parametrize("case", ["pool", "meeting"])
def test_nor_is_other_waiting_on_a_condition(workload, engine, case):
    recording = engine.hotwait().record(workload("turns.c"), case)
    assert only(recording.rows("locks"), lock="changed")["idle"]


def test_mallocs_lock_is_called_that(workload, engine):
    recording = engine.hotwait().record(workload("turns.c"), "allocator")
    row = only(recording.rows("locks", "--stacks"), lock="malloc's lock")
    assert (row["idle"], row["named_by"], row["top_waiter"]) == (False, "runtime", "drop_block")
    assert [frame.split()[0] for frame in row["waiter_stack"][:2]] == ["free", "drop_block"]
