"""What Python code pays for having its frames read, beside py-spy."""
import shutil
import statistics
import subprocess

from bench_harness import Bench
from conda_forge import conda_prefix
from staging import AS_USER, ROOT

ROUNDS = 15
# The last two are mostly system calls and context switches, and no Python code to speak of.
TARGETS = {"library": 1.04, "deep_calls": 1.04, "busy_threads": 1.04, "system_calls": 1.3,
           "hand_overs": 1.5}


def seconds_under(bench: Bench, launcher: list[str], work: str) -> float:
    """py-spy may fail as its child ends, so the status is not asked."""
    printed = subprocess.run([*AS_USER, *launcher, "/usr/bin/python3", "python_work.py", work],
                             cwd=bench.folder, env=bench.environment, text=True,
                             capture_output=True).stdout
    return float(printed.partition('{"time": ')[2].partition("}")[0])


def python(bench: Bench) -> None:
    shutil.copy(ROOT / "bench/python_work.py", bench.folder)
    record = [bench.hotwait, "record", "-q", "--force", "-o", "bench.hw"]
    ways: dict[str, list[str]] = {"unprofiled": [], "perf events": record,
                                  "the timer": [*record, "--engine", "timer"]}
    if spy := conda_prefix(bench.build / "py-spy", "--no-deps", "py-spy"):
        ways["py-spy"] = [str(shutil.copy(spy / "bin/py-spy", bench.folder)), "record", "--native",
                          "-o", "spy.txt", "-f", "raw", "--"]
    for work, target in TARGETS.items():
        times: dict[str, list[float]] = {way: [] for way in ways}
        for first in range(ROUNDS):
            for way in [*ways, *ways][first % len(ways):][:len(ways)]:
                times[way].append(seconds_under(bench, ways[way], work))
        for way in "perf events", "the timer":
            bench.show(f"Python, {work}, {way}: against unprofiled", times[way],
                       times["unprofiled"], "s", target)
        if spy:
            ratio = statistics.median(
                its / bare for its, bare in zip(times["py-spy"], times["unprofiled"]))
            print(f"{'  py-spy record --native, at its 100 Hz':72} {ratio:6.3f}x", flush=True)
