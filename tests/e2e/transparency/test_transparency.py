"""A program behaves as it does without hotwait, whatever its habits, and is still recorded."""
import os
import re
import shutil

import pytest

from harness import IS_ROOT, only, output_of, total
from markup import check_warned, tree_of
from truth import Truth
from unharmed import HIGHEST_RATE, record_unharmed

parallel = pytest.mark.parallel
needs_root = pytest.mark.skipif(not IS_ROOT, reason="only root can do that")
PROGRAM_32 = "/usr/lib32/libc.so.6"  # Run as a program, it prints its version.


@pytest.fixture
def hotwait(engine):
    return engine.hotwait()


@pytest.fixture
def habits(workload):
    return workload("habits.c")


def check_work_is_seen(recording):
    assert recording.function("works")["cpu"] > 0.03


@parallel
@pytest.mark.parametrize("habit", ["spawns_from_threads", "keeps_errno", "cancels"])
def test_at_the_highest_rate(hotwait, habits, habit):
    record_unharmed(hotwait, habits, habit, options=HIGHEST_RATE)


@parallel
@pytest.mark.parametrize("habit", ["posts_from_a_handler", "passes_what_libc_does_not_read",
                                   "crashes_in_a_sandbox", "locks_after_vfork"])
def test_a_rare_habit(hotwait, habits, habit):
    record_unharmed(hotwait, habits, habit)


@parallel
def test_a_cleared_environment_stays_clear(hotwait, habits):
    recording = record_unharmed(hotwait, habits, "clears_its_environment")
    assert recording.stdout == ""
    check_work_is_seen(recording)


