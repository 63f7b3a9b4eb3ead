"""Locks: their names, their waits against the spans of the same run, and who is blamed."""
import re

import pytest

from harness import only, total
from truth import check_time, spent

CONTENDED = [  # The span, the row, where its name is from, the waiter and the holder.
    ("db_lock", "db_lock", "variable", "query_db", "compact_db"),
    ("cache.shards[3].lock", "cache.shards[3].lock", "variable", "read_shard", "evict_shard"),
    ("config_lock", "config_lock", "variable", "read_config", "reload_config"),
    ("queue_create", "queue->guard in queue_create", "creation", "pop_job", "push_job"),
]
KINDS = {
    "timed": "mutex", "clocked": "mutex", "given_up": "mutex", "inheriting": "mutex",
    "robust": "mutex", "read_first": "rwlock", "clocked_rw": "rwlock", "spin": "spinlock",
    "wanted": "condition", "meeting": "barrier", "tokens": "semaphore", "named": "semaphore",
    "c11_lock": "mutex", "c11_ready": "condition", "word": "futex",
}
IDLE = {"wanted", "meeting", "tokens", "c11_ready", "word"}


@pytest.fixture(scope="module")
def locks(engine, workload):
    return engine.hotwait().record(workload("locks.c"))


@pytest.fixture(scope="module")
def case(record, workload):
    return lambda name, **how: record(workload("lock_cases.c"), name, **how)


@pytest.mark.parametrize("span, lock, named_by, waiter, holder", CONTENDED)
def test_each_lock_has_its_name_its_time_and_its_holder(
        locks, engine, span, lock, named_by, waiter, holder):
    row = only(locks.rows("locks"), lock=lock)
    assert (row["named_by"], row["idle"]) == (named_by, False)
    check_time(row["waited"], spent(locks, span), engine.slack)
    # A waiter that lacked a CPU may come too late for a round.
    assert 15 <= row["wait_count"] <= 20
    by_holder = locks.rows("locks", "--group-by", "holder", "--lock", lock)
    assert total(by_holder, "waited") == pytest.approx(row["waited"])
    assert only(by_holder, holder=holder)["waited"] >= 0.9 * row["waited"]
    assert only(locks.rows("locks", "--group-by", "function"), lock=lock)["function"] == waiter


def test_taking_a_free_mutex_is_the_programs_time(record, workload):
    recording = record(workload("locks.c"), options=["--rate", 10000])
    assert [row for row in recording.functions if re.search("slowly|plain", row["function"])] == []
    # main takes quiet_lock a million times.
    assert "main" in [stack[1] for stack in recording.stacks("pthread_mutex_lock")]


def test_locks_without_waits_show_only_under_all(locks):
    assert not [row for row in locks.rows("locks")
                if row["lock"] == "quiet_lock" and row["wait_count"]]
    assert "cache.shards[5].lock" not in locks.text("locks")
    assert "cache.shards[5].lock" in locks.text("locks", "--all")


def test_a_lock_filters_any_view(locks, engine):
    site = only(locks.rows("waits", "--lock", "db_lock"), function="query_db")
    assert (site["kind"], site["object"]) == ("lock", "db_lock")
    rows = locks.rows("functions", "--lock", "db_*")
    assert {row["function"] for row in rows} & {"query_db", "read_shard", "compact_db"} \
        == {"query_db"}
    check_time(total([only(rows, function="query_db")], "wait", "ready"),
               spent(locks, "db_lock"), engine.slack)
    for view in "tree", "functions", "lines":
        shown = locks.text(view, "--lock", "db_lock")
        waited = only(rows, function="query_db")["wait"]
        assert re.search(rf"query_db.* {waited:.3f}|{waited:.3f} .*query_db", shown), shown
        assert "debug information" not in shown


