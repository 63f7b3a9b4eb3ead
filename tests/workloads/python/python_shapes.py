"""Runs Python in the ways that could confuse a reader of its frames, and prints what it found."""
import asyncio
import multiprocessing
import os
import time


def burn(seconds=0.06):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        for _ in range(2000):
            pass
    return 1


async def in_coroutine():
    await asyncio.sleep(0.02)
    return burn()


def in_generator():
    yield burn()


def in_fork():
    return burn()


def in_pool(_):
    return burn()


def größe():
    return burn()


def descend(depth):
    return descend(depth - 1) if depth else burn()


def run_fresh_code():
    """Each function is freed before the next is made, and so they all have one address."""
    for number in range(12):
        space = {"burn": burn}
        exec(f"def fresh_{number:02}(): return step_{number:02}()\n"
             f"def step_{number:02}(): return burn(0.01)", space)
        space[f"fresh_{number:02}"]()
        space.clear()
    return 1


def main():
    done = asyncio.run(in_coroutine()) + sum(in_generator()) + größe() + descend(600)
    child = os.fork()
    if not child:
        os._exit(2 + in_fork())
    done += os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        done += sum(pool.map(in_pool, [0]))
    print(done + run_fresh_code())


if __name__ == "__main__":
    main()
