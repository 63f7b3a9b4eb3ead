"""How near `report what-if` comes to changes that are then really made and timed.

Lengths are in points: percent of the unchanged run's. Commands are for a shell."""
import os
import random
import shlex
import statistics
from typing import Any, NamedTuple

from bench_harness import Bench
from staging import ROOT

ENGINES = {"perf": 4, "timer": 6}  # With the mean error that each may have.
ROUNDS = 3
FIRST, SECOND = sorted(os.sched_getaffinity(0))[:2]
ONE_CORE, TWO_CORES = f"taskset -c {FIRST}", f"taskset -c {FIRST},{SECOND}"


class Case(NamedTuple):
    command: str
    changed: str
    options: str  # What what-if is asked.


def case(shape: str, *changes: tuple[str, str]) -> list[Case]:
    """Each change is what goes before the command, and what-if's options."""
    knobs, _, name = shape.rpartition(" ")
    run = f"env {knobs} ./{name.replace(':', ' ')}"
    return [Case(f"{TWO_CORES} {run}",
                 f"{change} {run}" if change == ONE_CORE else f"{TWO_CORES} env {change} {run}",
                 options) for change, options in changes]


def faster(function: str, times: int) -> tuple[str, str]:
    return f"SPEED_{function}={times}", f"--faster {function}={times}"


def on_more_cores(command: str) -> Case:
    return Case(f"{ONE_CORE} {command}", f"{TWO_CORES} {command}", "--cores 2")


def on_fewer_cores(command: str) -> Case:
    return Case(f"{TWO_CORES} {command}", f"{ONE_CORE} {command}", "--cores 1")


FEWER_CORES = ONE_CORE, "--cores 1"
MAKE = on_more_cores("make -sB -j2")
SORT = on_fewer_cores("sort --parallel=2 -S 500M -o /dev/null words")
MADE_CHANGES = [
    *case("PIN=1 changeable:forkjoin", faster("heavy", 4)),
    *case("PIN=1 changeable:background", faster("tidy", 4)),
    *case("PIN=1 changeable:branches", ("NO_SLEEP=1", "--without-wait fetch")),
    *case("PIN=1 NEEDS=1 NO_SLEEP=1 changeable:branches", faster("right", 4)),
    *case("changeable:pipeline", faster("transform", 8), FEWER_CORES),
    *case("changeable:pipes", faster("transform", 8)),
    *case("PHASES=1 changeable:pipes", faster("transform", 8)),
    on_more_cores("./changeable pipes"),
    *case("PIN=1 changeable:pool", faster("long_job", 4), faster("short_job", 4)),
    *case("PIN=1 changeable:hotlock", ("SHARD=1", "--without-lock table_lock*"),
          faster("update", 4)),
    *case("PIN=1 COOL=1 changeable:hotlock", faster("prepare", 10)),
    *case("PIN=1 changeable:openmp", faster("dense", 4)),
    *case("PIN=1 DYNAMIC=1 LUMP=1 changeable:openmp", faster("dense", 4)),
    MAKE, SORT,
    *case("PIN=1 more_changeable:counter", faster("first", 3)),
    *case("PIN=1 more_changeable:ring", faster("second", 4)),
    *case("more_changeable:requests", faster("second", 4)),
    on_more_cores("./more_changeable requests"),
    *case("PIN=1 more_changeable:latch", faster("first", 3)),
    *case("more_changeable:ticker", faster("first", 2)),
    *case("more_changeable:frames", faster("first", 2)),
    *case("PIN=1 more_changeable:journal", ("NO_SLEEP=1", "--without-wait flush")),
    *case("PIN=1 more_changeable:readers", faster("second", 4)),
    *case("more_changeable:children", faster("first", 4)),
    *case("more_changeable:triangle", ("EVEN=1", "--balanced triangle")),
    *case("more_changeable:tasks", faster("first", 4)),
    *case("more_changeable:feeder", faster("first", 4)),
]


def prepare_inputs(bench: Bench) -> None:
    generator = random.Random(1)
    (bench.folder / "words").write_text("".join(f"{generator.getrandbits(64):x}\n"
                                                for _ in range(700_000)))
    bench.output("sh", "-c", f"head -c 4000000 words >text; sh {stage(bench, 'uneven_build.sh')}; "
                 "sed -i 's/ large.o//' Makefile")


def stage(bench: Bench, script: str) -> str:
    """The checkout may be closed to the user."""
    (bench.folder / script).write_text((ROOT / "tests/workloads/real" / script).read_text())
    return script


def result_of(command: str, engine: str, turn: int) -> str:
    return "".join(c if c.isalnum() else "_" for c in command)[-150:] + f".{engine}.{turn}.hw"


