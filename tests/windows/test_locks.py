"""Locks: their names, their waits against the spans of the same run, and who is blamed."""
import pytest

from harness import only
from truth import spent

CONTENDED = [  # The span, the row, where its name is from, its kind, the waiter and the holder.
    ("db_lock", "db_lock", "variable", "mutex", "query_db", "compact_db"),
    ("cache.shards[3].lock", "cache.shards[3].lock", "variable", "mutex", "read_shard",
     "evict_shard"),
    ("hotwait-journal", "Local\\hotwait-journal", "user", "mutex", "read_journal", "flush_journal"),
    ("config_lock", "config_lock", "variable", "rwlock", "read_config", "reload_config"),
    ("spool_mutex", "spool_mutex in main", "creation", "mutex", "drain_spool", "fill_spool"),
    ("queue_create", "queue->guard in queue_create", "creation", "mutex", "pop_job", "push_job"),
]


def test_each_lock_has_its_name_its_time_and_its_holder(hotwait, workload, compiler):
    recording = hotwait.record(workload("locks.c", compiler=compiler))
    rows = [row for row in recording.rows("locks") if not row["idle"]]
    holders = recording.rows("locks", "--group-by", "holder")
    for span, lock, named_by, kind, waiter, holder in CONTENDED:
        row, want = only(rows, lock=lock), spent(recording, span)
        assert (row["named_by"], row["kind"], row["top_waiter"]) == (named_by, kind, waiter)
        assert abs(row["waited"] - want) <= 0.1 * want + 0.005, lock
        assert only(holders, lock=lock, holder=holder)["waited"] >= 0.9 * row["waited"]
    assert "quiet_lock" not in {row["lock"] for row in rows if row["wait_count"]}
    assert only(rows, lock="spool_mutex in main")["address"] is None


@pytest.mark.parametrize("kind, lock", [("critical", "table_section"), ("slim", "table_slim"),
                                        ("mutex", "table_mutex")])
def test_without_its_lock_a_run_takes_half_as_long(hotwait, workload, kind, lock):
    recording = hotwait.record(workload("in_turn.c"), kind)
    row = recording.rows("what-if", "--without-lock", lock)[-1]
    want = recording.run["elapsed"] - spent(recording, "all") / 2
    assert row["low"] - 0.03 <= want <= row["high"] + 0.03 and row["low"] < want + 0.03
