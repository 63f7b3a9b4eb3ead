"""Steering from outside the program: `hotwait control`, --resume-after and --duration."""
import os
import time

import pytest

from harness import TIMEOUT_S, error_line, only, outcome, succeeded
from markup import check_recorded, check_warned, spans_of, tree_of

STATUS = 7  # Of workloads/record/echo_commands.c.


def is_locked(path):
    with open("/proc/locks") as locks:
        return path.exists() and f":{path.stat().st_ino} " in locks.read()


@pytest.fixture
def start(hotwait, workload, header):
    program = workload("echo_commands.c", flags=header)
    return lambda *options: hotwait.start(program, options=options)


@pytest.mark.parametrize("scope", ["process", "thread"])
def test_pause_resume_and_mark(start, scope):
    with start("--pause-scope", scope) as running:
        assert running.control("status").startswith("recording")
        running.tell("first")
        assert running.control("pause").startswith("paused")
        running.tell("second")
        assert running.control("status", running.path).startswith("paused")
        assert running.control("resume").startswith("recording")
        running.control("mark", "warm-up done")
        running.tell("third")
        recording = running.finish(STATUS)
    check_recorded(recording, "first", "third")
    mark = only(recording.rows("markers"), name="warm-up done")
    after = {row["function"] for row in recording.rows("functions", "--time", f"{mark['time']}:")}
    assert "third" in after and "first" not in after
    assert recording.complaints == []


def test_status_sees_the_programs_own_resume(start):
    with start("--start-paused") as running:
        assert running.control("status").startswith("paused")
        running.tell("resume")
        assert running.control("status").startswith("recording")


def test_stop_ends_the_recording_and_not_the_program(start, hotwait):
    with start() as running:
        running.tell("begin", "first")
        assert running.control("stop").startswith("stopped")
        assert running.next_line(running.process.stderr).startswith("hotwait")
        assert "first" in hotwait.output("report", "functions")
        assert "no recording" in error_line(hotwait.run("control", "status"), 1)
        running.tell("second")
        recording = running.finish(STATUS)
    check_recorded(recording, "first")
    assert (recording.run["exit_status"], recording.run["truncated"]) == (None, False)
    assert tree_of(recording) == {"outer": 1} and recording.complaints == []
    assert " unknown " in hotwait.output("list")


def test_duration_counts_from_the_first_resume(start):
    with start("--start-paused", "--duration", "250ms") as running:
        running.tell("first", "first", "first", "resume", "second", "second", "second", "third")
        recording = running.finish(STATUS)
    run = recording.run
    assert run["elapsed"] - run["paused"] == pytest.approx(0.25, abs=0.001)
    assert run["exit_status"] is None
    names = {row["function"] for row in recording.functions}
    assert names & {"first", "second", "third"} == {"second"}
    recording.check_wall_adds_up()


def test_resume_after_and_duration_cut_out_a_window(hotwait, workload):
    recording = hotwait.record(workload("stage.c"), "pack", 0.7,
                               options=["--resume-after", "0.2", "--duration", "0.3"])
    assert recording.run["paused"] >= 0.2
    assert recording.run["elapsed"] - recording.run["paused"] == pytest.approx(0.3, abs=0.001)
    assert spans_of(recording, "pack")[0].cpu >= 0.7
    assert recording.function("pack")["wall"] > 0.95 * 0.3
    recording.check_wall_adds_up()


def test_a_program_that_ends_first_keeps_its_status(hotwait):
    recording = hotwait.record("sh", "-c", "exit 3", status=3,
                               options=["--resume-after", "50", "--duration", "50"])
    assert recording.run["exit_status"] == 3
    check_warned(recording, "paused")


def test_a_script_steers_its_own_recording(hotwait, workload):
    stage, control = workload("stage.c"), f"{hotwait.program} control"
    recording = hotwait.record("sh", "-c", f"cd /; {stage} unpack 0.1; {control} resume; "
                               f"{stage} pack 0.1", options=["--start-paused"])
    check_recorded(recording, "pack")


@pytest.mark.parallel
@pytest.mark.parametrize("replaces", [False, True])
def test_it_waits_for_a_recorder_that_has_yet_to_write(hotwait, replaces):
    path, gate = hotwait.folder / "slow.hw", hotwait.folder / "gate"
    if replaces:
        hotwait.output("record", "-o", path, "--", "true")
    os.mkfifo(gate)
    gate.chmod(0o666)
    # A full pipe holds the recorder where it says that it has attached.
    held = os.open(gate, os.O_RDWR | os.O_NONBLOCK)
    filling = os.write(held, bytes(1 << 20))
    with hotwait.spawn("cat") as target, \
            hotwait.spawn("sh", "-c", 'exec "$@" 2>gate', "sh", hotwait.program, "record",
                          "--force", "-o", path, "--pid", target.pid) as recorder:
        deadline = time.monotonic() + TIMEOUT_S
        while not is_locked(path):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        with hotwait.spawn(hotwait.program, "control", "stop") as control:
            time.sleep(0.2)
            os.read(held, filling)
            assert "whole" in succeeded(outcome(control)).stdout
        succeeded(outcome(recorder))
    os.close(held)


@pytest.mark.parallel
def test_a_running_recording_is_not_overwritten(start, hotwait):
    with start() as running:
        second = hotwait.run("record", "--force", "-o", running.path, "--", "true")
        assert "still being recorded" in error_line(second, 125)
        assert running.finish(STATUS).run["truncated"] is False


def test_a_finished_result_cannot_be_steered(hotwait):
    path = hotwait.record("true").path
    assert "not being recorded" in error_line(hotwait.run("control", "pause", "-r", path), 1)


@pytest.mark.parametrize("words, hint", [([], "action"), (["paus"], "pause"), (["mark"], "name"),
                                         (["stop", "a.hw", "b.hw"], "b.hw")])
def test_wrong_usage(hotwait, words, hint):
    assert hint in error_line(hotwait.run("control", *words), 2)


@pytest.mark.parametrize("option, value", [("--duration", "0"), ("--duration", "soon"),
                                           ("--resume-after", "-1"), ("--pause-scope", "task")])
def test_a_wrong_option_runs_nothing(hotwait, option, value):
    assert value in error_line(hotwait.run("record", option, value, "echo", "ran"), 125)
