"""What it costs the profiled program that its waits and wake-ups are seen, on each engine."""
import statistics
import subprocess
from functools import partial

from bench_harness import Bench
from staging import ROOT, install

ENGINES = ("perf", "timer")
ROUNDS = 21
FIRST_RELEASE = "a6559ab"  # It timed no calls.
REDIS_SCRIPT = """
"$@" redis-server --port 0 --unixsocket redis.sock --save '' >/dev/null &
for _ in $(seq 250); do [ ! -S redis.sock ] || break; sleep 0.02; done
redis-benchmark -s redis.sock -t set -n 100000 --csv | tail -1 | cut -d '"' -f 4
redis-cli -s redis.sock shutdown
wait
"""


def calls(bench: Bench) -> None:
    bench.compile("bench/calls.c", "calls")
    for engine in ENGINES:
        # Where the loader puts the code changes a figure by 10 ns, so there are many runs.
        rounds = [each for _ in range(9)
                  for each in bench.record("--engine", engine, "./calls", "quick")]
        for call in ("write", "pread", "recv", "poll", "pipe", "fwrite", "fprintf"):
            bench.limit(f"{call} that does not block, {engine}: costs more by", statistics.median(
                each[f"{call} wrapped"] - each[f"{call} direct"] for each in rounds), 30, "ns")


def redis(bench: Bench) -> None:
    def microseconds(*launcher: str) -> float:
        return 1e6 / float(bench.output("sh", "-c", REDIS_SCRIPT, "sh", *launcher))

    for engine in ENGINES:
        bench.alternate(f"a request to Redis, {engine}: against unprofiled",
                        partial(microseconds, bench.hotwait, "record", "-q", "--force", "-o",
                                "bench.hw", "--engine", engine),
                        microseconds, "us", round(1 / 0.9, 3), ROUNDS)


def build_first_release(bench: Bench) -> str:
    source, folder = bench.build / "first-release", bench.folder / "first-release"
    source.mkdir(exist_ok=True)
    folder.mkdir()
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", FIRST_RELEASE])
    subprocess.run(["tar", "-x", "-C", source], input=archive, check=True)
    subprocess.run(["make", "-C", source, "BUILD=build"], check=True, stdout=subprocess.DEVNULL)
    return install(source / "build", folder)


def ping_pong(bench: Bench) -> None:
    def seconds(hotwait: str, engine: str) -> float:
        return float(bench.run(hotwait, "record", "-q", "--force", "-o", "bench.hw", "--engine",
                               engine, "./calls", "ping_pong", "20000")[0]["time"])

    bench.compile("bench/calls.c", "calls")
    released = build_first_release(bench)
    for engine in ENGINES:
        bench.alternate(f"a ping-pong on pipes, {engine}: against {FIRST_RELEASE}",
                        partial(seconds, bench.hotwait, engine), partial(seconds, released, engine),
                        "s", 1.3, ROUNDS)
