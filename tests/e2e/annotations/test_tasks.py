"""The task tree, from programs that link ITT's genuine static part."""
import pytest

from harness import error_line, only, total
from markup import TREE, assert_exact, instances_of, names_in, spans_of, time_in, tree_of
from truth import assert_close, covered

WORK = {"shade_pixels", "transform_block", "parse_header"}


@pytest.fixture(scope="module")
def demo(record, workload, itt):
    return record(workload("tasks.c", flags=itt.flags))


@pytest.fixture
def case(hotwait, workload, itt):
    return lambda name: hotwait.record(workload("itt_trees.c", flags=itt.flags), name)


def test_the_tree_is_exact(demo):
    assert tree_of(demo) == TREE
    assert {row["domain"] for row in demo.rows("tasks")} == {"demo"}
    assert demo.complaints == []
    demo.check_nothing_is_missing()
    demo.check_wall_adds_up()


def test_durations_are_the_programs_own(demo):
    for row in demo.rows("tasks"):
        lengths = [span.end - span.begin for span in spans_of(demo, row["task"])]
        assert_exact(row["total"], sum(lengths))
        assert_exact(row["mean"], sum(lengths) / len(lengths))
        assert_exact(row["min"], min(lengths))


def test_self_is_what_no_child_covers(demo):
    rows = demo.rows("tasks")
    for parent, child in (("decode", "idct"), ("render", "tile"), ("request_a", "parse")):
        row = only(rows, task=parent)
        assert_exact(row["total"] - row["self"], covered(spans_of(demo, child)))


def test_a_tasks_cpu_includes_children_on_other_threads(demo):
    assert_close(only(demo.rows("tasks"), task="render")["cpu"],
                 sum(span.cpu for name in ("render", "tile") for span in spans_of(demo, name)))


@pytest.mark.parametrize("task, work", [
    ("render", {"shade_pixels"}), ("frame/decode", {"transform_block"}),
    ("frame", {"shade_pixels", "transform_block"}), ("request_a", {"parse_header"})])
def test_a_task_leads_to_its_functions(demo, task, work):
    rows = demo.rows("functions", "--task", task)
    assert names_in(rows) & WORK == work
    for name in work:
        assert_close(only(rows, function=name)["cpu"], demo.function(name)["cpu"])


@pytest.mark.parametrize("view, column", [("tree", "cpu_self"), ("threads", "cpu"),
                                          ("modules", "cpu_self"), ("lines", "cpu_self")])
def test_every_view_takes_a_task(demo, view, column):
    rows = demo.rows(view, "--task", "idct")
    want = total(demo.rows("functions", "--task", "idct"), "cpu_self")
    assert_close(want, sum(span.cpu for span in spans_of(demo, "idct")))
    assert_close(total(rows, column), want)


def test_a_task_leads_to_its_waits(demo):
    assert names_in(demo.rows("waits", "--task", "request_b")) == {"requests"}
    assert "requests" not in names_in(demo.rows("waits", "--task", "render"))


def test_rows_split_by_task(demo):
    rows = demo.rows("functions", "--group-by", "task")
    assert only(rows, function="shade_pixels")["task_path"] == "frame/render/tile"
    assert only(rows, function="transform_block")["task"] == "idct"
    assert total(rows, "wall_self") == pytest.approx(total(demo.functions, "wall_self"), abs=1e-4)


def test_each_instance_has_its_thread_and_parent(demo):
    tiles = instances_of(demo, "frame/render/tile")
    assert [row["instance"] for row in tiles] == list(range(1, 21))
    assert [row["parent_instance"] for row in tiles] == sorted([*range(1, 11)] * 2)
    assert all(row["thread"].startswith("tile worker") for row in tiles)


def test_one_instance_can_be_selected(demo):
    rows = demo.rows("threads", "--task", "render", "--instance", 3)
    tiles = {span.tid for span in spans_of(demo, "tile")}
    assert {row["tid"] for row in rows} & tiles == {s.tid for s in spans_of(demo, "tile")[4:6]}


@pytest.mark.parametrize("options, hint", [(["--task", "rendr"], "render"),
                                           (["--domain", "demi"], "demo"),
                                           (["--task", "render", "--instance", 11], "11")])
def test_a_wrong_filter_is_an_error(demo, options, hint):
    assert hint in error_line(demo.report("functions", *options), 1)


def test_text_shows_the_whole_tree(demo):
    text = demo.text("tasks")
    places = [text.index(f" {name}") for name in ("render", "tile")]
    assert places == sorted(places)
    assert all(path.split("/")[-1] in text for path in TREE)


