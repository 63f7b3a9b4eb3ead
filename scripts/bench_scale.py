"""Runs that are large in one way each: waiters, stacks, switches, mutexes, or contention."""
import statistics
from functools import partial

from bench_harness import Bench, Cost

TRIES = 3


def record_as(bench: Bench, result: str, *words: str) -> None:
    bench.compile("bench/scale.c", "scale", "-pthread")
    bench.record(*words)
    (bench.folder / "bench.hw").rename(bench.folder / result)


def summary_cost(bench: Bench, result: str) -> Cost:
    costs = [bench.cost(bench.hotwait, "report", result) for _ in range(TRIES)]
    return Cost(statistics.median(cost.seconds for cost in costs),
                max(cost.megabytes for cost in costs))


def seconds_of(bench: Bench, *words: str) -> float:
    return bench.cost(bench.hotwait, *words).seconds


def run_time(bench: Bench, is_recorded: bool, *words: str) -> float:
    printed = bench.record("./scale", *words) if is_recorded else bench.run("./scale", *words)
    return float(printed[0]["time"])


def waiters(bench: Bench) -> None:
    for count in "200", "2000":
        record_as(bench, f"{count}.hw", "./scale", "queue", count)
    for title, words in ("summary", ["report"]), ("page", ["export", "-o", "queue.html"]):
        bench.alternate(f"{title} of 2,000 waiters: against 200",
                        partial(seconds_of, bench, *words, "-r", "2000.hw"),
                        partial(seconds_of, bench, *words, "-r", "200.hw"), "s", 2.5, 5)


def stacks(bench: Bench) -> None:
    record_as(bench, "stacks.hw", "-F", "20000", "./scale", "stacks", "15")
    samples = bench.report("threads", "stacks.hw")["run"]["samples"]
    print(f"{samples:,} samples in mostly different stacks")
    cost = summary_cost(bench, "stacks.hw")
    bench.limit("stacks: the summary takes", cost.seconds, 2, "s")
    bench.limit("stacks: the summary needs", cost.megabytes, 400, "MB")


def switches(bench: Bench) -> None:
    """A real run that is too long to hold. The target would read 100 million in 30 s."""
    record_as(bench, "switches.hw", "./scale", "switches", "15")
    count = sum(row["switches"] for row in bench.report("threads", "switches.hw")["rows"])
    cost = summary_cost(bench, "switches.hw")
    bench.limit(f"{count:,} switches: each takes the summary", cost.seconds / count * 1e9, 300,
                "ns")
    bench.limit("the same: the summary needs", cost.megabytes, 1000, "MB")


def quiet_mutexes(bench: Bench) -> None:
    words = "mutexes", "10000000"
    record_as(bench, "mutexes.hw", "./scale", *words)
    bench.alternate("10 million quiet mutexes: against unprofiled",
                    partial(run_time, bench, True, *words), partial(run_time, bench, False, *words),
                    "s", 1.5, TRIES)
    cost = summary_cost(bench, "mutexes.hw")
    bench.limit("the same: the summary takes", cost.seconds, 0.5, "s")
    bench.limit("the same: the summary needs", cost.megabytes, 100, "MB")


def contention(bench: Bench) -> None:
    """To run faster is a disturbance too, so each is also held the other way round."""
    bench.compile("bench/scale.c", "scale", "-pthread")
    for inside, outside in ("0", "0"), ("100", "100"), ("3000", "1300"):
        runs = [[run_time(bench, is_recorded, "contend", inside, outside)
                 for is_recorded in (True, False)] for _ in range(7)]
        ours, bare = ([run[side] for run in runs] for side in (0, 1))
        bench.show(f"{inside} steps locked, {outside} not: against unprofiled", ours, bare, "s",
                   1.15)
        bench.show("the same, unprofiled: against hotwait", bare, ours, "s", round(1 / 0.85, 2))
