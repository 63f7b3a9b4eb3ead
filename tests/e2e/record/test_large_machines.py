"""Rings only for the program's CPUs, and the small ones that a large machine allows."""
import os
import re

import pytest

from harness import Recording, outcome, total
from markup import check_warned

CPUS = sorted(os.sched_getaffinity(0))
ON_FIRST, ON_LAST = (["taskset", "-c", str(cpu)] for cpu in (CPUS[0], CPUS[-1]))
LIST_RINGS = "grep perf_event /proc/$PPID/maps"
two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="it takes two cores")


def ring_sizes(text):
    return [int(end, 16) - int(start, 16)
            for start, end in re.findall(r"^(\w+)-(\w+) .*perf_event", text, re.MULTILINE)]


@pytest.mark.parallel
def test_rings_are_for_the_allowed_cpus_and_pin_little(new_hotwait):
    hotwait = new_hotwait(privileged=True)
    assert len(ring_sizes(hotwait.record("sh", "-c", LIST_RINGS, under=ON_LAST).stdout)) == 2
    sizes = ring_sizes(hotwait.record("sh", "-c", LIST_RINGS).stdout)
    assert len(sizes) == 2 * len(CPUS) and sum(sizes) <= max(16 << 20, len(CPUS) << 18)


@two_cpus
def test_a_program_is_followed_to_another_cpu(engine, workload):
    script = '"$0" pack 0.1 & "$0" unpack 0.1; wait'
    recording = engine.hotwait().record(*ON_LAST, "sh", "-c", script, workload("stage.c"),
                                        under=ON_FIRST)
    threads = recording.rows("threads")
    assert sorted(row["process"] for row in threads) == ["sh", "stage", "stage"]
    for name in "pack", "unpack":
        assert recording.stacks(name)[0][:2] == [name, "main"]
        assert recording.function(name)["cpu"] == pytest.approx(0.1, abs=0.03)
    assert total(threads, "cpu") == pytest.approx(recording.run["cpu_total"], rel=0.15)
    assert recording.run["cpus"] == 1
    if engine.name == "perf":
        check_warned(recording, "moved to CPUs")


@two_cpus
def test_so_is_a_running_process(hotwait, workload):
    with hotwait.spawn("sh", "-c", 'echo up; read line; exec "$@"', "sh", *ON_LAST,
                       workload("stage.c"), "pack", 0.2, under=ON_FIRST) as target:
        target.stdout.readline()
        with hotwait.spawn(hotwait.program, "record", "--pid", target.pid) as recorder:
            assert "attached" in recorder.stderr.readline()
            with open(f"/proc/{recorder.pid}/maps") as maps:
                assert len(ring_sizes(maps.read())) == 2
            print(file=target.stdin, flush=True)
            recording = Recording(hotwait, hotwait.folder / "hotwait-001.hw", outcome(recorder))
    assert recording.function("pack")["cpu"] == pytest.approx(0.2, abs=0.04)


def test_the_compilers_stacks_are_whole_in_small_rings(hotwait, workload, sources):
    library = workload("small_rings.c", flags=["-shared", "-fPIC"], name="small_rings.so")
    script = LIST_RINGS + 2 * f"; g++ -O2 -c {sources}/heavy_templates.cpp"
    recording = hotwait.record("sh", "-c", script, env={"LD_PRELOAD": str(library)})
    assert max(ring_sizes(recording.stdout)) == (128 + 4) << 10
    assert recording.run["complete_stacks"] >= 0.99
    assert recording.run["samples"] == pytest.approx(1000 * recording.run["cpu_total"], rel=0.25)
