"""A Python workload that times itself, for tests of a profiler. CPython 3.9 and later.

Usage: mixed.py [--seconds S] [PHASE ...], where S is the length of each phase (default 1).
At exit it prints one JSON object a line for each span, in the form of truth.h. A span has the
name of its function, or FUNCTION:LINE for a line. Spans of one thread never overlap, and
`begin` and `end` are on CLOCK_MONOTONIC. The clocks are read by the caller, so a span is
a microsecond or so longer than its function.
"""
# flake8: noqa: E701  (a loop on one line is one row of `lines`)
import random
import sys
import threading
import time
import zlib

spans = []
now, cpu = time.monotonic, time.thread_time


def span(function, argument, name=None):
    begin, used = now(), cpu()
    function(argument)
    used, end = cpu() - used, now()
    spans.append((name or function.__name__, threading.get_native_id(), begin, end, used))


# Each of these has the same loop, and calls nothing, so that its time is its own.
def fast_a(n):
    for i in range(n): n ^= i


def fast_b(n):
    for i in range(n): n ^= i


def medium_a(n):
    for i in range(n): n ^= i


def medium_b(n):
    for i in range(n): n ^= i


def slow_a(n):
    for i in range(n): n ^= i


def slow_b(n):
    for i in range(n): n ^= i


def prepare(n):
    for i in range(n): n ^= i


def called_back(n):
    for i in range(n): n ^= i


def fighter_a(n):
    for i in range(n): n ^= i


def fighter_b(n):
    for i in range(n): n ^= i


def two_lines(n):
    x, tid, line = 0, threading.get_native_id(), sys._getframe().f_lineno
    t0, c0 = now(), cpu()
    for i in range(n): x ^= i
    t1, c1 = now(), cpu()
    for i in range(3 * n): x ^= i
    t2, c2 = now(), cpu()
    spans.append(("two_lines:%d" % (line + 2), tid, t0, t1, c1 - c0))
    spans.append(("two_lines:%d" % (line + 4), tid, t1, t2, c2 - c1))


def squeeze(data):
    zlib.compress(data, 6)


def through_c(n):
    sorted([n], key=called_back)  # Python, then C, then Python again.


def nap(seconds):
    time.sleep(seconds)


def hold_lock(seconds):
    time.sleep(seconds)


def wait_for_lock(lock):
    with lock:
        pass


def wait_for_thread(thread):
    thread.join()


def repeat(seconds, step):
    until = now() + seconds
    while now() < until:
        step()


def loops(ms):
    """The loop count for about that time, varied so that no sampler stays in step with it."""
    return int(ms * LOOPS_PER_MS * random.uniform(0.2, 1.8))


def alternate(seconds, a, b, ms):
    repeat(seconds, lambda: (span(a, loops(ms * 2 / 3)), span(b, loops(ms * 4 / 3))))


def native(seconds):
    data = bytes(random.choices(b"abcdefghijklmnop", k=40000))
    repeat(seconds, lambda: (span(prepare, loops(1)), span(squeeze, data),
                             span(through_c, loops(1), "called_back")))


def gil(seconds):
    """A fighter's wall time less its CPU time is its wait for the GIL, or for a core."""
    threads = [threading.Thread(target=repeat, args=(seconds, lambda f=f: span(f, loops(20))))
               for f in (fighter_a, fighter_b)]
    for thread in threads:
        thread.start()
    for thread in threads:
        span(wait_for_thread, thread)


def lock(seconds):
    guard, held = threading.Lock(), threading.Event()

    def holder():
        with guard:
            held.set()
            span(hold_lock, seconds / 4)

    thread = threading.Thread(target=holder)
    thread.start()
    held.wait()
    span(wait_for_lock, guard)
    span(wait_for_thread, thread)


def calibrate(n):
    used = cpu()
    for i in range(n): n ^= i
    return cpu() - used


PHASES = {
    "fast": lambda s: alternate(s, fast_a, fast_b, 0.3),
    "medium": lambda s: alternate(s, medium_a, medium_b, 3),
    "slow": lambda s: alternate(s, slow_a, slow_b, 30),
    "lines": lambda s: repeat(s, lambda: two_lines(loops(0.5))),
    "native": native,
    "gil": gil,
    "lock": lock,
    "sleep": lambda s: span(nap, s / 4),
}
LOOPS_PER_MS = 100 / min(calibrate(100000) for _ in range(5))


def main(words):
    seconds = 1.0
    if words[:1] == ["--seconds"]:
        seconds, words = float(words[1]), words[2:]
    for phase in words or PHASES:
        PHASES[phase](seconds)
    for fields in spans:
        print('{"name":"%s","tid":%d,"begin":%.9f,"end":%.9f,"cpu":%.9f}' % fields)


if __name__ == "__main__":
    main(sys.argv[1:])
