"""Where hotwait may not see everything, it records the rest and says what is missing."""
import errno
import os
import select
import signal
import time
from pathlib import Path

import pytest

from harness import TIMEOUT_S, only, total
from markup import check_warned


def test_a_program_that_is_not_dumpable(engine, workload):
    recording = engine.hotwait().record(workload("server.c"), stdin="hide\neverywhere\n", status=7)
    assert recording.function("on_old_thread")["cpu"] == pytest.approx(0.1, abs=0.02)
    assert only(recording.rows("threads"), thread="veteran")["wait"] > 0.05
    check_warned(recording, "not dumpable")


@pytest.mark.parallel
def test_a_filter_that_refuses_to_copy_memory(new_hotwait, workload):
    launcher = workload("deny_perf.c", flags=["-DDENIED=SYS_process_vm_readv"], name="deny_copying")
    recording = new_hotwait(launcher=[launcher, str(errno.EPERM)]).record(
        workload("stage.c"), "cool_down", 0.2)
    assert recording.stacks("cool_down")[0][:2] == ["cool_down", "main"]
    assert recording.function("cool_down")["wait"] > 0.15


@pytest.mark.parallel
def test_a_static_program_without_perf_events(new_hotwait, deny_perf, workload):
    program = workload("server.c", flags=["-static"], name="static-server")
    recording = new_hotwait(launcher=deny_perf()).record(program, stdin="everywhere\n", status=7)
    threads = recording.rows("threads")
    assert len(threads) == 5 and total(threads, "cpu") == pytest.approx(0.6, abs=0.06)
    assert only(recording.rows("waits"), function="serve")["wait"] > 0.05
    assert recording.function("[unsampled]")["cpu"] > 0.45
    check_warned(recording, "static", "[unsampled]")


@pytest.mark.parallel
def test_more_binaries_than_descriptors(hotwait, workload):
    script = 'for i in $(seq 30); do cp /bin/true t$i; ./t$i; done; "$0" pack 0.05; sleep 0.1'
    recording = hotwait.record("sh", "-c", 'sleep 0; "$0" pack 0; ' + script, workload("stage.c"),
                               under=["prlimit", "--nofile=40"])
    check_warned(recording, "ulimit -Hn")
    assert recording.function("pack")["cpu"] > 0.03
    assert "sleep" in [row["kind"] for row in recording.rows("waits")]


@pytest.mark.parallel
def test_a_recorder_that_was_stopped_says_so(new_hotwait, deny_perf):
    hotwait = new_hotwait(launcher=deny_perf())
    with hotwait.start("sh", "-c", 'read line; echo "$line"; read line; kill -KILL $$') as running:
        recorder = running.process
        program = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()[0]
        recorder.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, recorder.pid, os.WSTOPPED)
        with open(os.pidfd_open(int(program)), "rb", buffering=0) as ended:
            print(file=recorder.stdin, flush=True)
            assert select.select([ended], [], [], TIMEOUT_S)[0]
        time.sleep(0.1)
        recorder.send_signal(signal.SIGCONT)
        check_warned(running.finish(128 + signal.SIGKILL), "ended while hotwait was stopped.")
