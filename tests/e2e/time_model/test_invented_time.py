"""No time is given to a thread that only waited, or to a program that had ended."""
import json
import os
import select
import signal
import time

import pytest

from harness import TIMEOUT_S, Recording, outcome, succeeded, total
from markup import check_warned

AWAY_S = 0.25


def test_a_pool_that_is_left_waiting(engine, workload):
    recording = engine.hotwait().record(workload("idle_pool.c"))
    used, run = float(recording.stdout), recording.run
    # Ending the threads costs less than starting them did.
    assert used <= run["cpu_total"] + 0.001 <= 2 * used + 0.01
    assert total(recording.rows("threads"), "cpu") <= run["cpu_total"] + 0.01
    assert run["cpu_total"] <= len(os.sched_getaffinity(0)) * run["elapsed"]


def record_unattended(hotwait, program, ending, under=()):
    """The program stops hotwait, which goes on a while after the program has ended."""
    with hotwait.spawn(hotwait.program, "-o", "run.hw", program, ending, under=under) as process:
        truth = json.loads(process.stdout.readline())
        with open(os.pidfd_open(truth["pid"]), "rb", buffering=0) as ended:
            assert select.select([ended], [], [], TIMEOUT_S)[0]
        time.sleep(AWAY_S)
        # The CPU clock of the zombie, which has the cost of the exit too.
        used = time.clock_gettime(~truth["pid"] << 3 | 2)
        process.send_signal(signal.SIGCONT)
        done = succeeded(outcome(process), 137 if ending == "SIGKILL" else 0)
    recording = Recording(hotwait, hotwait.folder / "run.hw", done)
    threads = recording.rows("threads")
    assert max(row["end"] for row in threads) < truth["elapsed"] + AWAY_S / 4
    assert recording.run["cpu_total"] == pytest.approx(used, abs=0.001)
    assert "processes that it left" not in recording.stderr
    recording.check_cpu_adds_up()
    recording.check_wall_adds_up()
    return recording, truth


def figure(recording, name, column):
    return total([row for row in recording.functions if row["function"] == name], column)


@pytest.mark.parametrize("ending, is_static", [("return", False), ("SIGKILL", False),
                                               ("return", True)])
def test_a_program_that_ends_while_hotwait_is_stopped(engine, workload, ending, is_static):
    program = workload("unattended.c", flags=["-static"], name="static-unattended") if is_static \
        else workload("unattended.c")
    recording, truth = record_unattended(engine.hotwait(), program, ending)
    assert figure(recording, "unseen", "cpu") + figure(recording, "[unrecorded]", "cpu") == \
        pytest.approx(truth["unseen"], abs=0.03)
    if engine.name == "perf" or (ending == "return" and not is_static):
        assert recording.run["elapsed"] == pytest.approx(truth["elapsed"], abs=AWAY_S / 4)
    else:  # Nothing says when it ended.
        assert figure(recording, "[unrecorded]", "wall_self") >= AWAY_S
        check_warned(recording, "may have taken that much less")


# With so few threads to spare hotwait starts no deputy, and the rings fill while it is stopped.
NO_DEPUTY = ["prlimit", "--nproc=255"]


def test_samples_that_are_lost_until_the_end_are_no_kernel_time(hotwait, workload):
    recording, truth = record_unattended(hotwait, workload("unattended.c"), "return", NO_DEPUTY)
    assert recording.run["elapsed"] == pytest.approx(truth["elapsed"], abs=AWAY_S / 4)
    assert recording.run["lost"] > 0 and figure(recording, "[kernel]", "cpu") < 0.02
    assert figure(recording, "unseen", "cpu") + figure(recording, "[unrecorded]", "cpu") == \
        pytest.approx(truth["unseen"], abs=0.03)


def test_threads_whose_exits_are_lost_do_not_live_on(hotwait, workload):
    recording, _ = record_unattended(hotwait, workload("unattended.c"), "switches", NO_DEPUTY)
    assert figure(recording, "[unrecorded]", "wall_self") >= AWAY_S
    check_warned(recording, "may have taken that much less")
