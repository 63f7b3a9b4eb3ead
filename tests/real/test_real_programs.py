"""Large programs whose bottleneck is known, mostly from their own figures. It must be in one of
the summary's first two findings."""
import os
import re
from contextlib import ExitStack

import pytest

from harness import only, total
from summaries import first_findings, leading, run_plainly, screen, share_of_path


def figure(pattern, text):
    return float(re.search(pattern, text)[1])


def test_postgresqls_backends_wait_for_each_others_rows(engine, sources):
    hotwait = engine.hotwait()
    run_plainly(hotwait, "sh", sources / "pgbench.sh", "prepare")
    recording = hotwait.record("sh", sources / "pgbench.sh", "6")
    leading(recording, "Threads wait .* for lock in XactLockTableWait")
    statement_ms = {table: figure(rf"([\d.]+) +0 +UPDATE pgbench_{table}", recording.stdout)
                    for table in ("accounts", "tellers", "branches")}
    # An update of the accounts, which are many, takes what the others would without waiting.
    waited = ((statement_ms["tellers"] + statement_ms["branches"] - 2 * statement_ms["accounts"])
              * figure(r"actually processed: (\d+)", recording.stdout) / 1000)
    row_locks = [row for row in recording.rows("locks")
                 if re.search("XactLockTableWait|LockTuple", row["lock"])]
    assert total(row_locks, "waited") == pytest.approx(waited, rel=0.2)
    assert "shared unevenly" not in screen(recording)
    updaters, others = ({row["tid"] for row in recording.rows("threads", "--function", name)}
                        for name in ("heap_update", "CheckpointerMain"))
    assert len(recording.rows("processes", "--process", "checkpointer")) == 1
    assert len(updaters) == 8 and len(others) == 1 and not updaters & others


def test_redis_waits_for_its_disk(engine, sources):
    recording = engine.hotwait().record("sh", sources / "redis_always.sh", "10000")
    leading(recording, "flushAppendOnlyFile .*fdatasync")
    assert share_of_path(recording, process="redis-server") > 0.6
    # Its time in the kernel must follow its samples, whoever seems to have worked beside them.
    server = recording.rows("functions", "--process", "redis-server")
    flush, whole = only(server, function="flushAppendOnlyFile"), only(server, function="main")
    assert flush["cpu"] / whole["cpu"] == pytest.approx(flush["samples"] / whole["samples"],
                                                        abs=0.2)
    assert share_of_path(recording, process="tail") < 0.02
    assert "while tail" not in screen(recording) and "runs alone for" not in screen(recording)


def record_rocksdb(engine, *options):
    recording = engine.hotwait().record(
        "db_bench", "--db=db", "--benchmarks=fillrandom,readrandom", "--num=500000",
        "--reads=50000", "--write_buffer_size=4194304", "--compression_type=zstd",
        "--compression_level=19", "--level0_slowdown_writes_trigger=999",
        "--level0_stop_writes_trigger=999", "--statistics", *options)
    assert "shared unevenly" not in screen(recording) and "could" not in screen(recording)
    return recording, figure(r"rocksdb.stall.micros COUNT : (\d+)", recording.stdout) / 1e6


def test_rocksdbs_benchmark_never_waits_for_compaction(engine):
    recording, stalled = record_rocksdb(engine, "--min_level_to_compress=1")
    assert stalled < 0.05 * recording.run["elapsed"]
    leading(recording, "sets the run's length.* Nothing waited for .*BGThread")
    assert share_of_path(recording, thread="rocksdb:low") < 0.02


def test_it_does_wait_for_flushes_that_cannot_keep_up(engine):
    recording, stalled = record_rocksdb(engine)
    stalled /= recording.run["elapsed"]
    leading(recording, "ZSTD_compress" if stalled > 0.2 else "ZSTD_compress|sets the run's length")
    assert share_of_path(recording, thread="rocksdb:high") >= 0.9 * stalled
    assert share_of_path(recording, thread="rocksdb:low") < 0.02


def test_gromacs_spins_on_a_busy_machine(engine, sources):
    hotwait = engine.hotwait()
    run_plainly(hotwait, "sh", sources / "water_box.sh")
    two_cores = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]
    with ExitStack() as loops:
        for _ in range(2):
            loops.enter_context(
                hotwait.spawn(*two_cores, "timeout", "60", "sh", "-c", "while :; do :; done"))
        recording = hotwait.record(*two_cores, "gmx", "-quiet", "mdrun", "-ntmpi", "1", "-ntomp",
                                   "2", "-pin", "off", "-s", "water.tpr", "-nsteps", "300")
    leading(recording, "spin .* OMP_WAIT_POLICY=passive")


def test_javas_threads_wait_for_a_monitor(engine, sources):
    hotwait = engine.hotwait()
    run_plainly(hotwait, "javac", "-d", ".", sources / "SharedMap.java")
    recording = hotwait.record("java", "SharedMap")
    leading(recording, "Threads wait .* for a Java monitor")
    assert only(recording.rows("locks"), lock="a Java monitor")["waited"] == pytest.approx(
        figure(r"blocked ([\d.]+) s", recording.stdout), rel=0.25)
    assert "spread evenly" not in screen(recording)
    assert "java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit" in screen(recording)


def test_pythons_pool_waits_for_the_gil(engine, sources):
    recording = engine.hotwait().record("python3", sources / "compare_texts.py", 2)
    assert "for GIL" in first_findings(recording)[0]
    gil = only(recording.rows("locks"), lock="GIL")
    took = figure(r"took ([\d.]+) s", recording.stdout)
    # One of the two threads is waiting at almost every moment.
    assert only(recording.rows("locks", "--thread", "ThreadPool*"), lock="GIL")["waited"] \
        == pytest.approx(took, rel=0.15)
    assert recording.rows("what-if", "--without-lock", "GIL")[0]["saves"] \
        == pytest.approx(took / 2, rel=0.15)
    assert gil["top_holder"] == "compare"
