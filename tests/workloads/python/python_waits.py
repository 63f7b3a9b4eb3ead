"""Waits once, for a tenth of a second, on each of the things that Python's threads wait on."""
import queue
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

PAUSE = 0.1


def hold(lock, taken):
    with lock:
        taken.set()
        time.sleep(PAUSE)


def contend(lock, waiter):
    taken = threading.Event()
    threading.Thread(target=hold, args=(lock, taken), name="holder ü").start()
    taken.wait()
    waiter(lock)


def for_lock(plain):
    with plain:
        pass


def for_rlock(reentrant):
    reentrant.acquire()
    reentrant.release()


def fill_later(jobs):
    time.sleep(PAUSE)
    jobs.put(1)


def for_queue(jobs):
    threading.Thread(target=fill_later, args=(jobs,)).start()
    return jobs.get()


def for_simple_queue(simple):
    threading.Thread(target=fill_later, args=(simple,)).start()
    return simple.get()


def dawdle():
    time.sleep(PAUSE)


def for_future(pool):
    future = pool.submit(dawdle)
    return future.result()


def for_thread():
    worker = threading.Thread(target=dawdle, name="joined")
    worker.start()
    worker.join()


def never_returns():
    time.sleep(1000)


class Shelf:
    def doze(self):
        """Only `time.sleep` has any time here."""
        global PAUSE

        # A comment.
        if PAUSE > 1:
            PAUSE = 0
        else:
            time.sleep(
                PAUSE,
            )

    def unused(self):
        return "a secret that never ran"


if __name__ == "__main__":
    threading.Thread(target=never_returns, name="forever", daemon=True).start()
    contend(threading.Lock(), for_lock)
    contend(threading.RLock(), for_rlock)
    for_queue(queue.Queue())
    for_simple_queue(queue.SimpleQueue())
    with ThreadPoolExecutor(1, thread_name_prefix="pool") as executor:
        for_future(executor)
    for_thread()
    Shelf().doze()
    if sys.argv[1:] == ["stay"]:
        print("ready", flush=True)
        sys.stdin.readline()
