"""What hotwait costs, and how soon it answers, against perf and libdw on the same work."""
import os
import statistics
import subprocess
import time
from functools import partial
from typing import Any, Callable

from bench_harness import Bench
from staging import ROOT

WORKLOADS = ROOT / "tests/workloads/time_model/real_programs"
# The same clock, rate and depth of stack as ours. Watching for BPF programs and caching binaries
# would only make perf slower.
PERF_RECORD = ["perf", "record", "-q", "-e", "cpu-clock:u", "-F", "1000", "-m", "512",
               "--call-graph", "dwarf,63488", "--user-callchains", "--no-bpf-event", "-N",
               "-o", "perf.data"]
PERF_REPORT = ["perf", "report", "-i", "perf.data", "--stdio"]
SLOWDOWN_ROUNDS = 21
CORES = len(os.sched_getaffinity(0))


def prepare(bench: Bench) -> dict[str, list[str]]:
    """Returns the programs that several parts run."""
    if not (bench.folder / "stopwatch").exists():
        bench.compile("bench/stopwatch.c", "stopwatch")
        bench.compile("bench/threads.c", "threads", "-pthread")
        subprocess.run(["c++", "-E", WORKLOADS / "heavy_templates.cpp", "-o", "unit.ii"],
                       check=True, cwd=bench.folder)
        for name in ("query.sql", "word_counts.py"):
            (bench.folder / name).write_text((WORKLOADS / name).read_text())
    compiler = subprocess.check_output(["c++", "-print-prog-name=cc1plus"], text=True).strip()
    return {"sqlite3": ["sqlite3", ":memory:", ".read query.sql"],
            "cc1plus": [compiler, "-quiet", "-O2", "unit.ii", "-o", "/dev/null"],
            "a plain loop": ["./threads", "loop", "1", "400"]}


def prepare_xz(bench: Bench) -> list[str]:
    """After `prepare`. It works on every core."""
    text = (bench.folder / "unit.ii").read_bytes()
    (bench.folder / "text").write_bytes(text[:1 << 20] * 2 * CORES)
    return ["xz", f"-T{CORES}", "--block-size=1MiB", "-c", "text"]


def under_perf(bench: Bench, *words: str) -> list[Any]:
    (bench.folder / "perf.data").unlink(missing_ok=True)
    return bench.run(*PERF_RECORD, *words)


def hold_slowdown(bench: Bench, title: str, command: list[str], target: float) -> None:
    timed = ["./stopwatch", *command]
    ways: list[Callable[..., list[Any]]] = [bench.run, bench.record, partial(under_perf, bench)]
    times: list[list[float]] = [[] for _ in ways]
    for first in range(SLOWDOWN_ROUNDS):
        for way in range(first, first + len(ways)):  # Each takes its turn to follow each.
            times[way % len(ways)].append(ways[way % len(ways)](*timed)[0]["time"])
    bare, ours, perfs = times
    bench.show(f"{title}: against unprofiled", ours, bare, "s", target)
    bench.show(f"{title}: against perf", ours, perfs, "s", 1.02)


def slowdown(bench: Bench) -> None:
    for title, command in prepare(bench).items():
        hold_slowdown(bench, title, command, 1.03)


def all_cores(bench: Bench) -> None:
    prepare(bench)
    hold_slowdown(bench, f"xz -T{CORES}", prepare_xz(bench), 1.05)
    hold_slowdown(bench, "a loop on each core", ["./threads", "loop", str(CORES), "400"], 1.05)


def wakes(bench: Bench) -> None:
    prepare(bench)
    timed = ["./stopwatch", "./threads", "wake", "20000"]
    bench.alternate("two threads wake each other: against perf",
                    lambda: float(bench.record(*timed)[0]["time"]),
                    lambda: float(under_perf(bench, "--switch-events", *timed)[0]["time"]),
                    "s", 1.1, SLOWDOWN_ROUNDS)