@pytest.mark.parametrize("name, tree", [
    ("relations", {"owner": 1, "owner/tied_before": 1, "owner/tied_after": 1,
                   "owner/tied_inside": 1, "sibling": 1}),
    ("reused_ids", {"even": 2, "even/child": 4, "odd": 2, "odd/child": 6}),
    ("early_child", {"old_owner": 1, "new_owner": 1, "new_owner/child": 1}),
    ("named_by_function", {"first_work": 1}),
    ("recursive", {"split": 1, "split/split": 1, "split/split/split": 1}),
    ("forks", {"before": 3, "in_parent": 1, "in_parent/step": 1, "in_child": 1,
               "in_child/step": 1}),
    ("forks_in_a_task", {"spawn": 1, "in_child": 1}),
])
@pytest.mark.parallel
def test_shapes(case, name, tree):
    recording = case(name)
    assert tree_of(recording) == tree
    assert recording.complaints == []


@pytest.mark.parallel
def test_a_group_has_children_and_no_duration(case):
    recording = case("groups")
    assert tree_of(recording) == {"batch": 1, "batch/shard": 1, "batch/shard/item": 3,
                                  "batch/index": 1}
    assert {row["task"] for row in recording.rows("tasks") if row["total"] is None} == \
        {"batch", "shard"}


@pytest.mark.parallel
def test_explicit_timestamps_follow_the_programs_clock(case):
    recording = case("timestamps")
    assert tree_of(recording) == {"kernel": 1, "kernel/copy": 1, "transfer": 1, "afterwards": 1}
    rows = recording.rows("tasks", "--group-by", "instance")
    origin = only(rows, task="kernel")["begin"]
    for name, begin, duration in (("kernel", 0, 0.04), ("copy", 0.01, 0.005),
                                  ("transfer", 0.02, 0.06)):
        row = only(rows, task=name)
        assert (row["begin"] - origin, row["duration"]) == \
            pytest.approx((begin, duration), abs=2e-6)


@pytest.mark.parallel
def test_metadata_stays_with_its_instance(case):
    first, second = (row["metadata"] for row in instances_of(case("metadata"), "load"))
    assert first == {"rows": -1, "shape": [0.5, 1], "file": 'a "b".csv', "%s of %d": "part of 1",
                     "verdict": "late"}
    assert second == {"rows": -2, "shape": [0.5, 2], "file": 'a "b".csv', "%s of %d": "part of 2"}


def test_an_overlapped_task_ends_on_another_thread(case):
    recording = case("ended_elsewhere")
    assert tree_of(recording) == {"request": 1, "request/send": 1}
    duration = only(recording.rows("tasks"), task="request")["total"]
    assert 0.02 + time_in(recording, "send") <= duration <= time_in(recording, "request")


def test_an_overlapped_task_owns_the_time_in_which_it_is_alone(case):
    rows = case("overlapping").rows("functions", "--group-by", "task")
    for function, task in (("first_work", "first"), ("shared_work", None),
                           ("second_work", "second")):
        assert only(rows, function=function)["task"] == task


def test_tasks_nest_across_domains(case):
    recording = case("two_domains")
    assert [(row["path"], row["domain"]) for row in recording.rows("tasks")] == \
        [("outer", "cases"), ("outer/inner", "other")]
    assert_close(total(recording.rows("threads", "--domain", "other"), "cpu", "ready", "wait"),
                 time_in(recording, "inner"))


@pytest.mark.parallel
def test_a_static_program_is_heard_too(hotwait, workload, itt):
    program = workload("itt_trees.c", flags=[*itt.flags, "-static"], name="itt_trees_static")
    assert tree_of(hotwait.record(program, "reused_ids")) == \
        {"even": 2, "even/child": 4, "odd": 2, "odd/child": 6}


@pytest.mark.parallel
def test_a_program_started_by_a_script_is_heard_too(hotwait, workload, itt):
    line = f"{workload('itt_trees.c', flags=itt.flags)} two_domains"
    assert tree_of(hotwait.record("sh", "-c", f"{line}; {line}")) == {"outer": 2, "outer/inner": 2}


@pytest.mark.parametrize("view, word", [("tasks", "task"), ("markers", "mark"),
                                        ("counters", "counter"), ("regions", "frame")])
@pytest.mark.parallel
def test_an_empty_view_says_why(hotwait, view, word):
    recording = hotwait.record("true")
    assert recording.rows(view) == []
    done = recording.report(view)
    assert word in (done.stdout + done.stderr).lower()