def test_stacks_of_creation_waiter_and_holder(locks, sources):
    row, = locks.rows("locks", "--lock", "queue->guard", "--stacks")
    line = int(re.fullmatch(r"queue_create locks\.c:(\d+)", row["created_at"])[1])
    assert "pthread_mutex_init" in (sources / "locks.c").read_text().splitlines()[line - 1]
    functions = [[frame.split()[0] for frame in row[f"{whose}_stack"]]
                 for whose in ("creation", "waiter", "holder")]
    assert functions == [["queue_create", "main"], ["pop_job", "reader", "main"],
                         ["push_job", "main"]]


def test_the_summary_names_the_lock_and_its_holder(locks):
    finding = only(locks.rows("summary"), kind="lock", name="db_lock")
    assert "compact_db" in finding["text"]
    assert re.search(r"Contended locks +db_lock", locks.stderr)


def test_lock_stats_count_and_time_every_hold(record, workload):
    recording = record(workload("locks.c"), options=["--lock-stats"])
    rows = recording.rows("locks")
    quiet, db = only(rows, lock="quiet_lock"), only(rows, lock="db_lock")
    assert (quiet["acquired"], quiet["wait_count"], db["acquired"]) == (1_000_000, 0, 40)
    # Each of 20 holds burns 30 ms, and lasts for as long as the other thread waits, or longer.
    assert max(0.6, 0.95 * spent(recording, "db_lock")) <= db["held"] \
        <= 1.05 * recording.function("compact_db")["elapsed"]
    assert 0.03 <= db["max_held"] < db["held"]


@pytest.fixture(scope="module")
def kinds(case):
    return case("kinds")


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_wait(kinds, name):
    row, = [row for row in kinds.rows("locks", "--group-by", "holder")
            if row["lock"] == name or name == "named" and row["lock"].startswith("/turnstile-")]
    assert (row["kind"], row["idle"]) == (KINDS[name], name in IDLE)
    assert row["wait_count"] == (2 if name == "meeting" else 1)
    assert (row["top_waiter"], row["holder"]) == (f"await_{name}", f"hold_{name}")
    check_time(row["waited"], spent(kinds, name))


def test_spinning_is_not_work_and_a_lull_goes_to_the_holder(kinds):
    waiter = kinds.function("await_spin")
    check_time(waiter["spin"] + waiter["ready"], spent(kinds, "spin"))
    assert waiter["cpu"] < 0.002 and waiter["wall"] < 0.002
    for name in set(KINDS) - {"given_up"}:
        assert kinds.function(f"hold_{name}")["wall_self"] > 0.027, name
    kinds.check_wall_adds_up()
    kinds.check_cpu_adds_up()


def test_an_address_used_again_is_a_new_lock_and_many_fold(case):
    recording = case("lifetimes")
    rows = recording.rows("locks")
    first, second = (only(rows, lock=f"{name} in open_{name}") for name in ("first", "second"))
    assert (first["locks"], first["wait_count"], first["top_holder"]) == (1, 1, "keep_it")
    assert (second["locks"], second["wait_count"], second["address"]) == (3000, 2, None)
    assert only(rows, lock="stripes[*]")["locks"] == 100
    opened = recording.rows("locks", "--lock", "second", "--expand")
    assert len({row["address"] for row in opened}) == 3000
    assert only(opened, address=first["address"])["wait_count"] == 1
    assert only(recording.rows("locks", "--expand"), lock="stripes[99]")["locks"] == 1


def test_a_large_array_is_stored_in_stretches_and_keeps_its_name(case):
    recording = case("large_array")
    rows = recording.rows("locks")
    made = only(rows, lock="second in open_second")
    assert (made["locks"], made["wait_count"], made["top_holder"]) == (300_000, 1, "keep_it")
    assert only(rows, kind="mutex", named_by="use")["wait_count"] == 1  # It was destroyed since.
    opened = recording.rows("locks", "--lock", "second", "--expand")
    assert total(opened, "locks") == 300_000 and len(opened) < 100_000
    assert only(opened, wait_count=1)["locks"] == 1


def test_a_lock_that_processes_share(case):
    recording = case("between_processes")
    row = only(recording.rows("locks"), lock="shared->lock in between_processes")
    assert (row["locks"], row["top_holder"]) == (1, "hold_in_child")
    check_time(row["waited"], spent(recording, "shared"))


