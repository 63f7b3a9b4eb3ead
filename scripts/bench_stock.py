"""What most users get: the timer engine, and the tarball."""
import statistics
import subprocess
import time
from functools import partial

from bench_harness import Bench
from bench_peers import SLOWDOWN_ROUNDS, prepare, prepare_xz

TIMER = ["--engine", "timer"]
PYTHON = ["/usr/bin/python3", "word_counts.py"]


def seconds_to_answer(bench: Bench, hotwait: str, command: list[str], view: str | None,
                      *options: str) -> float:
    """From the program's exit to the end of that view, or else of the summary."""
    ended = bench.run(hotwait, "record", *options, *["-q"] * bool(view), "--force", "-o",
                      "bench.hw", "./stopwatch", *command, is_quiet=True)[0]["end"]
    if view:
        bench.cost(hotwait, "report", view, "bench.hw")
    return time.monotonic() - float(ended)


def timer(bench: Bench) -> None:
    programs = {**prepare(bench), "xz": prepare_xz(bench)}
    for title in ("sqlite3", "cc1plus", "xz"):
        timed = ["./stopwatch", *programs[title]]
        bench.alternate(f"{title} under the timer: against unprofiled",
                        lambda: float(bench.record(*TIMER, *timed)[0]["time"]),
                        lambda: float(bench.run(*timed)[0]["time"]), "s", 1.02, SLOWDOWN_ROUNDS)

    def size_and_samples(times: int) -> tuple[int, int]:
        query = programs["sqlite3"]
        bench.record(*TIMER, "./stopwatch", *query[:2], *[query[2], "DROP TABLE sale"] * times)
        return (bench.folder / "bench.hw").stat().st_size, bench.last_run()["samples"]

    short, long = size_and_samples(4), size_and_samples(16)
    bench.limit("sqlite3: a further sample of the timer takes",
                (long[0] - short[0]) / (long[1] - short[1]), 64, "B")
    bench.limit("python3 under the timer, exit to functions", statistics.median(
        seconds_to_answer(bench, bench.hotwait, PYTHON, "functions", *TIMER) for _ in range(3)),
        0.5, "s")


def tarball(bench: Bench) -> None:
    """The measures of `answers` and `debug_files`, against the native build."""
    archive = next(bench.build.glob("dist/*.tar.gz"), None)
    if not archive:
        print("The tarball is not measured: `make dist` makes it.")
        return
    subprocess.run(["tar", "-xf", archive, "-C", bench.folder], check=True)
    both = [str(next(bench.folder.glob("hotwait-*/bin/hotwait"))), bench.hotwait]
    compiler = prepare(bench)["cc1plus"]

    def start_and_end(hotwait: str) -> float:
        return bench.cost(hotwait, "--force", "-o", "bench.hw", "true").seconds

    bench.alternate("tarball, hotwait true: against native", partial(start_and_end, both[0]),
                    partial(start_and_end, both[1]), "s", 1.1, SLOWDOWN_ROUNDS)
    for title, command, view in (("cc1plus to summary", compiler, None),
                                 ("python3 to functions", PYTHON, "functions"),
                                 ("python3 to lines", PYTHON, "lines")):
        ours, native = (partial(seconds_to_answer, bench, each, command, view) for each in both)
        bench.alternate(f"tarball, {title}: against native", ours, native, "s", 1.1, 5)
