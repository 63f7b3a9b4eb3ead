"""Does one kind of Python's work, and prints how long that took as JSON."""
import difflib
import json
import os
import queue
import random
import sys
import threading
import time


def library() -> None:
    chance = random.Random(1)
    for _ in range(60):
        old, new = ([chance.randrange(150) for _ in range(2000)] for _ in range(2))
        json.loads(json.dumps(difflib.SequenceMatcher(None, old, new, False).get_opcodes()))


def deep_calls() -> None:
    """Under a hundred frames of different functions."""
    space = {"step_0": library}
    for depth in range(1, 100):
        exec(f"def step_{depth}(): step_{depth - 1}()", space)
    space["step_99"]()


def busy_threads() -> None:
    other = threading.Thread(target=library)
    other.start()
    library()
    other.join()


def system_calls() -> None:
    """Each lets the GIL go, and takes it again."""
    null = os.open(os.devnull, os.O_WRONLY)
    for _ in range(1000000):
        os.write(null, b"x")


def hand_overs() -> None:
    """Two threads that do nothing but wake each other."""
    there: queue.Queue[int] = queue.Queue()
    back: queue.Queue[int] = queue.Queue()

    def answer() -> None:
        while True:
            back.put(there.get())

    threading.Thread(target=answer, daemon=True).start()
    for number in range(30000):
        there.put(number)
        back.get()


began = time.monotonic()
globals()[sys.argv[1]]()
print(json.dumps({"time": time.monotonic() - began}))
