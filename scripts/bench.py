"""Prints each performance figure beside its peer's from the same run, as an ordinary user."""
import argparse
import sys
import tempfile
from pathlib import Path

import bench_calls
import bench_gate
import bench_page
import bench_peers as peers
import bench_python
import bench_runtime as runtime
import bench_scale as scale
import bench_sizes as sizes
import bench_stock as stock
import bench_what_if
from bench_harness import Bench
from itt_static import MISSING, itt_prefix
from staging import ROOT

PARTS = {part.__name__: part for part in (
    peers.slowdown, peers.all_cores, peers.wakes, peers.answers, peers.debug_files,
    peers.sample_size, peers.unwinding, peers.high_rate, peers.recorder_memory,
    stock.timer, stock.tarball,
    runtime.plugin, runtime.pairs, runtime.locks, runtime.regions,
    bench_calls.calls, bench_calls.redis, bench_calls.ping_pong,
    sizes.many_tasks, sizes.views, sizes.any_length, sizes.large_build, sizes.long_run,
    sizes.ranks, bench_page.page,
    scale.waiters, scale.stacks, scale.switches, scale.quiet_mutexes, scale.contention,
    bench_gate.gate, bench_python.python,
    bench_what_if.what_if, bench_what_if.what_if_real, bench_what_if.ranking)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--seconds", type=int, default=20, help="of the long run")
    parser.add_argument("--only", nargs="*", choices=PARTS, help="the parts to run")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    itt = itt_prefix(build)
    if not itt:
        sys.exit(MISSING)
    with tempfile.TemporaryDirectory() as name:
        bench = Bench(Path(name), build, itt, arguments.seconds)
        print(f"{'':50} {'hotwait':>8} {'peer':>8}     median ratio (range)")
        for part in arguments.only or PARTS:
            PARTS[part](bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