def seconds_after_exit(bench: Bench, command: list[str], *options: str) -> float:
    ended = bench.run(bench.hotwait, "record", *options, "--force", "-o", "bench.hw",
                      "./stopwatch", *command, is_quiet=True)[0]["end"]
    return time.monotonic() - float(ended)


def answers(bench: Bench) -> None:
    programs = prepare(bench)
    bench.alternate("hotwait true: against perf record",
                    lambda: bench.cost(bench.hotwait, "--force", "-o", "bench.hw", "true").seconds,
                    lambda: bench.cost(*PERF_RECORD, "true").seconds, "s", 1.0)
    under_perf(bench, *programs["cc1plus"])
    bench.alternate("cc1plus, exit to summary: against perf report",
                    lambda: seconds_after_exit(bench, programs["cc1plus"]),
                    lambda: bench.cost(*PERF_REPORT, "--children", "--no-inline").seconds,
                    "s", 0.5, 5)


def debug_files(bench: Bench) -> None:
    prepare(bench)
    python = ["/usr/bin/python3", "word_counts.py"]
    under_perf(bench, "./stopwatch", *python)
    for view, options in (("functions", ["--inline"]), ("lines", ["--sort", "srcline"])):
        bench.alternate(f"{view} of python3: against perf report",
                        lambda: (seconds_after_exit(bench, python, "-q") +
                                 bench.cost(bench.hotwait, "report", view, "bench.hw").seconds),
                        lambda: bench.cost(*PERF_REPORT, *options).seconds, "s",
                        round(1 / 15, 3), 3)


def sample_size(bench: Bench) -> None:
    query = prepare(bench)["sqlite3"]

    def ours(times: int) -> tuple[int, int]:
        bench.record("./stopwatch", *query[:2], *[query[2], "DROP TABLE sale"] * times)
        return (bench.folder / "bench.hw").stat().st_size, bench.last_run()["samples"]

    def perfs(times: int) -> tuple[int, int]:
        under_perf(bench, "-z", "./stopwatch", *query[:2], *[query[2], "DROP TABLE sale"] * times)
        samples = bench.output("perf", "script", "-i", "perf.data", "-G", "-F", "time").split()
        return (bench.folder / "perf.data").stat().st_size, len(samples)

    our_bytes, perf_bytes = [(long[0] - short[0]) / (long[1] - short[1])
                             for short, long in ((run(4), run(16)) for run in (ours, perfs))]
    bench.limit("sqlite3: a further sample takes", our_bytes, 16, "B")
    bench.show("sqlite3: the same against perf record -z", [our_bytes], [perf_bytes], "B", 0.2)


def unwinding(bench: Bench) -> None:
    rounds = bench.run(bench.build_program("unwind_speed"))
    bench.show("unwinding 30 frames: against libdw", [each["hotwait"] for each in rounds],
               [each["libdw"] for each in rounds], "us", round(1 / 7, 3))


def high_rate(bench: Bench) -> None:
    prepare(bench)
    shares = []
    for _ in range(5):
        bench.record("--rate", "10000", "./threads", "loop", str(CORES), "1500")
        run = bench.last_run()
        shares.append(100 * run["lost"] / (run["lost"] + run["samples"]))
    bench.limit("10 kHz on each core: the samples lost are", statistics.mean(shares), 0.1, "%")


def recorder_memory(bench: Bench) -> None:
    query = prepare(bench)["sqlite3"]

    def peak_mb(times: int) -> float:
        # The program reads the recorder's peak as it ends, which is before any symbols are read.
        status = bench.output(bench.hotwait, "record", "-q", "--force", "-o", "bench.hw", "sh",
                              "-c", '"$@" >/dev/null; grep VmHWM /proc/$PPID/status', "sh",
                              *query[:2], *[query[2], "DROP TABLE sale"] * times)
        return int(status.split()[1]) * 1024 / 1e6

    short, long = peak_mb(4), peak_mb(40)
    bench.show("recorder's memory: against a tenth of the run", [long], [short], "MB", 1.2)
    bench.limit("recorder's memory: before symbols it is", long, 100, "MB")
