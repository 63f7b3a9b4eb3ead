"""The cores that a program could use, and why its threads queue for them."""
import os
import re
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import only, total
from summaries import screen

CPUS = sorted(os.sched_getaffinity(0))
pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="it takes two cores")


def on_cpus(count):
    return ["taskset", "-c", ",".join(map(str, CPUS[:count]))]


def cause(recording):
    """The rest of the finding's first sentence."""
    text = only(recording.rows("summary"), kind="ready")["text"]
    return re.search(r"for a CPU(.*?\.)( |$)", text)[1]


@contextmanager
def control_group(controller, version_1, version_2):
    """A launcher into a new group below our own, with those files."""
    groups = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().split())
    names = next((names for names in groups if controller in names.split(",")), "")
    folder = Path("/sys/fs/cgroup", names, groups.get(names, "/")[1:], f"hotwait-{os.getpid()}")
    try:
        try:
            folder.mkdir()
            for name, text in (version_1 if names else version_2).items():
                with open(folder / name, "r+") as file:
                    file.write(text)
        except OSError as error:
            pytest.skip(f"no control group with {controller} can be made here: {error}")
        yield ["sh", "-c", f'echo $$ >{folder}/cgroup.procs && exec "$@"', "sh"]
    finally:
        for _ in range(100):  # A process that was killed takes a moment to leave.
            with suppress(OSError):
                folder.rmdir()
            if not folder.exists():
                break
            time.sleep(0.05)


@pytest.fixture
def half_a_core():
    with control_group("cpu", {"cpu.cfs_period_us": "100000", "cpu.cfs_quota_us": "50000"},
                       {"cpu.max": "50000 100000"}) as launcher:
        yield launcher


def test_a_quota_is_named_and_forbids_a_gain(engine, workload, half_a_core):
    recording = engine.hotwait().record(workload("quota.c"), under=half_a_core)
    assert recording.run["cpu_quota"] == 0.5
    assert " of a quota of 0.5 cores on average" in screen(recording)
    assert "a quota of 0.5 cores throttles them" in cause(recording)
    assert "serial" not in [row["kind"] for row in recording.rows("summary")]
    throttled = sum(span.end - span.begin - span.cpu for span in recording.spans)
    assert total(recording.rows("threads"), "ready") == pytest.approx(throttled, rel=0.2)


def test_a_program_that_enters_a_group_after_the_start(engine, workload, half_a_core):
    recording = engine.hotwait(privileged=True).record(*half_a_core, workload("bound_threads.c"),
                                                       0.1, 0, 1)
    assert recording.run["cpu_quota"] == 0.5
    assert "a quota of 0.5 cores throttles them" in cause(recording)


@pytest.mark.parallel
def test_ranks_share_their_groups_quota(hotwait, half_a_core):
    for rank in "01":
        hotwait.output("record", "-o", "run", "true", under=half_a_core,
                       env={"PMI_RANK": rank, "PMI_SIZE": "2"})
    assert "of a quota of 0.5 cores" in " ".join(hotwait.output("report").split())


@pytest.mark.parallel
def test_a_comparison_warns_of_another_quota(hotwait, half_a_core):
    hotwait.record("true")
    hotwait.record("true", under=half_a_core)
    assert "different CPU quotas" in hotwait.output("diff", "run-1.hw", "run-2.hw")


@pytest.mark.parallel
def test_a_cpuset_counts(engine):
    files = {"cpuset.cpus": str(CPUS[-1]), "cpuset.mems": "0"}
    with control_group("cpuset", files, files) as launcher:
        assert engine.hotwait().record("true", under=launcher).run["cpus"] == 1


def test_affinity_that_a_launcher_sets_counts(engine, workload):
    recording = engine.hotwait().record(*on_cpus(1), workload("bound_threads.c"), 0.05, 0, 0, 0, 0)
    assert recording.run["cpus"] == 1 and " of 1 core on average" in screen(recording)
    assert cause(recording) == ": more of them want to run than the 1 core can hold."


def busy_seconds(cpu):
    ticks = re.search(rf"^cpu{cpu} (.*)", Path("/proc/stat").read_text(), re.MULTILINE)[1].split()
    return sum(int(ticks[field]) for field in (0, 1, 2, 5, 6, 7)) / os.sysconf("SC_CLK_TCK")


def test_threads_that_share_a_core(engine, workload):
    program, before = workload("bound_threads.c"), busy_seconds(CPUS[1])
    recording = engine.hotwait().record(program, 0.25, 0, 0, options=["-q"], under=on_cpus(2))
    if busy_seconds(CPUS[1]) - before > 0.2:
        pytest.skip("the second core was not idle")
    assert recording.run["cpus"] == 2
    assert cause(recording) == ": they share a core while another is idle."


def test_other_programs_on_the_cores(engine, workload):
    hotwait, program = engine.hotwait(), workload("bound_threads.c")
    with hotwait.spawn(program, 60, 0, 1, under=on_cpus(2)):
        recording = hotwait.record(program, 0.15, 0, 1, under=on_cpus(2))
    assert re.fullmatch(r": other programs use [01]\.\d of the 2 cores\.", cause(recording))
