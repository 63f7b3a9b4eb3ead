"""The time model on programs of other shapes, each against the spans of the same run."""
import pytest

from harness import only, total
from truth import COLUMNS, Truth, assert_close


def check_run(recording, truth, names, columns=COLUMNS):
    for name in names:
        truth.check(recording.function(name), name, columns)
    recording.check_wall_adds_up()


def test_producer_and_consumer(record, workload):
    recording = record(workload("pipeline.cpp"))
    push, pop = "pipeline::Queue::push", "pipeline::Queue::pop"
    truth = Truth(recording.spans, waits=[push, pop])
    check_run(recording, truth, ["pipeline::produce", "pipeline::consume"])
    blocked_most = max(push, pop, key=lambda name: truth.of(name)["wait"])
    truth.check(recording.function(blocked_most), blocked_most)
    assert any("pipeline::consume" in row["text"] and row["seconds"] > recording.run["elapsed"] / 4
               for row in recording.rows("summary"))


def test_more_threads_than_cores(record, workload):
    recording = record(workload("crowd.c"))
    truth = Truth(recording.spans)
    check_run(recording, truth, ["prepare", "crunch", "nibble"])
    for name, threads in (("crunch", 5), ("nibble", 3)):
        assert recording.function(name)["threads"] == threads
        truth.check(recording.function(name), name, ["ready"])


def test_threads_that_live_20_ms(record, workload):
    recording = record(workload("brief_threads.c"), 50, 0.02)
    # Each frame's first thread follows the last frame's first, and so does the second.
    tids = {span.tid for span in Truth(recording.spans).calls("decode")}
    jobs = sorted((span for span in Truth(recording.spans).calls("starting") if span.tid in tids),
                  key=lambda span: span.begin)
    lanes = {span.tid: index % 2 for index, span in enumerate(jobs)}
    check_run(recording, Truth(recording.spans, lane_of=lanes.get), ["decode", "filter"])
    assert recording.function("decode")["threads"] == 2
    assert len(recording.rows("threads")) == 1 + len(jobs)
    assert not [warning for warning in recording.run["warnings"] if "--rate" in warning]


def test_threads_too_short_to_sample_keep_their_totals(record, workload):
    recording = record(workload("brief_threads.c"), 1000, 0.0003)
    recording.check_wall_adds_up()
    assert_close(total(recording.functions, "cpu_self"), recording.run["cpu_total"])
    in_jobs = sum(span.cpu for span in recording.spans if span.name != "starting")
    # The start function also has what a thread's start and end cost, which no span sees.
    assert 0.95 * in_jobs <= recording.function("run_job")["cpu"] <= recording.run["cpu_total"]
    assert any("run_job" in stack for stack in recording.stacks("[unsampled]"))
    assert any("--rate" in warning for warning in recording.run["warnings"])
    assert "--rate" in recording.stderr


def test_recursion_counts_once(record, workload):
    recording = record(workload("recursion.c"))
    check_run(recording, Truth(recording.spans), ["descend", "bottom"], [*COLUMNS, "wall"])
    assert sorted({stack.count("descend") for stack in recording.stacks("bottom")}) == [20, 70]


def test_a_shell_script_and_its_children(script):
    truth = Truth(script.spans, sleeps=["cool_down"])
    check_run(script, truth, ["unpack", "translate", "cool_down", "pack"])
    assert {row["pid"] for row in script.rows("threads")} == {span.tid for span in script.spans}
    script.check_cpu_adds_up()


@pytest.fixture(scope="module")
def two_sleeps(record, workload):
    return record(workload("two_sleeps.c"))


@pytest.mark.parametrize("name", ["short_nap", "long_nap"])
def test_two_sleeps_in_one_loop(two_sleeps, name):
    truth = Truth(two_sleeps.spans, sleeps=["short_nap", "long_nap"])
    check_run(two_sleeps, truth, [name])
    site = only(two_sleeps.rows("waits"), function=name)
    assert site["kind"] == "sleep"
    truth.check(site, name, ["wait", "wall"])


def test_phases_shorter_than_the_sampling_period(record, workload):
    """Chance moves one recording's share by 0.8 points, so two are summed."""
    recordings = [record(workload("phases.c")) for _ in range(2)]
    truths = [Truth(recording.spans, waits=["blocked"]) for recording in recordings]

    def serial_share(wall_of):
        return wall_of("serial") / (wall_of("serial") + wall_of("parallel"))

    assert serial_share(lambda name: sum(each.function(name)["wall"] for each in recordings)) == \
        pytest.approx(serial_share(lambda name: sum(each.wall[name] for each in truths)), abs=0.03)
    for recording in recordings:
        recording.check_wall_adds_up()
