"""The timer's signal is invisible. It runs on both engines: beside perf events, for kernel time."""
import pytest

from harness import execute, output_of, total

FASTEST = ["--rate", "20000"]


def gaps(recording):
    return [warning for warning in recording.run["warnings"] if "timer was off" in warning]


def cpu_in(recording, name):
    return total([row for row in recording.functions if row["function"] == name], "cpu")


@pytest.fixture(scope="module")
def program(workload):
    return workload("unharmed.c")


@pytest.fixture(scope="module")
def static_program(workload):
    return workload("unharmed.c", flags=["-static"], name="unharmed_static")


@pytest.mark.parametrize("case", [
    "handlers", "masks", "timers", "setuid_and_cancel", "sleeps", "full_stack", "coroutine",
    "small_alt_stack", "full_alt_stack", "jump_from_handler", "children", "exec_repeatedly",
    "asynchronous_read", "abandoned_alt_stack", "abandoned_deep_alt_stack"])
def test_it_is_unharmed_and_sampled(engine, program, static_program, case):
    recording = engine.hotwait().record(program, case, static_program)
    assert gaps(recording) == []
    # Nearly all of `work` is in the kernel, where only the timer sees it.
    assert cpu_in(recording, "work") > 0.02


@pytest.mark.parallel
@pytest.mark.parametrize("case, cause", [("raw_reset", "signal 33"),
                                         ("sandboxed", "seccomp filter")])
def test_in_doubt_the_timer_is_off_and_says_so(engine, program, case, cause):
    recording = engine.hotwait().record(program, case)
    assert len(gaps(recording)) == 1 and cause in gaps(recording)[0]
    assert cpu_in(recording, "[unsampled]" if engine.name == "timer" else "[kernel]") > 0.02


@pytest.mark.parallel
def test_a_tracer_is_shown_no_signal(engine, program):
    recording = engine.hotwait().record("strace", "-f", "-e", "trace=none", program, "threads",
                                        options=["-q"])
    assert "exited with 0" in recording.stderr and "SIG" not in recording.stderr
    assert len(gaps(recording)) == 1 and "tracer" in gaps(recording)[0]


def test_a_library_that_hides_its_preloading_leaves_the_timer_on(engine, program):
    hotwait = engine.hotwait()
    output_of("gcc", "-shared", "-fPIC", "-xc", "-", "-o", "libshy.so", cwd=hotwait.folder,
              stdin='#include <stdlib.h>\n'
                    '__attribute__((constructor)) void hide(void) { unsetenv("LD_PRELOAD"); }')
    recording = hotwait.record("sh", "-c", 'LD_PRELOAD=$LD_PRELOAD:./libshy.so exec "$0" threads',
                               program)
    assert cpu_in(recording, "work") > 0.02


@pytest.mark.parallel
def test_the_signal_from_outside_does_what_it_would(engine):
    command = ["sh", "-c", "kill -33 $$"]
    # It is ignored or not as the test's own runner left it.
    engine.hotwait().record(*command, status=128 + 33 if execute(command).returncode else 0)


def test_threads_that_throw_trace_and_load_are_sampled(engine, workload):
    recording = engine.hotwait().record(workload("throwers.cpp"), options=FASTEST)
    for name in ("throwing", "tracing", "loading"):
        assert cpu_in(recording, name) > 0.075, name


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_sanitized_program_has_no_report_and_a_profile(engine, stage, sources, compiler,
                                                         sanitizer):
    built = stage / f"unharmed_{compiler}_{sanitizer}_{engine.name}"
    output_of(compiler, "-g", "-pthread", f"-fsanitize={sanitizer}", sources / "unharmed.c",
              "-o", built)
    recording = engine.hotwait().record(built, "threads", options=["-q"])
    assert recording.stderr == ""
    assert gaps(recording) == []
    assert cpu_in(recording, "work") > 0.06
