"""Recording follows a program through dlopen, exec and odd frames, and does not disturb it."""
import pytest

from harness import chains, only, total
from truth import Truth


@pytest.fixture(scope="module")
def loader(record, workload):
    libraries = [workload("loadable.c", name=f"lib{name}.so",
                          flags=["-shared", "-fPIC", f"-DWORK={name}"])
                 for name in ("first", "other")]
    return record(workload("loader.c", flags=["-ldl"]), *libraries,
                  workload("stage.c"), "pack", 0.2)


@pytest.mark.parametrize("name, module", [
    ("first", "libfirst.so"), ("other", "libother.so"),
    ("before_exec", "loader"), ("pack", "stage"),
])
def test_dlopen_dlclose_and_exec(loader, name, module):
    Truth(loader.spans).check(loader.function(name, module=module), name)
    assert all("main" in stack for stack in loader.stacks(name))


@pytest.fixture(scope="module")
def odd_frames(record, workload):
    return record(workload("odd_frames.c", flags=["-fno-builtin", "-fplt"]))


@pytest.mark.parametrize("name, callers", [
    ("in_handler", ["on_alarm", "interrupted", "main"]),
    ("read_clock", ["main"]),
    ("call_stubs", ["main"]),
    ("under_realigned", ["realigned", "main"]),
])
def test_stacks_pass_odd_frames(odd_frames, name, callers):
    Truth(odd_frames.spans).check(odd_frames.function(name), name, ["cpu", "wall"])
    for stack in odd_frames.stacks(name):
        assert [frame for frame in stack if frame in callers] == callers


def test_the_vdso_keeps_its_own_time(odd_frames):
    inside = [row for row, chain in chains(odd_frames.rows("tree"))
              if "vdso" in (row["module"] or "")
              and any(link["function"] == "read_clock" for link in chain)]
    assert total(inside, "cpu_self") > Truth(odd_frames.spans).of("read_clock")["cpu"] / 2
    odd_frames.check_nothing_is_missing()


@pytest.fixture(scope="module")
def blockers(record, workload):
    return record(workload("blockers.c"))  # It fails if any call ends with EINTR.


@pytest.mark.parametrize("call", ["poll", "select", "epoll_wait", "nanosleep", "sem_timedwait",
                                  "sigtimedwait", "recv", "read", "waitpid"])
def test_a_blocked_thread_is_seen_and_not_disturbed(blockers, call):
    name = f"in_{call}"
    truth = Truth(blockers.spans, waits=[name])
    truth.check(blockers.function(name), name, ["wait", "elapsed", "cpu"])
    site = only(blockers.rows("waits"), function=name)
    assert call in site["via"]
    assert site["wait_count"] == 1


@pytest.mark.parametrize("name, kind", [
    ("in_nanosleep", "sleep"), ("in_read", "pipe"), ("in_recv", "socket"), ("in_waitpid", "child"),
])
def test_kinds_of_wait(blockers, name, kind):
    assert only(blockers.rows("waits"), function=name)["kind"] == kind


def test_a_static_program_is_recorded_without_the_runtime(record, workload):
    recording = record(workload("stage.c", name="static-stage", flags=["-static"]), "pack", 0.3)
    Truth(recording.spans).check(recording.function("pack"), "pack")
    recording.check_nothing_is_missing()
