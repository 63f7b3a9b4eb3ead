"""The time and memory that reports take of large runs."""
import os
import statistics
import subprocess

from bench_harness import Bench
from staging import ROOT

MANY = 10_000_000
MPIRUN = ("mpirun.openmpi --oversubscribe --mca plm isolated --mca pml ob1 --mca btl self,vader "
          "--mca oob_tcp_if_include lo").split()
VIEWS = ("summary", "functions", "functions --format json", "tree", "callers", "threads", "modules",
         "waits", "lines", "locks", "critical-path", "regions", "tasks", "functions --task task_0")


def many_tasks(bench: Bench) -> None:
    bench.compile("bench/annotations.c", "annotations")
    bench.record("./annotations", str(MANY), "1", "itt_task")
    kept = sum(row["count"] for row in bench.report("tasks")["rows"])
    bench.limit("10 million tasks in a tight loop: lost are", MANY - kept, 0, "")
    bench.limit("the same: each takes", (bench.folder / "bench.hw").stat().st_size / MANY, 16, "B")


def views(bench: Bench) -> None:
    writer = bench.build_program("result_large")
    bench.run(writer, "large.hw", str(MANY), "tasks")
    bench.run(writer, "tenth.hw", str(MANY // 10), "tasks")
    print("10 million samples and 10 million tasks, made up")
    for view in VIEWS:
        runs = [[bench.cost(bench.hotwait, "report", *view.split(), result)
                 for result in ("large.hw", "tenth.hw")] for _ in range(3)]
        bench.limit(f"{view}: takes", statistics.median(run[0].seconds for run in runs), 1.5, "s")
        bench.limit(f"{view}: needs", max(run[0].megabytes for run in runs), 1000, "MB")
        bench.show(f"{view}: against a tenth", [run[0].seconds for run in runs],
                   [run[1].seconds for run in runs], "s", 12)


def any_length(bench: Bench) -> None:
    writer = bench.build_program("result_large")
    for name, count in ("busy.hw", 10 * MANY), ("busy-tenth.hw", MANY):
        bench.run(writer, name, str(count), "switches")
    print("100 million samples and 100 million switches, made up")
    whole, tenth = (bench.cost(bench.hotwait, "report", name)
                    for name in ("busy.hw", "busy-tenth.hw"))
    bench.limit("the summary takes", whole.seconds, 30, "s")
    bench.limit("the summary needs", whole.megabytes, 1000, "MB")
    bench.show("the summary: against a tenth", [whole.seconds], [tenth.seconds], "s", 12)
    for title, words in (("the tree", ["report", "tree"]),
                         ("the page", ["export", "-o", "busy.html"])):
        cost = bench.cost(bench.hotwait, *words, "busy.hw")
        bench.limit(f"{title}, in {cost.seconds:.0f} s, needs", cost.megabytes, 1000, "MB")
    elapsed = 10 * bench.report("processes", "busy-tenth.hw")["run"]["elapsed"]
    part = bench.cost(bench.hotwait, "report", "busy.hw", "--time",
                      f"{0.5 * elapsed:.3f}:{0.51 * elapsed:.3f}")
    bench.show("--time on a hundredth: against the whole", [part.seconds], [whole.seconds], "s",
               0.05)
    bench.limit("the same needs", part.megabytes, 1000, "MB")


def hold_summary(bench: Bench, title: str) -> None:
    cost = bench.cost(bench.hotwait, "report", "bench.hw")
    bench.limit(f"{title}: the report takes", cost.seconds, 10, "s")
    bench.limit(f"{title}: the report needs", cost.megabytes, 1000, "MB")


def large_build(bench: Bench) -> None:
    (bench.folder / "unit.c").write_text("int twice(int x) { return 2 * x; }\n")
    bench.record("sh", "-c", "for i in $(seq 334); do cc -O2 -c unit.c; done")
    hold_summary(bench, "a build of 1,000 processes")


def long_run(bench: Bench) -> None:
    seconds = bench.long_seconds
    bench.record("sh", "-c", f"timeout {seconds} xz -T8 -1 </dev/urandom >/dev/null; true")
    title = f"xz -T8 for {seconds} s"
    hold_summary(bench, title)
    threads = bench.report("threads")
    allowance = 4 * sum(row["switches"] for row in threads["rows"])
    size = (bench.folder / "bench.hw").stat().st_size - allowance
    bench.limit(f"{title}: a minute of CPU adds", size / 1e6 / threads["run"]["cpu_total"] * 60,
                2, "MB")


def ranks(bench: Bench) -> None:
    """The files are links to the two that a real job left."""
    subprocess.run(["mpicc.openmpi", "-O2", "-g", f"-I{ROOT}/tests/workloads/support",
                    str(ROOT / "tests/workloads/mpi/mpi_ranks.c"),
                    "-o", str(bench.folder / "solver")], check=True)
    bench.output(*MPIRUN, "-n", "2", bench.hotwait,
                 "record", "-q", "-o", "real", "./solver", "0.7", "100")
    for count in 1000, 10_000:
        (bench.folder / str(count)).mkdir()
        for rank in range(count):
            os.link(bench.folder / f"real/rank-{rank % 2}.hw",
                    bench.folder / f"{count}/rank-{rank}.hw")
    many, few = (bench.cost(bench.hotwait, "report", folder) for folder in ("10000", "1000"))
    size = sum(path.stat().st_size for path in (bench.folder / "10000").iterdir())
    print(f"10,000 copies of 2 ranks' files, {size / 1e6:.0f} MB in all")
    bench.show("10,000 ranks: against 10 times 1,000", [many.seconds], [10 * few.seconds], "s", 1.2)
    bench.limit("10,000 ranks: the report takes", many.seconds, 20, "s")
    bench.limit("10,000 ranks: the report needs", many.megabytes, 1000, "MB")
