"""A thread that polls does not work, whatever library it is in."""
import os

import pytest
from harness import only, total
from truth import assert_close, spent

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")


def check_main_has_the_real_time(recording):
    for name in "assemble", "await_input":
        assert_close(recording.function(name)["wall"], spent(recording, name), name, slack=2)
    recording.check_wall_adds_up()


def spin_finding(recording):
    return only(recording.rows("summary"), kind="spin")["text"]


@pytest.mark.parametrize("case, poller", [("yields", "yield_until_done"),
                                          ("pauses", "pause_until_done")])
def test_a_polling_thread_spins_and_leaves_the_rest_serial(engine, workload, case, poller):
    recording = engine.hotwait().record(workload("polling.c"), case)
    check_main_has_the_real_time(recording)
    sites = [row for row in recording.rows("waits") if row["function"] == poller]
    assert {row["kind"] for row in sites if row["spin"]} == {"spin"}
    assert_close(total(sites, "spin"), sum(s.cpu for s in recording.spans if s.name == "idle"),
                 "spin", slack=2)
    assert "serial" in [row["kind"] for row in recording.rows("summary")]
    assert poller in spin_finding(recording)


def test_work_between_yields_is_work(engine, workload):
    threads = engine.hotwait().record(workload("polling.c"), "polite").rows("threads")
    assert total(threads, "spin") < 0.02 * total(threads, "cpu")


def test_the_kernels_polling_thread_spins(engine, workload):
    recording = engine.hotwait().record(workload("polling.c"), "ring")
    if not recording.spans:
        pytest.skip("io_uring is not allowed here")
    check_main_has_the_real_time(recording)
    assert "sq_thread_idle" in spin_finding(recording)
    assert "[unsampled], where" not in recording.stderr


def test_openblas_idles(engine, workload):
    recording = engine.hotwait().record(workload("polling_blas.c", flags=["-lopenblas"]),
                                        env={"OPENBLAS_NUM_THREADS": "2"})
    check_main_has_the_real_time(recording)
    assert "OPENBLAS_THREAD_TIMEOUT" in spin_finding(recording)


def test_serial_code_shows_beside_a_static_openmp(record, workload):
    recording = record(workload("polling_openmp.c", flags=["-fopenmp", "-static"]),
                       env={"OMP_WAIT_POLICY": "active"})
    serial = recording.function("serial_step")
    # Running alone, it has all of its time as wall. Both come from the same samples.
    assert_close(serial["wall"], serial["cpu"] + serial["ready"], "wall", slack=2)
    assert_close(serial["cpu"], sum(s.cpu for s in recording.spans if s.name == "serial_step"),
                 "cpu", slack=3)
    only(recording.rows("summary"), kind="serial", name="serial_step")
