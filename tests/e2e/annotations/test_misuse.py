"""Mistakes in annotations, lost events and crashes: each is explained, and harms nothing else."""
import re
import signal

import pytest

from harness import execute, only, total
from markup import (assert_exact, check_warned, instances_of, site_of, time_in, tree_of,
                    warnings_with)

SOUND = {"before": 1, "after": 1, "after/inner": 1}


@pytest.fixture
def misuse(hotwait, workload, itt):
    library = workload("itt_library.c", flags=["-shared", "-fPIC", *itt.flags], name="libopen.so")
    return lambda name: hotwait.record(workload("itt_misuse.c", flags=itt.flags), name,
                                       env={"LIBRARY": str(library)})


def check_the_rest_is_sound(recording):
    """Returns the other paths."""
    tree = tree_of(recording)
    assert tree.items() >= SOUND.items()
    assert_exact(only(recording.rows("tasks"), task="after")["total"], time_in(recording, "after"))
    recording.check_wall_adds_up()
    return {path: count for path, count in tree.items() if path not in SOUND}


@pytest.mark.parametrize("name, word, others", [
    ("stray_end", "end", {}),
    ("stray_overlapped_end", "end", {}),
    ("never_ended", "never ended", {"culprit": 3}),
    ("overlapped_never_ended", "never ended", {"culprit": 3}),
    ("unknown_parent", "parent", {"culprit": 3}),
    ("cycle", "cycle", {"culprit": 3, "culprit/culprit": 3}),
    ("child_as_parent", "cycle", {"culprit": 3, "culprit/child": 3}),
    ("own_parent", "cycle", {"culprit": 3}),
    ("null_name", "NULL", {"(unnamed)": 3}),
    ("unloaded", "unloaded", {"culprit": 3}),
])
def test_a_mistake_is_counted_and_placed(misuse, name, word, others):
    recording = misuse(name)
    assert check_the_rest_is_sound(recording) == others
    warning, = recording.run["warnings"]
    site = site_of("itt_library.c" if name == "unloaded" else "itt_misuse.c", name)
    assert word in warning and re.search(rf"{site}\b", warning) and re.search(r"\b3 ", warning)
    assert ("culprit" in warning) == ("culprit" in others)
    assert site in recording.stderr


def test_the_task_that_unloads_a_library_keeps_its_own_end(misuse):
    recording = misuse("unloaded_in_a_task")
    assert check_the_rest_is_sound(recording) == {"host": 3, "host/culprit": 3, "host/next": 3}
    assert_exact(only(recording.rows("tasks"), task="host")["total"], time_in(recording, "host"))
    assert len(recording.run["warnings"]) == 1


@pytest.mark.parallel
def test_a_tree_that_is_too_deep_keeps_every_instance(hotwait, workload, header):
    recording = hotwait.record(workload("header_cases.c", flags=header), "too_deep")
    rows = recording.rows("tasks", "--columns", "count,depth")
    assert (len(rows), total(rows, "count")) == (1000, 50_000)
    check_warned(recording, "level", "1,000 deep")


def test_a_task_that_is_open_at_exec_never_ended(hotwait, workload, header):
    recording = hotwait.record(workload("header_cases.c", flags=header), "execs")
    assert tree_of(recording) == {"left open": 1, "afterwards": 1}
    check_warned(recording, "left open", "never ended", site_of("header_cases.c", "execs"))
    left, = instances_of(recording, "left open")
    after, = instances_of(recording, "afterwards")
    assert left["begin"] + left["duration"] + time_in(recording, "idle") <= after["begin"]


def test_null_is_taken_everywhere(misuse):
    recording = misuse("null_everything")
    check_the_rest_is_sound(recording)
    assert warnings_with(recording, "NULL", site_of("itt_misuse.c", "null_everything"))
    for view in ("markers", "counters", "regions"):
        assert recording.rows(view) and recording.text(view)