def measure(bench: Bench, cases: list[Case]) -> list[float]:
    """Records each unchanged command, and returns each change's true length."""
    truths = {}
    for command in dict.fromkeys(each.command for each in cases):
        own = [each for each in cases if each.command == command]
        seconds: dict[str, list[float]] = {}
        for turn in range(ROUNDS):
            for timed in command, *(each.changed for each in own):
                seconds.setdefault(timed, []).append(bench.cost(*shlex.split(timed)).seconds)
            for engine in ENGINES:
                bench.cost(bench.hotwait, "record", "-q", "--force", "--engine", engine, "-o",
                           result_of(command, engine, turn), *shlex.split(command))
        for each in own:
            truths[each] = 100 * statistics.median(
                new / old for new, old in zip(seconds[each.changed], seconds[command]))
    return [truths[each] for each in cases]


def predict(bench: Bench, each: Case, engine: str, turn: int) -> dict[str, Any]:
    """In points. Where there is no single figure, the middle of the range stands for it."""
    report = bench.run(bench.hotwait, "report", "what-if", "--format", "json",
                       result_of(each.command, engine, turn), *shlex.split(each.options))[0]
    row, elapsed = report["rows"][0], report["run"]["elapsed"]
    return {"low": 100 * row["low"] / elapsed, "high": 100 * row["high"] / elapsed,
            "predicted": 100 * (row["predicted"] or (row["low"] + row["high"]) / 2) / elapsed,
            "is_range": row["predicted"] is None}


def list_predictions(bench: Bench, cases: list[Case], truths: list[float],
                     engine: str) -> list[list[dict[str, Any]]]:
    """Prints each case's, and returns them with their `truth`."""
    by_case = []
    for each, truth in zip(cases, truths):
        rows = [{**predict(bench, each, engine, turn), "truth": truth} for turn in range(ROUNDS)]
        command = " ".join(each.command.split()[3:]).replace("env ", "").replace("PIN=1 ", "")
        print(f"  {command[-40:]:40} {each.options[:32]:32} {engine:5} {truth:4.0f}:" + "".join(
            f" {'~' if row['is_range'] else ' '}{row['predicted']:3.0f} "
            f"({row['low']:.0f}-{row['high']:.0f})" for row in rows), flush=True)
        by_case.append(rows)
    return by_case


def judge(bench: Bench, truths: list[float]) -> None:
    for engine, most in ENGINES.items():
        rows = [row for turns in list_predictions(bench, MADE_CHANGES, truths, engine)
                for row in turns]
        bench.limit(f"what-if, {engine}: mean error", statistics.mean(
            abs(row["predicted"] - row["truth"]) for row in rows), most, "pts")
        bench.limit(f"what-if, {engine}: truth outside the range", 100 * statistics.mean(
            not row["low"] <= row["truth"] <= row["high"] for row in rows), 10, "%")
        bench.limit(f"what-if, {engine}: median width of the range", statistics.median(
            row["high"] - row["low"] for row in rows), 20, "pts")


def what_if(bench: Bench) -> None:
    for name in "changeable", "more_changeable":
        bench.compile(f"tests/workloads/what_if/{name}.c", name, "-fopenmp", "-pthread")
    prepare_inputs(bench)
    judge(bench, measure(bench, MADE_CHANGES))


def real_cases(bench: Bench) -> list[Case]:
    def xz_seconds(level: int) -> float:
        return statistics.median(bench.cost("xz", f"-{level}", "-c", "text").seconds
                                 for _ in range(ROUNDS))

    prepare_inputs(bench)
    redis = f"{TWO_CORES} sh {stage(bench, 'redis_always.sh')} 15000"
    bench.output("sh", "-c", "gzip -1 -kf text")
    pipeline = f"{TWO_CORES} sh -c 'gzip -dc text.gz | xz -%d -T1 | sha256sum'"
    return [Case(redis, f"{redis} no", "--without-wait fdatasync"),
            Case(pipeline % 3, pipeline % 0,
                 f"--faster lzma_code={xz_seconds(3) / xz_seconds(0):.1f}"),
            MAKE, SORT, on_more_cores("xz -T2 -1 --block-size=500KiB -c text")]


def judge_real(bench: Bench, cases: list[Case], truths: list[float]) -> None:
    for engine in ENGINES:
        bench.limit(f"what-if on real programs, {engine}: worst error", max(
            abs(statistics.median(row["predicted"] for row in rows) - rows[0]["truth"])
            for rows in list_predictions(bench, cases, truths, engine)), 10, "pts")


def what_if_real(bench: Bench) -> None:
    cases = real_cases(bench)
    judge_real(bench, cases, measure(bench, cases))


def ranking(bench: Bench) -> None:
    """The summary replays the run for each finding. The peer reads as much, and replays nothing."""
    def seconds(view: str) -> float:
        return bench.cost(bench.hotwait, "report", view, "bench.hw").seconds

    bench.compile("bench/calls.c", "calls")
    bench.compile("tests/workloads/what_if/changeable.c", "changeable", "-fopenmp", "-pthread")
    for name, command in (("one second", "./changeable hotlock"),
                          ("a million waits", "./calls ping_pong 500000")):
        bench.record(*command.split())
        bench.alternate(f"the summary of {name}: against a view", lambda: seconds("summary"),
                        lambda: seconds("waits"), "s", 2, 5)