def test_a_hot_lock_does_not_hide_the_long_holder(case):
    recording = case("hot_and_rare")
    rows = recording.rows("locks")
    assert only(rows, lock="rare")["top_holder"] == "hog"
    check_time(only(rows, lock="rare")["waited"], spent(recording, "rare"))
    assert only(rows, lock="hot")["top_holder"] == "tap"
    assert not [warning for warning in recording.run["warnings"] if "lost" in warning]


def test_the_critical_path_crosses_every_link_and_leaves_the_background(case):
    recording = case("relay")
    rows, elapsed = recording.rows("critical-path"), recording.run["elapsed"]
    assert total(rows, "critical_self") == pytest.approx(elapsed, rel=0.01)
    for leg in ("first_leg", "second_leg", "third_leg", "fourth_leg", "child_leg"):
        check_time(only(rows, function=leg)["critical"], spent(recording, leg), slack=2)
    background = recording.function("background")
    assert background["wall"] > 0.3 * elapsed and background["critical"] < 0.02 * elapsed
    check_time(only(recording.rows("locks"), lock="baton")["critical"], spent(recording, "baton"))
    assert re.search(r"background .*nothing waited", recording.stderr)
    assert not [warning for warning in recording.json("critical-path")["run"]["warnings"]
                if "inferred" in warning]


def test_a_deadlock_shows_its_cycle(case):
    recording = case("deadlock", status=137)
    shown = " ".join(recording.stderr.split())
    assert re.search(r"audit-1 waits for accounts, held by transfer-1 since transfer "
                     r"lock_cases.c:\d+ in audit lock_cases.c:\d+", shown)
    assert re.search(r"transfer-1 waits for journal, held by audit-1 since audit "
                     r"lock_cases.c:\d+ in transfer lock_cases.c:\d+", shown)
    assert only(recording.rows("summary"), kind="deadlock")["seconds"] > 0.2
    assert only(recording.rows("locks"), lock="journal")["top_holder"] == "audit"


def test_itt_describes_a_lock(record, workload, itt):
    recording = record(workload("itt_sync.c", flags=itt.flags))
    rows = recording.rows("locks")
    row = only(rows, lock="ticket booth")
    assert (row["named_by"], row["kind"], row["top_holder"]) == ("user", "user", "stamp")
    check_time(row["waited"], spent(recording, "ticket booth"))
    assert only(rows, lock="closed booth")["wait_count"] == 0
    assert recording.function("queue_up")["cpu"] < 0.002


def test_cxx_members_are_named_where_they_are_taken(record, workload):
    rows = record(workload("lock_members.cpp")).rows("locks")
    ledger = only(rows, lock="entries_mutex in Ledger::append")
    inbox = only(rows, lock="inbox_mutex in Mailbox::fetch")
    assert (ledger["named_by"], ledger["top_holder"]) == ("use", "Ledger::rebuild")
    assert inbox["address"] == ledger["address"]
    # Its second wait is inside the wait on the condition, after the signal.
    assert (inbox["wait_count"], inbox["top_holder"]) == (2, "Mailbox::deliver")
    assert only(rows, lock="has_mail in Mailbox::fetch")["idle"]


def test_a_rust_static_is_named(record, workload):
    row = only(record(workload("lock_static.rs")).rows("locks"), lock="lock_static::SCORES")
    assert (row["kind"], row["idle"], row["named_by"]) == ("mutex", False, "variable")
    assert (row["top_waiter"], row["top_holder"]) \
        == ("lock_static::add_score", "lock_static::recount")


def test_a_static_programs_locks_are_seen_by_address(record, workload):
    recording = record(workload("lock_cases.c", name="static-locks", flags=["-static"]), "relay")
    row = only(recording.rows("locks"), lock="baton")
    assert (row["kind"], row["top_waiter"]) == ("mutex", "relay")
    check_time(row["waited"], spent(recording, "baton"))
    assert [warning for warning in recording.json("critical-path")["run"]["warnings"]
            if "inferred" in warning]
