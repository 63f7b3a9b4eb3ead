"""The wrappers change nothing, and other people's programs get useful names."""
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from harness import TIMEOUT_S, error_line, only, output_of

pytestmark = pytest.mark.parallel

TWO_BUSY_THREADS = """
import threading
def count():
    sum(i for i in range(3_000_000))
threads = [threading.Thread(target=count) for _ in range(2)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
"""


@pytest.mark.parametrize("options", [[], ["--lock-stats"]])
def test_every_call_returns_what_it_would(record, workload, options):
    program = workload("lock_semantics.c")
    alone = output_of(program)
    assert alone.count("\n") > 250
    assert record(program, options=options).stdout == alone


def test_pythons_threads_wait_for_the_gil(record):
    recording = record("python3", "-c", TWO_BUSY_THREADS)
    row = only(recording.rows("locks"), lock="GIL")
    assert (row["kind"], row["named_by"], row["idle"]) == ("mutex", "runtime", False)
    assert row["wait_count"] > 10
    assert "no lock in this result matches 'gill'" in error_line(
        recording.report("waits", "--lock", "gill"), 1)
    assert "only to locks" in error_line(recording.report("waits", "--group-by", "holder"), 2)


def connect(port):
    deadline = time.monotonic() + TIMEOUT_S
    while time.monotonic() < deadline:
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port))
        time.sleep(0.02)
    raise TimeoutError("the server did not start")


def store_many(port):
    with connect(port) as connection:
        connection.sendall(b"set key 0 0 5 noreply\r\nvalue\r\n" * 50_000 + b"version\r\n")
        assert connection.recv(100).startswith(b"VERSION")


def test_a_stripped_server_has_a_module_and_a_site_for_each_lock(hotwait):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ThreadPoolExecutor(5) as pool:
        server = pool.submit(hotwait.record, "memcached", "-l", "127.0.0.1", "-p", port, "-t", 4,
                             "--enable-shutdown")
        list(pool.map(store_many, [port] * 4))
        with connect(port) as connection:
            connection.sendall(b"shutdown graceful\r\n")
            rows = server.result().rows("locks")
    assert [row for row in rows if row["wait_count"] and row["module"] == "memcached"]
    for row in rows:
        assert row["module"] and (row["created_at"] or row["named_by"] == "variable"), row
    for row in rows:
        if row["module"] == "memcached" and row["kind"] != "join":
            assert re.search(r"memcached\+0x[0-9a-f]+", row["lock"] + row["created_at"]), row
