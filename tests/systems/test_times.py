"""The main timed checks, on both engines. `make test-systems` runs them on other systems."""
import pytest

from harness import only, total
from markup import TREE, assert_exact, spans_of, time_in, tree_of
from truth import Truth, assert_close, check_time, spent, waiting_after


@pytest.fixture
def record(engine):
    def run(*command, **how):
        recording = engine.hotwait().record(*command, **how)
        assert recording.run["engine"] == engine.name
        recording.check_wall_adds_up()
        recording.check_nothing_is_missing()
        return recording
    return run


def test_fork_join(record, engine, workload):
    recording = record(workload("forkjoin.c"))
    truth = Truth(recording.spans, sleeps=["wait_for_input"],
                  waits=["main", "after_balanced", "after_lopsided"], slack=engine.slack)
    for name in ("setup", "wait_for_input", "even", "skewed_a", "skewed_b", "lopsided"):
        truth.check(recording.function(name), name)
    assert recording.function("wait_for_input")["via"] == "poll"
    barrier = only(recording.rows("regions"), region="after_lopsided")
    check_time(barrier["barrier_wait"], spent(recording, "after_lopsided"), engine.slack)


def test_locks(record, engine, workload):
    recording = record(workload("locks.c"))
    for lock, holder in (("db_lock", "compact_db"), ("cache.shards[3].lock", "evict_shard"),
                         ("config_lock", "reload_config")):
        row = only(recording.rows("locks"), lock=lock)
        check_time(row["waited"], spent(recording, lock), engine.slack)
        holders = recording.rows("locks", "--group-by", "holder", "--lock", lock)
        assert only(holders, holder=holder)["waited"] >= 0.9 * total(holders, "waited")


def test_openmp(record, engine, workload):
    recording = record(workload("openmp.c", flags=["-fopenmp"]), env={"OMP_WAIT_POLICY": "passive"})
    rows = recording.rows("regions")
    assert {(row["region"], row["count"], row["threads"]) for row in rows} \
        == {(name, 20, 2) for name in ("smooth", "refine", "account")}
    check_time(only(rows, region="refine")["imbalance"],
               waiting_after(recording, "refine_work") / 2, 2 * engine.slack)
    assert only(recording.rows("locks"), lock="ledger")["top_holder"] == "account"


def test_tasks(record, engine, workload, itt):
    recording = record(workload("tasks.c", flags=itt.flags))
    assert tree_of(recording) == TREE
    for row in recording.rows("tasks"):
        assert_exact(row["total"], time_in(recording, row["task"]))
    shading = only(recording.rows("functions", "--task", "tile"), function="shade_pixels")
    assert_close(shading["cpu"], sum(span.cpu for span in spans_of(recording, "tile")),
                 slack=engine.slack)
