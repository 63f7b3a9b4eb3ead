"""Repeats a run under which the host stopped a CPU.

A host need not report that as stolen time. The running thread's CPU clock then counts the pause,
and a workload's spans are no longer the truth. A process that naps on every CPU then oversleeps.
"""
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from truth import SPAN_START

NAP_S = 0.005
FROZEN_S = 0.010  # The least tolerance of a test.
LONGEST_QUEUE_S = 0.012  # A pause that comes while the watcher is queued counts as queueing.
MOST_RUNS = 4  # Pauses come in bursts.
MOST_WASTED_S = 60  # In all, so that the tests end in time on a machine that never stops pausing.


def clocks():
    """The time, and how long this thread has waited for others to leave its CPU."""
    queued_ns = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
    return time.monotonic(), queued_ns / 1e9


def nap_on(cpu):
    os.sched_setaffinity(0, {cpu})
    before = clocks()
    os.write(1, b".")
    while True:
        time.sleep(NAP_S)
        now = clocks()
        if now[0] - before[0] - min(now[1] - before[1], LONGEST_QUEUE_S) > NAP_S + FROZEN_S:
            os.write(1, b"!")
        before = now


class Watch:
    def __init__(self):
        self.wasted_s = 0
        self.process = subprocess.Popen([sys.executable, __file__], bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        for _ in os.sched_getaffinity(0):
            self.process.stdout.read(1)
        os.set_blocking(self.process.stdout.fileno(), False)

    def saw_freeze(self):
        """Since the last call."""
        return b"!" in (self.process.stdout.read() or b"")

    def steady(self, attempt, discard, needs_spans=True):
        """The outcome of attempt(). The last run stands, so a fault that always comes is seen."""
        for _ in range(MOST_RUNS - 1):
            self.saw_freeze()
            began = time.monotonic()
            done = attempt()
            matters = SPAN_START in done.stdout or not needs_spans
            if not (matters and self.saw_freeze()) or self.wasted_s > MOST_WASTED_S:
                return done
            self.wasted_s += time.monotonic() - began
            discard()
        return attempt()


if __name__ == "__main__":
    for number in os.sched_getaffinity(0):
        threading.Thread(target=nap_on, args=[number], daemon=True).start()
    sys.stdin.read()  # It ends with the tests.
    os._exit(0)
