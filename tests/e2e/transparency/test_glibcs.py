"""One runtime serves every glibc from 2.28. `make test-systems` is the long form of this."""
import pytest

from glibcs import to_build_for
from harness import ROOT, made_once, only, output_of
from markup import tree_of
from unharmed import record_unharmed

every_glibc = pytest.mark.parametrize("glibc", ["2.28", "2.34", "own"])


@pytest.fixture
def build(stage, workload, header):
    def run(glibc, source, *flags):
        return workload(source, flags=[*header, *to_build_for(stage, glibc), *flags],
                        name=f"{source.removesuffix('.c')}-{glibc}{''.join(flags)}")
    return run


@pytest.fixture
def unthreaded(stage, sources):
    return lambda glibc: made_once(stage / f"unthreaded-{glibc}", lambda program: output_of(
        "cc", *to_build_for(stage, glibc), sources / "unthreaded.c", "-ldl", "-o", program))


def check_events(recording):
    assert tree_of(recording) == {"holding": 1}
    guard = only(recording.rows("locks"), lock="guard")
    assert (guard["wait_count"], guard["top_holder"]) == (1, "hold")
    waiting = only(recording.rows("waits"), function="await_door", object="opened")
    assert (waiting["via"], waiting["waker"]) == ("pthread_cond_wait", "follow-1")


@every_glibc
def test_tasks_holders_signallers_and_samples(engine, build, glibc):
    # hotwait.h must find the runtime with no libdl, and at a fixed address.
    recording = engine.hotwait().record(build(glibc, "any_glibc.c", "-lrt", "-fno-pie", "-no-pie"))
    check_events(recording)
    assert recording.function("hold")["cpu"] > 0.5 * recording.spans[0].cpu


@pytest.mark.parallel
def test_libpthread_may_come_with_a_plugin(engine, build, unthreaded):
    plugin = build("2.28", "any_glibc.c", "-lrt", "-shared", "-fPIC")
    check_events(engine.hotwait().record(unthreaded("2.28"), plugin))


@pytest.mark.parallel
@every_glibc
def test_a_program_without_threads_finds_only_what_its_libc_has(engine, unthreaded, glibc):
    recording = record_unharmed(engine.hotwait(), unthreaded(glibc))
    assert ("tgkill" in recording.stdout) == (glibc != "2.28")
    assert not [row for row in recording.rows("locks", "--all") if row["wait_count"]]


def test_one_signal_leads_to_its_signaller(engine, workload):
    recording = engine.hotwait().record(workload("one_signal.c"))
    assert only(recording.rows("waits"), function="main", object="loaded")["waker"] == "load-1"
    assert recording.rows("critical-path")[0]["function"] == "load"


def test_a_static_programs_waits_are_its_own(hotwait, workload):
    program = workload("one_signal.c", flags=["-static"], name="one_signal_static")
    waits = hotwait.record(program).rows("waits")
    assert {row["function"] for row in waits if row["wait"] > 0.1} == {"main", "load"}


@pytest.mark.parallel
def test_the_source_calls_nothing_that_the_oldest_glibc_lacks(stage):
    """Only a folder called linux may include the system's headers."""
    output_of("cc", *to_build_for(stage, "2.28"), "-fsyntax-only", "-D_GNU_SOURCE", "-Isrc",
              "-Iinclude", "-Werror=implicit-function-declaration",
              *(path for layer in ("base", "record", "runtime")
                for path in ROOT.glob(f"src/{layer}/**/linux/**/*.c")), cwd=ROOT)
