"""Each wait is seen with its stack, and the idle time and the critical path follow its waker."""
import re

import pytest

from harness import only, total
from summaries import leading
from truth import assert_close, spent

KINDS = {"pipes": "pipe", "fifos": "pipe", "socket_pair": "socket", "local_socket": "socket",
         "tcp": "socket", "counters": "poll", "polled": "poll", "selected": "poll",
         "epolled": "poll", "streams": "pipe", "signals": "signal", "file_lock": "file"}


def longest(rows):
    return max(rows, key=lambda row: row["wait"])


def critical(recording, name):
    return total([row for row in recording.rows("critical-path") if row["function"] == name],
                 "critical")


@pytest.mark.parametrize("case", KINDS)
def test_a_client_waits_for_its_server(engine, workload, case):
    recording = engine.hotwait().record(workload("conversations.c"), case)
    waits, slept = recording.rows("waits"), spent(recording, "back_off")
    asking = longest([row for row in waits if row["waker"] == "server"])
    assert (asking["kind"], asking["wait_count"]) == (KINDS[case], 4)
    assert asking["wait"] >= 0.9 * slept
    sleeping = only(waits, function="back_off")
    assert (sleeping["waker"], sleeping["wait_count"]) == ("[timer]", 4)
    assert_close(recording.function("back_off")["wall"], slept)
    assert_close(critical(recording, "back_off"), slept)


@pytest.mark.parametrize("script", ['"$0" polled | cat', 'x=$("$0" polled)',
                                    '"$0" polled | tee log; true', 'timeout 9 "$0" polled'])
def test_a_script_waits_for_the_program_whose_output_it_reads(engine, workload, script):
    recording = engine.hotwait().record("sh", "-c", script, workload("unseen_causes.c"))
    assert critical(recording, "real_work") > 0.9 * recording.function("real_work")["cpu"] > 0.2
    assert "othing waited" not in recording.stderr


@pytest.mark.parallel
def test_a_wait_whose_other_end_was_not_recorded_says_so(engine):
    hotwait = engine.hotwait()
    with hotwait.start("cat") as running:
        for _ in range(3):
            hotwait.output("control", "status")  # Long enough for cat to block.
            running.tell("more")
        recording = running.finish(0)
    assert longest(recording.rows("waits"))["waker"] == "[not recorded]"


def test_a_program_without_the_runtime_leaves_the_path_unknown(hotwait, workload):
    program = workload("unseen_causes.c", flags=["-static"], name="unseen_causes_static")
    # The shell does not wait for it, so only the pipe could lead there.
    recording = hotwait.record("sh", "-c", '("$0" polled &) | cat', program)
    summary = " ".join(recording.stderr.split())
    assert int(re.search(r"It is unknown for (\d+)% of the run", summary)[1]) > 75
    assert "othing waited" not in summary


def test_a_job_that_is_told_to_stop_is_not_the_path(engine, workload):
    recording = engine.hotwait().record(workload("unseen_causes.c"), "cancelled")
    if spent(recording, "stopping") > spent(recording, "real_work") / 60:
        pytest.skip("the job got no CPU to stop on, and so held the run up")
    assert_close(critical(recording, "real_work"), spent(recording, "real_work"))
    assert critical(recording, "background_chunk") < 0.01
    leading(recording, "sets the run's length: .* real_work .* Nothing waited for")


def test_a_thread_that_polls_a_flag_is_not_the_path(engine, workload):
    recording = engine.hotwait().record(workload("unseen_causes.c"), "polled")
    assert_close(critical(recording, "real_work"), spent(recording, "real_work"))
    assert "othing waited" not in recording.stderr and "inferred" in recording.stderr


def test_each_short_wait_has_its_own_stack_and_asker(engine, workload):
    recording = engine.hotwait().record(workload("unseen_causes.c"), "one_helper")
    assert recording.function("compact")["threads"] == recording.function("flush")["threads"] == 1
    naps = {row["asked_by"]: row for row in recording.rows("waits") if row["function"] == "nap"}
    # A sleep ends before it blocks if the thread is preempted on its way there.
    assert set(naps) == {"compact", "flush"} and 380 <= naps["compact"]["wait_count"] <= 400
    # Going to sleep and waking take a few ticks' worth in all, on which no tick may land.
    unplaced = critical(recording, "[kernel]") + critical(recording, "[unsampled]")
    assert_close(critical(recording, "compact") + unplaced, spent(recording, "compact"))
    assert unplaced < critical(recording, "compact")


def test_without_the_runtime_no_thread_is_put_where_it_was_not_seen(engine, workload):
    program = workload("unseen_causes.c", flags=["-static"], name="unseen_causes_static")
    recording = engine.hotwait().record(program, "one_helper")
    assert [row["threads"] for row in recording.functions if row["function"] == "compact"] == [1]


def test_without_the_runtime_a_locks_total_is_right(engine, workload):
    program = workload("unseen_causes.c", flags=["-static"], name="unseen_causes_static")
    recording = engine.hotwait().record(program, "brief_lock")
    waited = float(recording.stdout.split()[1])
    lock = only(recording.rows("locks"), lock="db_lock")
    # The program's figure includes the calls themselves, which are not seen from outside.
    assert not lock["idle"] and abs(lock["waited"] - waited) <= 0.2 * waited + 0.01


def test_major_faults_are_waits_of_the_function_that_took_them(engine, workload):
    recording = engine.hotwait().record(workload("unseen_causes.c"), "cold_map")
    if int(recording.stdout.split()[1]) < 2000:
        pytest.skip("the temporary folder is not on a disk")
    span, = recording.spans
    assert_close(recording.function("look_up")["wall"], span.end - span.begin, slack=2)
    faults = longest([row for row in recording.rows("waits") if row["function"] == "look_up"])
    assert (faults["kind"], faults["waker"]) == ("fault", "[device]")
