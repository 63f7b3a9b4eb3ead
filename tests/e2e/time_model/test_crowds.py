"""With far more busy threads than cores, the recorder gets little CPU time, and is still right."""
import json
import os
import re
from pathlib import Path

import pytest

from harness import Recording, outcome, succeeded, total


def shares_by_session():
    """Whether the kernel gives each session its share of the CPUs. A CPU cgroup overrides that."""
    switch = Path("/proc/sys/kernel/sched_autogroup_enabled")
    if not switch.exists() or switch.read_text() != "1\n":
        return False
    group = re.search(r":(?:\w+,)*cpu(?:,\w+)*:(.*)", Path("/proc/self/cgroup").read_text())
    if group:
        return group[1] == "/" and Path("/sys/fs/cgroup/cpu/release_agent").exists()
    enabled = Path("/sys/fs/cgroup/cgroup.subtree_control")
    return enabled.exists() and "cpu" not in enabled.read_text().split() and \
        not Path("/sys/fs/cgroup/cpu.weight").exists()


def two_cpus():
    """So that the recorder has no free CPU to go to."""
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]


def cpu_in(recording, name):
    return total([row for row in recording.functions if row["function"] == name], "cpu")


def check_crowd(recording, truth, threads, unplaced):
    """The functions may lack only what the rows named in `unplaced` hold."""
    work = truth["early"] + truth["late"]
    missing = sum(cpu_in(recording, name) for name in unplaced)
    for name in "early", "late":
        assert truth[name] - missing - 0.1 * work <= cpu_in(recording, name) \
            <= truth[name] + 0.1 * work
    assert cpu_in(recording, "[kernel]") <= truth["all"] - work + 0.05 * work
    assert len(recording.rows("threads")) == threads + 1
    recording.check_wall_adds_up()
    recording.check_cpu_adds_up()
    return missing / work


@pytest.mark.parametrize("threads", [200, 2000])
def test_busy_threads(engine, workload, threads):
    recording = engine.hotwait().record(workload("busy_crowd.c"), threads, 0.8, under=two_cpus())
    truth = json.loads(recording.stdout)
    assert truth["all"] <= recording.run["cpu_total"] + 0.001 <= truth["all"] + 0.1
    if engine.name == "perf" and not shares_by_session():
        assert check_crowd(recording, truth, threads, ["[unrecorded]"]) < 0.6
        return
    # Each of 2,000 threads runs for about a millisecond, and most fall between the timer's ticks.
    is_too_brief = engine.name == "timer" and threads == 2000
    assert check_crowd(recording, truth, threads, ["[unsampled]"] if is_too_brief else []) < 0.8
    assert recording.run["lost"] == 0 and cpu_in(recording, "[unrecorded]") == 0


def test_attaching_to_them(hotwait, workload):
    # In one session with the recorder, as when both are started from one shell.
    script = ('mkfifo ready go; "$1" 200 0.6 wait <go >ready & exec 3>go 4<ready; read line <&4; '
              '"$0" record -o run.hw --pid $! & '
              'until "$0" control status run.hw >/dev/null 2>&1; do sleep 0.01; done; '
              'echo >&3; cat <&4; wait $!')
    with hotwait.spawn("sh", "-c", script, hotwait.program, workload("busy_crowd.c"),
                       under=two_cpus()) as process:
        recording = Recording(hotwait, hotwait.folder / "run.hw", succeeded(outcome(process)))
    missing = check_crowd(recording, json.loads(recording.stdout), 200, ["[unrecorded]"])
    assert missing == 0 == recording.run["lost"] if shares_by_session() else missing < 0.6
