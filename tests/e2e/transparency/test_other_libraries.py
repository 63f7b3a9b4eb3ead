"""Whatever C library or tool a program runs with, it calls what it would have without hotwait."""
import re
from collections import defaultdict

import pytest

from glibcs import to_build_for, to_run_on
from harness import output_of
from unharmed import record_unharmed

pytestmark = pytest.mark.parallel


def versions_in(*libraries):
    """For each function, each of glibc's versions: its address, and whether it is the default."""
    found = defaultdict(dict)
    for address, name, at, version in re.findall(
            r"(\w+) [TWi] (\w+)(@@?)(GLIBC_[\d.]+)", output_of("nm", "-D", *libraries)):
        found[name][version] = (address, at == "@@")
    return found


@pytest.fixture(scope="module")
def libc():
    return versions_in(*(f"/lib/x86_64-linux-gnu/{name}" for name in (
        "libanl.so.1", "libdl.so.2", "librt.so.1", "libpthread.so.0", "libc.so.6")))


@pytest.fixture(scope="module")
def wrapped(prefix):
    return versions_in(prefix / "lib/hotwait/libhotwait-runtime.so")


def numbers_of(version):
    return tuple(map(int, version.removeprefix("GLIBC_").split(".")))


def test_each_wrapper_is_exported_under_all_of_libcs_versions_and_no_other(prefix, wrapped, libc):
    newest = numbers_of(output_of("getconf", "GNU_LIBC_VERSION").split()[1])
    assert len(wrapped) > 100
    for name, versions in wrapped.items():
        assert {version for version in versions if numbers_of(version) <= newest} \
            == set(libc[name]), name
        # What a glibc may lack has no default, or a program that looks for it would find ours.
        is_everywhere = min(map(numbers_of, versions)) <= (2, 28)
        assert [version for version, (_, is_default) in versions.items() if is_default] \
            == [max(versions, key=numbers_of)] * is_everywhere, name
    unversioned = re.findall(r" [TW] (\w+)$", output_of(
        "nm", "-D", prefix / "lib/hotwait/libhotwait-runtime.so"), re.M)
    assert not set(unversioned) & set(libc)


SPY = r"""
#include <stdio.h>
#include <string.h>
const char *wanted = "";
static long reached(const char *name, const char *address) {
    if (strcmp(name, wanted) != 0)
        return 1; /* A failure, as from a try that a wrapper makes first. */
    dprintf(1, "%s\n", address);
    __asm__ volatile("syscall" : : "a"(231), "D"(0));
    return 0;
}
"""
CALLER = r"""
#include <stdio.h>
#include <unistd.h>
extern const char *wanted;
static void call(long (*function)(), const char *name, const char *version) {
    static long zeros[64];
    dprintf(1, "%s %s ", name, version);
    if (fork() == 0) {
        wanted = name;
        function(zeros, zeros, zeros, zeros, zeros, zeros);
        dprintf(1, "nothing\n");
        __asm__ volatile("syscall" : : "a"(231), "D"(0));
    }
    long wait4 = 61; /* libc's own function is the spy's. */
    __asm__ volatile("xor %%r10, %%r10; syscall" : "+a"(wait4) : "D"(-1), "S"(0), "d"(0)
                     : "rcx", "r10", "r11");
}
"""


def build_spy(folder, functions):
    """A library with each function as libc has it, which prints libc's address when called."""
    source = SPY
    for name, versions in functions.items():
        for address in {address for address, _ in versions.values()}:
            source += f'long {name}_{address}(void) {{ return reached("{name}", "{address}"); }}\n'
        for version, (address, is_default) in versions.items():
            source += f'__asm__(".symver {name}_{address}, {name}@{"@" * is_default}{version}");\n'
    (folder / "spy.map").write_text("".join(
        f"{version} {{}};" for version in sorted(set().union(*functions.values()))))
    output_of("cc", "-shared", "-fPIC", "-xc", "-", "-Wl,--version-script=spy.map",
              "-Wl,-soname,libspy.so", "-o", "libspy.so", cwd=folder, stdin=source)


