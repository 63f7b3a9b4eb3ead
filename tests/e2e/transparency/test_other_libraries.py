"""Whatever C library or tool a program runs with, it calls what it would have without hotwait."""
import re
import shutil
from collections import defaultdict

import pytest

from conda_forge import conda_prefix
from harness import BUILD, made_once, output_of
from unharmed import record_unharmed

pytestmark = pytest.mark.parallel
HOST_LIBC = "/lib/x86_64-linux-gnu/libc.so.6"


def sysroot(version):
    """conda-forge's copy of that glibc, with its headers."""
    folder = conda_prefix(BUILD / f"glibc-{version}", "--no-deps", f"sysroot_linux-64={version}")
    if not folder:
        pytest.skip("other versions of glibc are needed: install micromamba")
    return folder / "x86_64-conda-linux-gnu/sysroot"


@pytest.fixture(scope="module")
def flags_for(stage):
    """The flags that make a program run on that glibc, copied to where any user can read it."""
    def copy(version, folder):
        folder.mkdir()
        for name in ("ld-linux-x86-64.so.2", "libc.so.6", "libpthread.so.0", "librt.so.1"):
            shutil.copy(sysroot(version) / "lib64" / name, folder)

    def flags(version):
        folder = made_once(stage / f"glibc-{version}", lambda folder: copy(version, folder))
        return [f"-Wl,--dynamic-linker={folder}/ld-linux-x86-64.so.2",
                f"-Wl,--disable-new-dtags,-rpath,{folder}"]
    return flags


def versions_in(library):
    """For each function, each of glibc's versions: its address, and whether it is the default."""
    found = defaultdict(dict)
    for address, name, at, version in re.findall(
            r"(\w+) [TWi] (\w+)(@@?)(GLIBC_[\d.]+)", output_of("nm", "-D", library)):
        found[name][version] = (address, at == "@@")
    return found


@pytest.fixture(scope="module")
def wrapped(prefix):
    return versions_in(prefix / "lib/hotwait/libhotwait-runtime.so")


def test_each_wrapper_is_exported_under_all_of_libcs_versions_and_no_other(prefix, wrapped):
    def defaults(versions):
        return {version: is_default for version, (_, is_default) in versions.items()}

    libc = versions_in(HOST_LIBC)
    assert len(wrapped) > 100
    for name, versions in wrapped.items():
        assert defaults(versions) == defaults(libc[name]), name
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
def test_each_version_of_each_wrapper_calls_that_very_version(hotwait, wrapped, flags_for, glibc):
    libc = versions_in(HOST_LIBC)
    # Those that take a list of arguments are passed on as those that take an array.
    functions = {name: libc[name] for name in wrapped if not name.startswith("execl")}
    calls = [(name, version) for name, versions in functions.items() for version in versions]
    build_spy(hotwait.folder, functions)
    build_caller(hotwait.folder, calls, [] if glibc == "host" else flags_for(glibc))
    recording = record_unharmed(hotwait, hotwait.folder / "caller")
    assert recording.stdout.splitlines() == [
        f"{name} {version} {libc[name][version][0]}" for name, version in calls]


def test_timers_fire_and_spawn_is_the_new_one_on_glibc_2_34(engine, workload, flags_for):
    program = workload("posix_calls.c", flags=flags_for("2.34"), name="posix_calls_2.34")
    recording = record_unharmed(engine.hotwait(), program)
    assert recording.stdout == "spawn: 8\ntotal: 200\n"
    # Only the runtime knows a thread's start function before it is sampled.
    assert {"add-1", "add-2"} < {row["thread"] for row in recording.rows("threads", "--expand")}


def test_a_program_on_an_older_glibc_runs(engine, sources, flags_for):
    hotwait = engine.hotwait()
    root = sysroot("2.17")
    output_of("cc", f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/usr/lib64", "-pthread",
              "-idirafter", "/usr/include", "-idirafter", "/usr/include/x86_64-linux-gnu",
              sources / "posix_calls.c", "-lrt", *flags_for("2.17"), "-o", "old",
              cwd=hotwait.folder)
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