@parallel
@pytest.mark.parametrize("library", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_an_allocator_that_takes_locks_before_main(hotwait, habits, library):
    recording = record_unharmed(hotwait, habits, "allocates", env={"LD_PRELOAD": library})
    assert library in recording.stdout
    check_work_is_seen(recording)


@parallel
def test_a_daemon_keeps_its_descriptors_to_itself(hotwait, habits):
    check_work_is_seen(hotwait.record(habits, "becomes_a_daemon"))
    assert (hotwait.folder / "untouched").exists()


@parallel
def test_2000_threads(hotwait, habits):
    rows = hotwait.record(habits, "has_2000_threads", options=["-q"]).rows("threads")
    assert len({row["tid"] for row in rows}) == len(rows) == 2001


@parallel
def test_5000_short_children(hotwait, habits):
    rows = hotwait.record(habits, "has_5000_children", options=["-q"]).rows("threads")
    assert len(rows) == 5001


@parallel
@pytest.mark.parametrize("limit", ["--nofile=32", "--memlock=0 --nofile=64",
                                   "--fsize=1000000 --nofile=64", "--as=150000000 --nofile=64"])
def test_low_limits_on_hotwait_too(hotwait, habits, limit):
    recording = record_unharmed(hotwait, habits, "uses_every_descriptor",
                                under=["prlimit", *limit.split()])
    check_work_is_seen(recording)


@parallel
def test_children_that_no_one_waits_for_are_counted(hotwait, habits):
    recording = record_unharmed(hotwait, habits, "ignores_its_children")
    assert recording.run["cpu_total"] > 0.055
    check_warned(recording, "no one waited for")


def test_a_forked_child_that_outlives_its_parent(hotwait, habits):
    recording = hotwait.record(habits, "forks_and_leaves")
    rows = recording.rows("functions", "--group-by", "process")
    for span in recording.spans:
        row = only(rows, function=span.name)
        assert row["pid"] == span.tid
        assert row["cpu"] == pytest.approx(Truth(recording.spans).of(span.name)["cpu"], abs=0.02)
    assert len(recording.spans) == 2


@parallel
def test_a_plugin_that_is_found_by_its_openers_runpath(hotwait, workload):
    shared = ["-shared", "-fPIC"]
    plugin = workload("runpath.c", flags=[*shared, "-DPLUGIN"], name="plugins-of-runpath")
    (hotwait.folder / "plugins").mkdir()
    shutil.copy(plugin, hotwait.folder / "plugins/libbare.so")
    library = workload("runpath.c", name="libopener.so", flags=[
        *shared, "-DLIBRARY", "-Wl,-soname,libopener.so,--enable-new-dtags,-rpath,$ORIGIN/plugins"])
    shutil.copy(library, hotwait.folder)
    recording = record_unharmed(hotwait, workload("runpath.c", flags=[library]),
                                env={"LD_LIBRARY_PATH": str(hotwait.folder)})
    assert recording.stdout == "loaded\n"
    assert recording.function("plugged_in")["module"] == "libbare.so"


@parallel
def test_several_itt_static_parts_toggle_a_paused_run(hotwait, workload, itt):
    libraries = [workload("itt_stubs.c", name=f"libstub-{name}.so",
                          flags=["-shared", "-fPIC", f"-DENTRY={name}", *itt.flags])
                 for name in ("one", "two")]
    program = workload("itt_stubs.c", flags=[*libraries, *itt.flags, "-l:libomp.so.5"])
    recording = record_unharmed(hotwait, program, options=["--start-paused"])
    assert tree_of(recording) == {"step": 6000}
    assert total(recording.rows("tasks"), "total") <= \
        recording.run["elapsed"] - recording.run["paused"]


@pytest.fixture
def musl_program(hotwait):
    output_of("musl-gcc", "-xc", "-", "-o", "on-musl", cwd=hotwait.folder,
              stdin='#include <stdio.h>\nint main(void) { puts("musl"); }')
    return hotwait.folder / "on-musl"


def check_all_started(recording):
    assert recording.stdout.count(": 0\n") == 13


@parallel
def test_programs_for_musl_and_for_32_bits_start(hotwait, workload, musl_program):
    script = hotwait.folder / "script"
    script.write_text(f"#! {musl_program} -x\n")
    script.chmod(0o755)
    for program in (musl_program, script, PROGRAM_32):
        check_all_started(record_unharmed(hotwait, workload("starter.c"), program))
        check_warned(record_unharmed(hotwait, program), "64-bit glibc")


@parallel
def test_the_users_preload_reaches_a_program_that_ours_cannot(hotwait):
    recording = record_unharmed(hotwait, "env", PROGRAM_32, env={"LD_PRELOAD": "libm.so.6"})
    shown = hotwait.record("env", "LD_TRACE_LOADED_OBJECTS=1", PROGRAM_32,
                           env={"LD_PRELOAD": "libm.so.6"})
    assert recording.stderr == "" and "lib32/libm.so.6" in shown.stdout


@parallel
@needs_root
def test_a_child_in_a_chroot(new_hotwait, workload):
    hotwait = new_hotwait(privileged=True)
    for path in ["/bin/sh", "/bin/true", *re.findall(r"/\S+", output_of("ldd", "/bin/sh"))]:
        copy = hotwait.folder / path[1:]
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    check_all_started(record_unharmed(hotwait, workload("starter.c"), "/bin/true", "chroot", "."))


@parallel
@needs_root
def test_a_child_of_a_user_who_cannot_read_the_runtime(new_hotwait, prefix, workload):
    hotwait = new_hotwait(privileged=True)
    hotwait.program = shutil.copytree(prefix, hotwait.folder / "private") / "bin/hotwait"
    os.chmod(hotwait.folder / "private", 0o700)
    check_all_started(record_unharmed(hotwait, workload("starter.c"), "/bin/true", "setuid", 65534))


@parallel
def test_a_debugger_stops_once_at_a_crash(hotwait, workload):
    recording = hotwait.record("gdb", "-nx", "-batch", "-ex", "run", "-ex", "continue", "--args",
                               workload("crashes.c"), "null_write", options=["-q"])
    assert recording.stdout.count("Program received signal") == 1
    assert "terminated with signal SIGSEGV" in recording.stdout
