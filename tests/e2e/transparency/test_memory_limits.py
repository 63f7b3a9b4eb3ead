"""What the runtime maps in a program leaves the program's allowances of memory to it."""
import pytest

from harness import execute, succeeded

pytestmark = pytest.mark.parallel


def threads_started(engine, workload, limit, case):
    """Without hotwait, and with it."""
    hotwait = engine.hotwait()
    command = ["prlimit", limit, workload("memory_limits.c"), case]
    plain = succeeded(execute([*hotwait.as_user, *command]))
    return int(plain.stdout), int(hotwait.record(*command, options=["-q"]).stdout)


@pytest.mark.parametrize("case", ["locks_then_starts_threads", "starts_threads_then_locks",
                                  "locks_too_much"])
def test_locked_memory_is_all_the_programs(engine, workload, case):
    plain, profiled = threads_started(engine, workload, "--memlock=8388608", case)
    # A longer environment can lengthen the main stack by a page, and so cost the last thread.
    assert 50 < plain < 1000 and plain - 1 <= profiled <= plain + 1


@pytest.mark.parametrize("limit", ["--as=50000000", "--data=50000000"])
def test_a_limit_on_address_space_or_data_is_nearly_all_the_programs(engine, workload, limit):
    plain, profiled = threads_started(engine, workload, limit, "starts_threads")
    assert plain < 1000 and profiled > 0.95 * plain