@pytest.mark.parallel
def test_lost_events_are_counted_and_the_tree_stays_whole(hotwait, workload, header):
    with hotwait.start(workload("echo_commands.c", flags=header), options=["-q"]) as running:
        running.tell("begin")
        running.process.send_signal(signal.SIGSTOP)
        running.tell("flood", "end")
        running.process.send_signal(signal.SIGCONT)
        # A recorder that has answered twice has emptied the pool in between.
        for _ in range(2):
            running.control("status")
        running.tell("first", "probe")
        recording = running.finish(7)
    tree = tree_of(recording)
    assert tree.keys() == {"outer", "outer/a", "outer/a/b", "outer/a/b/c", "probe", "probe/inside"}
    assert tree["outer"] == tree["probe"] == tree["probe/inside"] == 1
    missing = 3 * 2_900_000 - sum(tree[path] for path in tree if path.startswith("outer/"))
    warning, = warnings_with(recording, "annotation", "lost")
    count = int(re.search(r"\d[\d,]*", warning)[0].replace(",", ""))
    # A task that is missing lost both its events; up to four others lost only their ends.
    # Each of the three commands meanwhile may lose a read, a write, and a wait in both.
    assert 0 < 2 * missing <= count <= 2 * missing + 4 + 3 * 4


@pytest.mark.parametrize("name, number, function", [
    ("null_write", signal.SIGSEGV, "null_write"), ("division", signal.SIGFPE, "division"),
    ("aborts", signal.SIGABRT, "aborts"), ("on_a_thread", signal.SIGSEGV, "write_on_thread")])
@pytest.mark.parallel
def test_a_crash_has_a_signal_and_a_place(hotwait, workload, name, number, function):
    program = workload("crashes.c")
    assert execute([program, name], cwd=hotwait.folder).returncode == -number
    recording = hotwait.record(program, name, status=128 + number)
    check_warned(recording, f"signal {number.value}", function, site_of("crashes.c", name))
    assert site_of("crashes.c", name) in recording.stderr
    assert bool(warnings_with(recording, "at address")) == (number == signal.SIGSEGV)
    assert not warnings_with(recording, "shadow")


@pytest.mark.parametrize("name, number", [
    ("sent", signal.SIGBUS), ("overflows", signal.SIGSEGV), ("undeliverable", signal.SIGSEGV)])
@pytest.mark.parallel
def test_other_deaths_keep_their_status(hotwait, workload, name, number):
    recording = hotwait.record(workload("crashes.c"), name, status=128 + number)
    assert recording.run["exit_status"] == 128 + number
    assert f"signal {number.value}" in recording.stderr


@pytest.mark.parallel
def test_a_crash_after_vfork_is_the_childs(engine, workload):
    recording = engine.hotwait().record(workload("crashes.c"), "in_a_vfork")
    check_warned(recording, "the-child crashed", site_of("crashes.c", "null_write"))


@pytest.mark.parallel
def test_our_handler_is_hidden_and_gives_way(hotwait, workload):
    assert hotwait.record(workload("crashes.c"), "own_handler", status=42).complaints == []


@pytest.mark.parallel
def test_a_null_domain_under_an_old_header_explains_its_crash(hotwait, workload, itt):
    program = workload("itt_shadow.c", flags=["-DOLD_HEADER", *itt.flags], name="shadow_old")
    recording = hotwait.record(program, status=128 + signal.SIGSEGV)
    check_warned(recording, "signal 11", "solve", site_of("itt_shadow.c", "faults"))
    check_warned(recording, "uses ITT", "shadow the global domain")


@pytest.mark.parallel
def test_a_null_domain_under_a_new_header_explains_its_silence(hotwait, workload, itt):
    recording = hotwait.record(workload("itt_shadow.c", flags=itt.flags))
    assert recording.rows("tasks") == []
    check_warned(recording, "itt_shadow", "shadow the global domain")
    assert "-Wshadow" in recording.stderr
