"""Prints each performance figure beside its peer's from the same run, as an ordinary user."""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import chromium
from itt_static import MISSING, itt_prefix

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 9
TASKS = 10_000_000
MPIRUN = ("mpirun.openmpi --oversubscribe --mca plm isolated --mca pml ob1 --mca btl self,vader "
          "--mca oob_tcp_if_include lo").split()
# Gives the milliseconds that each of 40 turns of the wheel takes to draw. Reading a pixel makes
# the browser finish drawing, which it would otherwise do later.
ZOOM = """
    const done = arguments[0], canvas = document.querySelector('canvas'), times = [];
    const copy = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
    (function turn() {
        let start;
        requestAnimationFrame(() => start = performance.now());
        canvas.dispatchEvent(new WheelEvent('wheel', {
            clientX: 900, clientY: 150, deltaY: times.length < 20 ? -200 : 200}));
        requestAnimationFrame(() => {
            copy.drawImage(canvas, 0, 0);
            copy.getImageData(0, 0, 1, 1);
            times.push(performance.now() - start);
            setTimeout(() => times.length < 40 ? turn() : done(times), 20);
        });
    })();
"""


class Bench:
    def __init__(self, folder: Path, itt: Path) -> None:
        self.folder = folder
        self.itt = [f"-I{itt}/include", f"{itt}/lib/libittnotify.a", "-ldl"]
        self.hotwait = str(folder / "bin/hotwait")
        self.missed = 0

    def compile(self, source: str, output: str, *flags: str) -> None:
        subprocess.run(["cc", "-O2", "-g", f"-I{ROOT}/include", str(ROOT / source), *flags,
                        *self.itt, "-o", str(self.folder / output)], check=True)

    def run(self, *command: str) -> list[Any]:
        """The JSON objects that it printed: one in all, or one a line."""
        as_nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        text = subprocess.run([*(as_nobody if os.geteuid() == 0 else []), *command], check=True,
                              cwd=self.folder, stdout=subprocess.PIPE, text=True).stdout
        whole = text.startswith('{"view"')
        return [json.loads(part) for part in ([text] if whole else text.splitlines())]

    def record(self, *words: str) -> list[Any]:
        return self.run(self.hotwait, "record", "-q", "--force", "-o", "bench.hw", *words)

    def show(self, measure: str, ours: list[float], peers: list[float], unit: str,
             target: float) -> None:
        ratios = sorted(our / peer for our, peer in zip(ours, peers))
        ratio = statistics.median(ratios)
        self.missed += ratio > target
        print(f"{measure:46} {statistics.median(ours):8.3g} {statistics.median(peers):8.3g} "
              f"{unit:3} {ratio:5.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})  "
              f"{'within' if ratio <= target else 'OVER'} {target}x", flush=True)

    def plugin(self) -> None:
        self.compile("tests/workloads/plugin.c", "libplugin.so", "-shared", "-fPIC")
        self.compile("tests/workloads/plugin_host.c", "plugin_host")
        command = ["./plugin_host", "./libplugin.so", "100000"]

        def seconds(spans: list[Any]) -> float:
            return float(next(span["end"] - span["begin"] for span in spans
                              if span["name"] == "main"))

        runs = [(seconds(self.record("--start-paused", *command)), seconds(self.run(*command)))
                for _ in range(ROUNDS)]
        self.show("plugin_host, 100,000 calls: against unprofiled", [run[0] for run in runs],
                  [run[1] for run in runs], "s", 1.05)

    def pairs(self) -> None:
        self.compile("bench/annotations.c", "annotations")
        kinds = {"itt_task": "ITT task", "task": "hotwait.h task", "itt_pause": "ITT pause",
                 "pause": "hotwait.h pause"}
        rounds = self.record("./annotations", "50000", str(5 * ROUNDS), "clock", *kinds)
        for kind, title in kinds.items():
            self.show(f"{title} pair: against 2 clock_gettime", [each[kind] for each in rounds],
                      [each["clock"] for each in rounds], "ns", 1.0)

    def many_tasks(self) -> None:
        self.record("./annotations", str(TASKS), "1", "itt_task")
        start = time.monotonic()
        report, = self.run(self.hotwait, "report", "tasks", "--format", "json")
        seconds = time.monotonic() - start
        kept = sum(row["count"] for row in report["rows"])
        self.missed += kept != TASKS
        print(f"{kept:,} of {TASKS:,} tasks in a tight loop kept; "
              f"{(self.folder / 'bench.hw').stat().st_size / kept:.1f} bytes each, "
              f"reported in {seconds:.1f} s")

    def locks(self) -> None:
        self.compile("bench/locks.c", "locks", "-pthread")
        for mode, title in (("alone", "one thread"), ("threaded", "threads")):
            rounds = self.record("./locks", mode)
            direct = [each["direct"] for each in rounds]
            wrapped = [each["wrapped"] for each in rounds]
            self.show(f"free mutex, {title}: against libc's pair", wrapped, direct, "ns",
                      round(1 + 5 / statistics.median(direct), 2))
            self.limit(f"free mutex, {title}: a pair costs more by",
                       statistics.median(a - b for a, b in zip(wrapped, direct)), 5, "ns")
        for mode, key, title, target in (
                ("contended", "time", "two threads on one mutex", 1.15),
                ("hot_and_rare", "time", "a hot lock and a rare one", 1.10),
                ("hot_and_rare", "rare_waited", "waits for the rare one", 1.20)):
            runs = [(self.record("./locks", mode)[0][key], self.run("./locks", mode)[0][key])
                    for _ in range(2 * ROUNDS + 1 if key == "time" else 3)]
            self.show(f"{title}: against unprofiled", [run[0] for run in runs],
                      [run[1] for run in runs], "s", target)

    def regions(self) -> None:
        for compiler in ("gcc", "clang"):
            subprocess.run([compiler, "-O2", "-g", "-fopenmp", str(ROOT / "bench/regions.c"),
                            "-o", str(self.folder / "regions")], check=True)
            runs = [(self.record("./regions")[0]["time"], self.run("./regions")[0]["time"])
                    for _ in range(ROUNDS)]
            self.show(f"100,000 regions by {compiler}: against unprofiled",
                      [run[0] for run in runs], [run[1] for run in runs], "s", 1.10)
            report, = self.run(self.hotwait, "report", "regions", "--format", "json")
            self.limit(f"100,000 regions by {compiler}: miscounted by",
                       abs(100_000 - sum(row["count"] for row in report["rows"])), 0, "")

    def limit(self, measure: str, ours: float, most: float, unit: str) -> None:
        self.missed += ours > most
        print(f"{measure:46} {ours:8.3g} {'':8} {unit:3} "
              f"{'within' if ours <= most else 'OVER'} {most:g} {unit}", flush=True)

    def summary(self, result: str) -> tuple[float, float]:
        """The seconds and the MiB that it takes."""
        start = time.monotonic()
        report = subprocess.Popen([self.hotwait, "report", result], cwd=self.folder,
                                  stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(report.pid, 0)
        self.missed += status != 0
        return time.monotonic() - start, usage.ru_maxrss / 1024

    def open_report(self, title: str) -> Any:
        """Times the summary, and returns the threads view."""
        seconds, size = self.summary("bench.hw")
        self.limit(f"{title}: the report takes", seconds, 10, "s")
        self.limit(f"{title}: the report needs", size, 1024, "MiB")
        return self.run(self.hotwait, "report", "threads", "--format", "json")[0]

    def large_build(self) -> None:
        (self.folder / "unit.c").write_text("int twice(int x) { return 2 * x; }\n")
        self.record("sh", "-c", "for i in $(seq 334); do cc -O2 -c unit.c; done")
        self.open_report("a build of 1,000 processes")

    def long_run(self, seconds: int) -> None:
        self.record("sh", "-c", f"timeout {seconds} xz -T8 -1 </dev/urandom >/dev/null; true")
        title = f"xz -T8 for {seconds} s"
        threads = self.open_report(title)
        allowance = 4 * sum(row["switches"] for row in threads["rows"])
        size = (self.folder / "bench.hw").stat().st_size - allowance
        self.limit(f"{title}: a minute of CPU adds", size / 1e6 / threads["run"]["cpu_total"] * 60,
                   2, "MB")

    def ranks(self) -> None:
        """The files are links to the two that a real job left."""
        subprocess.run(["mpicc.openmpi", "-O2", "-g", str(ROOT / "tests/workloads/mpi_ranks.c"),
                        "-o", str(self.folder / "solver")], check=True)
        self.run("sh", "-c", 'HOME=$PWD "$@" >/dev/null', "-", *MPIRUN, "-n", "2", self.hotwait,
                 "record", "-q", "-o", "real", "./solver", "0.7", "100")
        for count in 256, 1024:
            (self.folder / str(count)).mkdir()
            for rank in range(count):
                os.link(self.folder / f"real/rank-{rank % 2}.hw",
                        self.folder / f"{count}/rank-{rank}.hw")
        runs = [(self.summary("1024"), self.summary("256")) for _ in range(3)]
        size = sum(path.stat().st_size for path in (self.folder / "1024").iterdir())
        print(f"1,024 copies of 2 ranks' files, {size / 1e6:.0f} MB in all")
        self.show("1,024 ranks: against 4 times 256", [run[0][0] for run in runs],
                  [4 * run[1][0] for run in runs], "s", 1.2)
        self.limit("1,024 ranks: the report needs", max(run[0][1] for run in runs), 953, "MiB")

    def page(self) -> None:
        if not chromium.is_installed():
            sys.exit(chromium.MISSING)
        self.compile("bench/page.c", "page", "-pthread")
        self.record("--rate", "20000", "./page", "27")
        tasks, = self.run(self.hotwait, "report", "tasks", "--format", "json")
        counts = tasks["run"]["samples"], sum(row["count"] for row in tasks["rows"])
        print("A page of {:,} samples and {:,} tasks".format(*counts))
        self.limit("page: short of a million by", max(10**6 - min(counts), 0), 0, "")
        self.run(self.hotwait, "export", "-o", "bench.html")
        page = self.folder / "bench.html"
        self.limit("page: its size is", page.stat().st_size / 1e6, 20, "MB")
        with chromium.browser(1920, 1080) as driver:
            self.limit("page: it is first drawn after",
                       statistics.median(chromium.load(driver, page) for _ in range(3)), 3, "s")
            times = driver.execute_async_script(ZOOM)
            threads, = self.run(self.hotwait, "report", "threads", "--format", "json")
            chromium.load(driver, page, f"thread={threads['rows'][0]['tid']}")
            times += driver.execute_async_script(ZOOM)  # With that thread's calls.
        self.limit("page: the median zoom is redrawn in", statistics.median(times), 50, "ms")
        self.limit("page: the slowest of 80 in", max(times), 50, "ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--seconds", type=int, default=20, help="of the long run")
    parser.add_argument("--only", nargs="+", metavar="PART", help="such as locks")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    itt = itt_prefix(build)
    if not itt:
        sys.exit(MISSING)
    with tempfile.TemporaryDirectory() as name:
        subprocess.run(["cmake", "--install", str(build), "--prefix", name], check=True,
                       stdout=subprocess.DEVNULL)
        if os.geteuid() == 0:
            shutil.chown(name, 65534)
        bench = Bench(Path(name), itt)
        print(f"{'':46} {'hotwait':>8} {'peer':>8}     median ratio (range)")
        parts: dict[str, Callable[[], None]] = {
            "plugin": bench.plugin, "pairs": bench.pairs, "tasks": bench.many_tasks,
            "locks": bench.locks, "regions": bench.regions, "build": bench.large_build,
            "ranks": bench.ranks, "page": bench.page,
            "long": lambda: bench.long_run(arguments.seconds)}
        for part, measure in parts.items():
            if part in (arguments.only or parts):
                measure()
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
