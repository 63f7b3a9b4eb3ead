"""Pauses that the program itself asks for."""
import pytest

from harness import only, total
from markup import assert_exact, check_recorded, check_warned, names_in, time_in, tree_of

PAUSED = ["--start-paused"]
BY_THREAD = [*PAUSED, "--pause-scope", "thread"]


@pytest.fixture
def case(hotwait, workload, header):
    return lambda name, options=(): hotwait.record(workload("pauses.c", flags=header), name,
                                                   options=options)


def record_plugin(hotwait, workload, flags, name, calls, options=()):
    library = workload("plugin.c", flags=["-shared", "-fPIC", *flags], name=name)
    return hotwait.record(workload("plugin_host.c", flags=["-ldl"]), library, calls,
                          options=options)


def check_only_the_plugin(recording, rows):
    whole, model = total(rows, "wall_self"), only(rows, function="fit_model")["wall"]
    assert model > 0.95 * whole
    assert model == pytest.approx(time_in(recording, "plugin_solve"), rel=0.05)
    assert total([row for row in rows if row["function"] == "host_chores"], "wall") < 0.01 * whole


@pytest.mark.parametrize("calls", [300, 100_000])
def test_a_library_profiles_only_itself(hotwait, workload, itt, calls):
    recording = record_plugin(hotwait, workload, itt.flags, "libplugin.so", calls, PAUSED)
    check_only_the_plugin(recording, recording.functions)
    recording.check_wall_adds_up()
    recording.check_nothing_is_missing()
    assert recording.complaints == []


def test_a_module_filter_gives_the_same_with_no_markup(hotwait, workload, itt):
    recording = record_plugin(hotwait, workload, ["-DINTEL_NO_ITTNOTIFY_API", *itt.flags],
                              "libplain.so", 300)
    check_only_the_plugin(recording, recording.rows("functions", "--module", "libplain.so"))
    assert recording.run["paused"] == 0 and "host_chores" in names_in(recording.functions)


def test_a_pause_cuts_out_its_time_and_tasks(case):
    recording = case("in_the_middle")
    check_recorded(recording, "wanted", "wanted_too")
    assert_exact(recording.run["paused"], time_in(recording, "paused"))
    recording.check_cpu_adds_up()
    assert tree_of(recording) == {"crossing": 1}
    assert_exact(recording.rows("tasks")[0]["total"], time_in(recording, "crossing"))
    assert recording.rows("markers") == []
    assert total(recording.rows("threads"), "wait") < 0.01
    assert recording.complaints == []


@pytest.mark.parametrize("name, options, wanted", [
    ("bracketed", PAUSED, ["wanted"]),
    ("by_others", PAUSED, ["wanted"]),
    ("nested", PAUSED, ["wanted"]),
    ("nested", BY_THREAD, ["wanted", "wanted_too"]),
    ("overlapping", BY_THREAD, ["wanted"]),
    ("inherited", BY_THREAD, ["wanted"]),
])
def test_only_resumed_work_is_recorded(case, name, options, wanted):
    check_recorded(case(name, options), *wanted)


def test_a_paused_thread_takes_no_share_of_wall(case):
    recording = case("overlapping", BY_THREAD)
    # Running time that drew no sample, as when the host stops the CPU, is within the span too.
    own = [row for row in recording.functions if row["function"] in ("wanted", "[kernel]")]
    assert total(own, "wall") == pytest.approx(time_in(recording, "wanted"), rel=0.05, abs=0.01)
    assert recording.function("wanted")["wall"] > total(own, "wall") / 2
    assert recording.complaints == []


def test_overlapping_resumes_name_the_cure(case):
    check_warned(case("overlapping", PAUSED), "--pause-scope thread")


def test_a_first_resume_without_a_paused_start_names_the_option(case):
    check_warned(case("bracketed"), "--start-paused")


def test_a_run_that_was_never_resumed_says_so(case):
    recording = case("never_resumed", PAUSED)
    check_warned(recording, "paused")
    assert recording.run["paused"] == pytest.approx(recording.run["elapsed"])
    assert recording.functions == []
    assert "paused" in recording.stderr and "paused" in recording.text("functions")
