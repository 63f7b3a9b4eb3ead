"""Frames, regions, markers, events, counters and threads' names, through ITT."""
import pytest

from harness import only
from markup import assert_exact, check_recorded, names_in, spans_of, time_in, tree_of


@pytest.fixture(scope="module")
def case(record, workload, itt):
    return lambda name, **how: record(workload("itt_marks.c", flags=itt.flags), name, **how)


@pytest.fixture(scope="module")
def frames(case):
    return case("frames")


def test_frames_and_regions_are_counted_and_timed(frames):
    rows = frames.rows("regions")
    assert {row["region"]: (row["kind"], row["count"]) for row in rows} == {
        "video": ("frame", 3), "submitted": ("frame", 1), "handed_over": ("frame", 1),
        "chained": ("frame", 2), "loading": ("region", 1)}
    assert_exact(only(rows, region="video")["total"], time_in(frames, "draw"))
    assert_exact(only(rows, region="loading")["total"], time_in(frames, "load"))
    assert only(rows, region="submitted")["total"] == pytest.approx(0.025, abs=2e-6)
    assert frames.complaints == []


@pytest.mark.parametrize("region, function", [("video", "draw"), ("loading", "load")])
def test_a_region_leads_to_its_functions(frames, region, function):
    rows = frames.rows("functions", "--region", region)
    assert names_in(rows) & {"draw", "load", "between"} == {function}
    assert "margin" not in names_in(row for row in rows if row["cpu"])


def test_each_frame_has_its_duration_and_metadata(frames):
    rows = sorted((row for row in frames.rows("regions", "--group-by", "instance")
                   if row["region"] == "video"), key=lambda row: row["instance"])
    assert [row["metadata"] for row in rows] == [{"number": number} for number in range(3)]
    for row, span in zip(rows, spans_of(frames, "draw")):
        assert_exact(row["duration"], span.end - span.begin)


def test_markers_and_events(case):
    recording = case("markers")
    rows = recording.rows("markers")
    assert [row["name"] for row in rows[:4]] == ["start", "finish", "saving", "ping"]
    assert {row["thread"] for row in rows} == {"marking"}
    start, finish, saving, ping, metadata = rows
    assert_exact(finish["time"] - start["time"], time_in(recording, "gap"))
    assert_exact(saving["duration"], time_in(recording, "saving"))
    assert start["duration"] is None and ping["duration"] is None
    assert "build" in str(metadata) and "nightly" in str(metadata)


def test_counters(case):
    columns = ("count", "min", "mean", "max", "last")
    assert {row["counter"]: [row[column] for column in columns]
            for row in case("counters").rows("counters")} == {
        "queue": [4, 1, 6.25, 11, 6], "heat": [2, -1.5, 1.5, 4.5, 4.5],
        "by_name": [2, 4, 4.5, 5, 4]}


def test_threads_are_named_and_ignored(case):
    recording = case("threads")
    check_recorded(recording, "noticed_work")
    row = only(recording.rows("threads"), tid=spans_of(recording, "noticed_work")[0].tid)
    assert row["thread"] == "a name of more than fifteen bytes"
    assert recording.function("noticed_work")["wall"] == \
        pytest.approx(time_in(recording, "noticed_work"), rel=0.05, abs=0.01)
    assert tree_of(recording) == {"seen": 1}
    assert spans_of(recording, "ignored_work")[0].tid not in \
        {row["tid"] for row in recording.rows("threads")}


def test_detach_ends_the_recording_for_good(case):
    recording = case("detaches", status=7)
    check_recorded(recording, "load")
    assert tree_of(recording) == {"attached": 1}
    assert recording.complaints == []


def test_a_scoped_pause_counts_only_for_the_host(case):
    check_recorded(case("scoped_pauses"), "load", "draw")


def test_frames_by_the_task_that_they_began_in(record, workload, header):
    recording = record(workload("task_frames.c", flags=header))
    assert [row["count"] for row in recording.rows("regions", "--task", "play")] == [3]
    assert {row["task"]: row["count"] for row in recording.rows("regions", "--group-by", "task")} \
        == {None: 2, "play": 3}
    instances = recording.rows("regions", "--task", "play", "--group-by", "instance,task")
    assert [(row["instance"], row["task"]) for row in instances] == \
        [(3, "play"), (4, "play"), (5, "play")]
