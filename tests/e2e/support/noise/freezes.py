"""Notices when the host stops a CPU.

A host need not report that as stolen time. The running thread's CPU clock then counts the pause,
and a workload's spans are no longer the truth. A process that naps on every CPU then oversleeps.
"""
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

NAP_S = 0.005
FROZEN_S = 0.005  # The least tolerance of a test, which is check_time's.
LONGEST_QUEUE_S = 0.012  # A pause that comes while the watcher is queued counts as queueing.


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
        self.seen = 0
        self.process = subprocess.Popen([sys.executable, __file__], bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        for _ in os.sched_getaffinity(0):
            self.process.stdout.read(1)
        os.set_blocking(self.process.stdout.fileno(), False)

    def freezes(self):
        """How many there have been so far."""
        self.seen += (self.process.stdout.read() or b"").count(b"!")
        return self.seen


if __name__ == "__main__":
    for number in os.sched_getaffinity(0):
        threading.Thread(target=nap_on, args=[number], daemon=True).start()
    sys.stdin.read()  # It ends with the tests.
    os._exit(0)
