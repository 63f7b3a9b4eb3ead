"""Runs the programs of `make bench` as an ordinary user, and prints each figure with its target."""
import json
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, NamedTuple

from staging import AS_USER, ROOT, install

ROUNDS = 9


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, folder: Path, build: Path, itt: Path, long_seconds: int) -> None:
        self.folder = folder
        self.build = build
        self.itt = [f"-I{itt}/include", f"{itt}/lib/libittnotify.a", "-ldl"]
        self.long_seconds = long_seconds
        self.hotwait = install(build, folder)
        self.environment = {**os.environ, "HOME": str(folder), "DEBUGINFOD_URLS": ""}
        self.missed = 0

    def compile(self, source: str, output: str, *flags: str) -> None:
        subprocess.run(["cc", "-O2", "-g", f"-I{ROOT}/include", f"-I{ROOT}/tests/workloads/support",
                        str(ROOT / source), *flags, *self.itt,
                        "-o", str(self.folder / output)], check=True)

    def build_program(self, name: str) -> str:
        """One of bench/inside. Returns its path."""
        subprocess.run(["cmake", "--build", self.build, "--target", name], check=True,
                       stdout=subprocess.DEVNULL)
        return str(shutil.copy(self.build / name, self.folder))

    def output(self, *command: str, is_quiet: bool = False) -> str:
        return subprocess.run([*AS_USER, *command], check=True, cwd=self.folder, text=True,
                              env=self.environment, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL if is_quiet else None).stdout

    def run(self, *command: str, is_quiet: bool = False) -> list[Any]:
        """The JSON objects that it printed: one in all, or one a line."""
        text = self.output(*command, is_quiet=is_quiet)
        whole = text.startswith('{"view"')
        return [json.loads(part) for part in ([text] if whole else text.splitlines())]

    def record(self, *words: str) -> list[Any]:
        return self.run(self.hotwait, "record", "-q", "--force", "-o", "bench.hw", *words)

    def report(self, view: str, result: str = "bench.hw") -> Any:
        return self.run(self.hotwait, "report", view, result, "--format", "json")[0]

    def last_run(self) -> Any:
        return self.report("threads")["run"]

    def cost(self, *command: str) -> Cost:
        start = time.monotonic()
        child = subprocess.Popen([*AS_USER, *command], cwd=self.folder, env=self.environment,
                                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
        return Cost(time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6)

    def show(self, measure: str, ours: list[float], peers: list[float], unit: str,
             target: float) -> None:
        ratios = sorted(our / peer for our, peer in zip(ours, peers))
        ratio = statistics.median(ratios)
        self.missed += ratio > target
        print(f"{measure:50} {statistics.median(ours):8.3g} {statistics.median(peers):8.3g} "
              f"{unit:3} {ratio:6.3f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})  "
              f"{'within' if ratio <= target else 'OVER'} {target}x", flush=True)

    def alternate(self, measure: str, ours: Callable[[], float], peer: Callable[[], float],
                  unit: str, target: float, rounds: int = ROUNDS) -> None:
        runs = [(ours(), peer()) for _ in range(rounds)]
        self.show(measure, [run[0] for run in runs], [run[1] for run in runs], unit, target)

    def limit(self, measure: str, ours: float, most: float, unit: str) -> None:
        self.missed += ours > most
        print(f"{measure:50} {ours:8.4g} {'':8} {unit:3} "
              f"{'within' if ours <= most else 'OVER'} {most:g} {unit}", flush=True)