def build_caller(folder, calls, flags):
    source = CALLER + "".join(f'long f{at}(); __asm__(".symver f{at}, {name}@{version}");\n'
                              for at, (name, version) in enumerate(calls))
    source += "int main(void) {" + "".join(f'call(f{at}, "{name}", "{version}");\n'
                                           for at, (name, version) in enumerate(calls)) + "}"
    output_of("cc", "-xc", "-", "-L.", "-lspy", *flags, f"-Wl,-rpath,{folder}", "-o", "caller",
              cwd=folder, stdin=source)


@pytest.mark.parametrize("glibc", ["host", "2.34"])
def test_each_version_of_each_wrapper_calls_that_very_version(hotwait, wrapped, libc, stage, glibc):
    # Those that take a list of arguments are passed on as those that take an array.
    functions = {name: libc[name] for name in wrapped
                 if libc[name] and not name.startswith("execl")}
    calls = [(name, version) for name, versions in functions.items() for version in versions]
    build_spy(hotwait.folder, functions)
    build_caller(hotwait.folder, calls, [] if glibc == "host" else to_run_on(stage, glibc))
    recording = record_unharmed(hotwait, hotwait.folder / "caller")
    assert recording.stdout.splitlines() == [
        f"{name} {version} {libc[name][version][0]}" for name, version in calls]


def test_timers_fire_and_spawn_is_the_new_one_on_glibc_2_34(engine, workload, stage):
    program = workload("posix_calls.c", flags=to_run_on(stage, "2.34"), name="posix_calls_2.34")
    recording = record_unharmed(engine.hotwait(), program)
    assert recording.stdout == "spawn: 8\ntotal: 200\n"
    # Only the runtime knows a thread's start function before it is sampled.
    assert {"add-1", "add-2"} < {row["thread"] for row in recording.rows("threads", "--expand")}


def test_a_program_on_an_older_glibc_runs(engine, sources, stage):
    hotwait = engine.hotwait()
    output_of("cc", *to_build_for(stage, "2.17"), "-pthread", sources / "posix_calls.c", "-lrt",
              "-o", "old", cwd=hotwait.folder)
    assert record_unharmed(hotwait, hotwait.folder / "old").stdout.endswith("total: 200\n")


def test_a_static_parents_child_on_musl_runs(engine, sources):
    hotwait = engine.hotwait()
    output_of("musl-gcc", sources / "posix_calls.c", "-o", "child", cwd=hotwait.folder)
    output_of("cc", "-static", "-xc", "-", "-o", "parent", cwd=hotwait.folder,
              stdin="#include <unistd.h>\nint main(int c, char **v) { return execv(v[1], v + 1); }")
    recording = record_unharmed(hotwait, hotwait.folder / "parent", "./child")
    assert recording.stdout.endswith("total: 200\n")


@pytest.mark.parametrize("tool", ["helgrind", "drd"])
def test_a_thread_checker_finds_no_race(engine, workload, tool):
    record_unharmed(engine.hotwait(), "valgrind", "-q", f"--tool={tool}", "--error-exitcode=9",
                    workload("lock_order.c"))


def test_a_thread_checker_still_finds_the_programs_fault(hotwait, workload):
    recording = hotwait.record("valgrind", "-q", "--tool=helgrind", "--error-exitcode=9",
                               workload("lock_order.c"), "both", options=["-q"], status=9)
    assert "lock order" in recording.stderr and "libhotwait" not in recording.stderr
    assert "mutexes.c" not in recording.stderr


def test_a_faked_clock_adds_no_error(engine):
    recording = record_unharmed(engine.hotwait(), "faketime", "2020-06-01", "sh", "-c", "date +%Y")
    assert (recording.stdout, recording.stderr) == ("2020\n", "")
