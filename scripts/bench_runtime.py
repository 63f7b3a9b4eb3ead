"""What annotations, locks and regions cost the profiled program."""
import statistics
import subprocess
from typing import Any

from bench_harness import ROUNDS, Bench
from staging import ROOT


def plugin(bench: Bench) -> None:
    bench.compile("tests/workloads/time_model/plugin.c", "libplugin.so", "-shared", "-fPIC")
    bench.compile("tests/workloads/time_model/plugin_host.c", "plugin_host")
    command = ["./plugin_host", "./libplugin.so", "100000"]

    def seconds(spans: list[Any]) -> float:
        return float(next(span["end"] - span["begin"] for span in spans
                          if span["name"] == "main"))

    bench.alternate("plugin_host, 100,000 calls: against unprofiled",
                    lambda: seconds(bench.record("--start-paused", *command)),
                    lambda: seconds(bench.run(*command)), "s", 1.05)


def pairs(bench: Bench) -> None:
    bench.compile("bench/annotations.c", "annotations")
    kinds = {"itt_task": "ITT task", "task": "hotwait.h task", "itt_pause": "ITT pause",
             "pause": "hotwait.h pause"}
    rounds = bench.record("./annotations", "50000", str(5 * ROUNDS), "clock", *kinds)
    for kind, title in kinds.items():
        bench.show(f"{title} pair: against 2 clock_gettime", [each[kind] for each in rounds],
                   [each["clock"] for each in rounds], "ns", 1.0)


def locks(bench: Bench) -> None:
    bench.compile("bench/locks.c", "locks", "-pthread")
    for mode, title in (("alone", "one thread"), ("threaded", "threads")):
        rounds = bench.record("./locks", mode)
        direct = [each["direct"] for each in rounds]
        wrapped = [each["wrapped"] for each in rounds]
        bench.show(f"free mutex, {title}: against libc's pair", wrapped, direct, "ns",
                   round(1 + 5 / statistics.median(direct), 2))
        bench.limit(f"free mutex, {title}: a pair costs more by",
                    statistics.median(a - b for a, b in zip(wrapped, direct)), 5, "ns")
    for mode, key, title, target in (
            ("contended", "time", "two threads on one mutex", 1.15),
            ("hot_and_rare", "time", "a hot lock and a rare one", 1.10),
            ("hot_and_rare", "rare_waited", "waits for the rare one", 1.20)):
        bench.alternate(f"{title}: against unprofiled",
                        lambda: float(bench.record("./locks", mode)[0][key]),
                        lambda: float(bench.run("./locks", mode)[0][key]),
                        "s", target, 2 * ROUNDS + 1 if key == "time" else 3)


def regions(bench: Bench) -> None:
    for compiler in ("gcc", "clang"):
        subprocess.run([compiler, "-O2", "-g", "-fopenmp", str(ROOT / "bench/regions.c"),
                        "-o", str(bench.folder / "regions")], check=True)
        bench.alternate(f"100,000 regions by {compiler}: against unprofiled",
                        lambda: float(bench.record("./regions")[0]["time"]),
                        lambda: float(bench.run("./regions")[0]["time"]), "s", 1.10, 2 * ROUNDS + 3)
        report = bench.report("regions")
        bench.limit(f"100,000 regions by {compiler}: miscounted by",
                    abs(100_000 - sum(row["count"] for row in report["rows"])), 0, "")
