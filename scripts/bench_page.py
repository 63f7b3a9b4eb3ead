"""The page of a million samples and a million tasks, in headless Chromium."""
import statistics
import sys

import chromium
from bench_harness import Bench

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


def page(bench: Bench) -> None:
    if not chromium.is_installed():
        sys.exit(chromium.MISSING)
    bench.compile("bench/page.c", "page", "-pthread")
    bench.record("--rate", "20000", "./page", "27")
    tasks = bench.report("tasks")
    counts = tasks["run"]["samples"], sum(row["count"] for row in tasks["rows"])
    print("A page of {:,} samples and {:,} tasks".format(*counts))
    bench.limit("page: short of a million by", max(10**6 - min(counts), 0), 0, "")
    bench.run(bench.hotwait, "export", "-o", "bench.html")
    page = bench.folder / "bench.html"
    bench.limit("page: its size is", page.stat().st_size / 1e6, 20, "MB")
    with chromium.browser(1920, 1080) as driver:
        bench.limit("page: it is first drawn after",
                    statistics.median(chromium.load(driver, page) for _ in range(3)), 3, "s")
        times = driver.execute_async_script(ZOOM)
        threads = bench.report("threads")
        chromium.load(driver, page, f"thread={threads['rows'][0]['tid']}")
        times += driver.execute_async_script(ZOOM)  # With that thread's calls.
    bench.limit("page: the median zoom is redrawn in", statistics.median(times), 50, "ms")
    bench.limit("page: the slowest of 80 in", max(times), 50, "ms")
