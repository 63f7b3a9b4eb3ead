"""`hotwait record` as a command: its options, its results' names, and the program's streams."""
import json
import os
import shutil

import pytest

from harness import TIMEOUT_S, Hotwait, only, succeeded, total
from truth import Truth, assert_close


def run_of(hotwait, *args):
    return json.loads(hotwait.output("report", "functions", "--format", "json", *args))["run"]


def test_the_program_keeps_its_streams(hotwait):
    recording = hotwait.record("sh", "-c", "cat; echo complaint >&2", options=["-q"],
                               stdin="given\n")
    assert (recording.stdout, recording.stderr) == ("given\n", "complaint\n")


def test_a_bare_command_is_recorded_and_summarized_on_stderr(hotwait, workload):
    done = succeeded(hotwait.run(workload("stage.c"), "unpack", 0.2))
    assert json.loads(done.stdout)["name"] == "unpack"
    assert "unpack" in done.stderr and "hotwait-001.hw" in done.stderr


def test_options_after_the_command_are_the_programs(hotwait):
    assert hotwait.output("echo", "-q", "--help", "-o", "x") == "-q --help -o x\n"


def test_two_dashes_make_one_of_our_commands_a_program(hotwait):
    program = hotwait.folder / "list"
    program.write_text("#!/bin/sh\necho the program\n")
    program.chmod(0o755)
    env = {"PATH": f"{hotwait.folder}:/usr/bin:/bin"}
    assert hotwait.output("--", "list", env=env) == "the program\n"
    assert "hotwait-001.hw" in hotwait.output("list", env=env)


@pytest.mark.parametrize("line, status", [("exit 7", 7), ("kill -TERM $$", 143),
                                          ("kill -KILL $$", 137)])
@pytest.mark.parallel
def test_the_programs_status_is_passed_on(hotwait, line, status):
    assert hotwait.record("sh", "-c", line, status=status).run["exit_status"] == status


@pytest.mark.parallel
def test_results_count_up_and_the_newest_is_the_default(hotwait):
    for label in ("before", "after"):
        hotwait.output("record", "--label", label, "true")
    assert sorted(os.listdir(hotwait.folder)) == ["hotwait-001.hw", "hotwait-002.hw"]
    assert run_of(hotwait)["label"] == "after"
    assert run_of(hotwait, "-r", "hotwait-001.hw")["label"] == "before"
    assert run_of(hotwait, "hotwait-001.hw")["label"] == "before"


@pytest.mark.parallel
def test_list_says_what_each_result_is(hotwait):
    hotwait.output("record", "echo", "alpha")
    hotwait.output("record", "-o", "named.hw", "sleep", "0.1")
    lines = hotwait.output("list").splitlines()
    for result, command in (("hotwait-001.hw", "echo alpha"), ("named.hw", "sleep 0.1")):
        line, = [line for line in lines if result in line]
        assert command in line


def test_list_says_when_there_is_nothing(hotwait):
    done = succeeded(hotwait.run("list"))
    assert "no result" in (done.stdout + done.stderr).lower()


def test_the_run_describes_itself(forkjoin):
    run = forkjoin.run
    assert run.keys() >= {"command", "label", "started", "host", "cpus", "exit_status", "elapsed",
                          "paused", "cpu_total", "engine", "rate", "samples", "lost",
                          "complete_stacks", "truncated", "warnings"}
    assert "forkjoin" in str(run["command"])
    assert run["host"] == os.uname().nodename
    assert run["cpus"] in (os.cpu_count(), len(os.sched_getaffinity(0)))
    assert (run["engine"], run["rate"], run["exit_status"], run["paused"]) == ("perf", 1000, 0, 0)


@pytest.mark.parametrize("option, rate, seconds", [("-F", 250, 1.6), ("--rate", 3000, 0.4)])
def test_the_rate_changes_the_samples_and_not_the_times(hotwait, workload, option, rate, seconds):
    """About 2% of the samples fall in the kernel, and of only 100 that can be 8 by chance."""
    recording = hotwait.record(workload("stage.c"), "pack", seconds, options=[option, rate])
    truth = Truth(recording.spans)
    assert recording.run["rate"] == rate
    assert_close(recording.function("pack")["samples"] / rate, truth.of("pack")["cpu"])
    truth.check(recording.function("pack"), "pack")


def test_a_child_that_outlives_the_command_is_followed(hotwait, workload):
    recording = hotwait.record("sh", "-c", f"{workload('stage.c')} pack 0.3 &")
    Truth(recording.spans).check(recording.function("pack"), "pack", ["cpu", "elapsed"])


@pytest.mark.parallel
def test_a_child_that_stays_is_named_and_not_waited_for(hotwait):
    recording = hotwait.record("sh", "-c", f"sleep {2 * TIMEOUT_S} &")
    assert any("sleep" in warning for warning in recording.run["warnings"])


@pytest.mark.parallel
def test_the_users_preload_stays_in_force(hotwait, workload):
    library = workload("loadable.c", name="libpreloaded.so", flags=["-shared", "-fPIC"])
    assert str(library) in hotwait.record("cat", "/proc/self/maps",
                                          env={"LD_PRELOAD": str(library)}).stdout


def test_an_installed_tree_can_be_moved(stage, prefix, workload):
    moved = stage / "moved"
    prefix.rename(moved)
    try:
        hotwait = Hotwait(moved / "bin/hotwait", stage)
        maps = hotwait.record("cat", "/proc/self/maps").stdout
        recording = hotwait.record(workload("stage.c"), "pack", 0.2)
        Truth(recording.spans).check(recording.function("pack"), "pack")
    finally:
        moved.rename(prefix)
    assert f"{moved}/lib/hotwait/" in maps


def test_a_result_reads_the_same_elsewhere(forkjoin, hotwait):
    shutil.copyfile(forkjoin.path, hotwait.folder / "copy.hw")
    rows = json.loads(hotwait.output("report", "functions", "--format", "json"))["rows"]
    assert rows == forkjoin.functions


def test_a_cut_result_opens_and_says_so(forkjoin, hotwait):
    (hotwait.folder / "cut.hw").write_bytes(forkjoin.path.read_bytes()[:-1])
    report = json.loads(hotwait.output("report", "functions", "--format", "json"))
    assert report["run"]["truncated"] is True
    assert total(report["rows"], "samples") > 0
    assert only(report["rows"], function="setup")["cpu"] > 0
