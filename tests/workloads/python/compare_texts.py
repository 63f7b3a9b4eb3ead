"""Compares texts with difflib in a pool of that many threads, which the GIL makes no faster."""
import difflib
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor


def compare(seed):
    chance = random.Random(seed)
    old, new = ([chance.randrange(150) for _ in range(3000)] for _ in range(2))
    return difflib.SequenceMatcher(None, old, new, autojunk=False).ratio()


began = time.monotonic()
with ThreadPoolExecutor(int(sys.argv[1])) as pool:
    list(pool.map(compare, range(100)))
print(f"took {time.monotonic() - began:.3f} s")
