"""Where perf events are denied, the timer engine passes the checks at twice their tolerance."""
import errno

import pytest

from harness import VIEWS, error_line, only, total
from markup import TREE, assert_exact, check_warned, spans_of, time_in, tree_of
from test_forkjoin import FUNCTIONS
from truth import Truth, assert_close, check_time, spent

SLACK = 2


@pytest.fixture(scope="module")
def record(new_hotwait, deny_perf):
    return lambda *command, **how: new_hotwait(launcher=deny_perf()).record(*command, **how)


@pytest.fixture(scope="module")
def estimated(record, workload):
    return record(workload("forkjoin.c"))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_forkjoin_matches_its_spans(estimated, name):
    truth = Truth(estimated.spans, sleeps=["wait_for_input"],
                  waits=["main", "after_balanced", "after_lopsided"], slack=SLACK)
    row = estimated.function(name)
    truth.check(row, name)
    truth.check(row, name, ["thread_min", "thread_max", "wall"])
    assert row["threads"] == truth.of(name)["threads"]


def test_forkjoin_adds_up_and_blames_no_background_thread(estimated):
    estimated.check_wall_adds_up()
    estimated.check_cpu_adds_up()
    estimated.check_nothing_is_missing()
    assert estimated.function("wait_for_input")["via"] == "poll"
    elapsed = estimated.run["elapsed"]
    for name in ("ticker", "idler"):
        assert only(estimated.rows("waits"), function=name)["wall"] < 0.002 * elapsed
        assert estimated.function(name)["wait"] > 0.8 * elapsed


def test_a_barrier_has_its_imbalance(estimated):
    row = only(estimated.rows("regions"), region="after_lopsided")
    check_time(row["barrier_wait"], spent(estimated, "after_lopsided"), SLACK)
    assert row["functions"][0] == "lopsided" and 7 in row["outliers"]


@pytest.mark.parametrize("view", [view for view in VIEWS if view != "callers"]
                         + ["lines", "locks", "regions", "critical-path"])
def test_every_view_has_rows(estimated, view):
    assert estimated.rows(view)


def test_tasks_are_exact_and_lead_to_their_functions(record, workload, itt):
    recording = record(workload("tasks.c", flags=itt.flags))
    assert tree_of(recording) == TREE
    for row in recording.rows("tasks"):
        assert_exact(row["total"],
                     sum(span.end - span.begin for span in spans_of(recording, row["task"])))
    for task, name in (("tile", "shade_pixels"), ("idct", "transform_block")):
        assert_close(only(recording.rows("functions", "--task", task), function=name)["cpu"],
                     sum(span.cpu for span in spans_of(recording, task)), slack=SLACK)


@pytest.mark.parametrize("calls", [300, 100_000])
def test_a_plugin_profiles_only_itself(record, workload, itt, calls):
    library = workload("plugin.c", flags=["-shared", "-fPIC", *itt.flags], name="libplugin.so")
    recording = record(workload("plugin_host.c", flags=["-ldl"]), library, calls,
                       options=["--start-paused"])
    rows = recording.functions
    whole, model = total(rows, "wall_self"), only(rows, function="fit_model")["wall"]
    assert model > 0.9 * whole
    assert model == pytest.approx(time_in(recording, "plugin_solve"), rel=0.1)
    assert total([row for row in rows if row["function"] == "host_chores"], "wall") < 0.02 * whole
    recording.check_wall_adds_up()


def test_libraries_that_share_an_address_and_an_exec(record, workload):
    libraries = [workload("loadable.c", name=f"lib{name}.so",
                          flags=["-shared", "-fPIC", f"-DWORK={name}"])
                 for name in ("first", "other")]
    recording = record(workload("loader.c", flags=["-ldl"]), *libraries,
                       workload("stage.c"), "pack", 0.2)
    for name, module in (("first", "libfirst.so"), ("other", "libother.so"),
                         ("before_exec", "loader"), ("pack", "stage")):
        Truth(recording.spans, slack=SLACK).check(recording.function(name, module=module), name)
        assert all("main" in stack for stack in recording.stacks(name))


def test_a_lull_is_followed_into_children_with_and_without_the_runtime(record):
    recording = record("sh", "-c", "sleep 0.2; env -u LD_PRELOAD sleep 0.2; true")
    sleepers = [row for row in recording.rows("threads") if row["thread"] == "sleep"]
    assert len(sleepers) == 2
    for row in sleepers:
        assert row["wall"] > 0.18 and row["wait"] > 0.18


def test_equal_work_at_a_rate_above_the_tick(engine, workload):
    recording = engine.hotwait().record(workload("equal_work.c"), "speed_up",
                                        options=["--rate", "5000"])
    for row in recording.rows("threads"):
        own = [span.cpu for span in recording.spans if span.tid == row["tid"]]
        assert row["cpu"] == pytest.approx(sum(own), rel=0.05)
    for name in ("alone", "together"):
        Truth(recording.spans, slack=engine.slack).check(recording.function(name), name)
    run = recording.run
    assert run["samples"] == pytest.approx(run["rate"] * run["cpu_total"], rel=0.1)
    assert f"at {run['rate']} Hz ({engine.name})" in recording.stderr


def test_short_threads_are_sampled_at_every_age(record, workload):
    recording = record(workload("equal_work.c"), "brief_lives")
    opening, closing = (recording.function(name)["cpu"] for name in ("opening", "closing"))
    assert 0.15 < opening / (opening + closing) < 0.5  # A third, from 90 samples or more.
    assert len(recording.rows("threads", "--expand")) == 301
    recording.check_cpu_adds_up()


@pytest.mark.parametrize("cause", [errno.EPERM, errno.EACCES, errno.ENOSYS])
def test_a_refusing_container_is_met_unaided_and_said_once(new_hotwait, deny_perf, workload, cause):
    recording = new_hotwait(launcher=deny_perf(cause)).record(workload("stage.c"), "pack", 0.2)
    assert recording.run["engine"] == "timer"
    assert recording.rows("functions", "--sort", "cpu_self")[0]["function"] == "pack"
    assert " ".join(recording.stderr.split()).count("No perf events (a seccomp filter") == 1
    check_warned(recording, "No perf events", "--cap-add PERFMON")


@pytest.mark.parallel
def test_an_engine_can_be_forced(hotwait, new_hotwait, deny_perf):
    recording = hotwait.record("true", options=["--engine", "timer", "--rate", "50"])
    assert [recording.run[key] for key in ("engine", "rate", "warnings")] == ["timer", 50, []]
    refused = new_hotwait(launcher=deny_perf()).run("record", "--engine", "perf", "true")
    assert "cannot open perf events" in error_line(refused, 125)
