"""Which process was that: its arguments, its title and its exit status."""
import pytest

from harness import error_line, only

pytestmark = pytest.mark.parallel


def test_children_have_their_arguments_with_secrets_masked(engine):
    recording = engine.hotwait().record(
        "sh", "-c", 'env true --token "$X" -u "me:$X" "x$DB_PASSWORD" "two words"; exit 4',
        status=4, env={"X": "hunter2", "DB_PASSWORD": "swordfish"})
    rows = recording.rows("processes")
    shell = only(rows, process="sh")
    assert (shell["parent"], shell["exit_status"]) == (None, 4)
    child = only(rows, process="true")
    assert (child["command"], child["parent"], child["exit_status"]) \
        == ("true --token *** -u me:*** 'x***' 'two words'", shell["pid"], 0)
    assert shell["begin"] <= child["begin"] < child["end"] <= shell["end"]
    assert [row["pid"] for row in recording.rows("processes", "--process", "two words")] \
        == [child["pid"]]
    # A name is not also looked for among the arguments.
    assert [row["process"] for row in recording.rows("processes", "--process", "true")] == ["true"]
    assert "no process" in error_line(recording.report("threads", "--process", "hunter2"), 1)


def test_arguments_can_be_kept(hotwait):
    recording = hotwait.record("sh", "-c", "env true --token hunter2; exit",
                               options=["--keep-arguments"])
    assert only(recording.rows("processes"), process="true")["command"] == "true --token hunter2"


def test_a_title_names_its_process(engine, workload):
    recording = engine.hotwait().record(workload("titled.c"), "x" * 40)
    rows = recording.rows("processes")
    writer = only(rows, exit_status=3)
    assert writer["command"] == "titled: writer password=***"
    assert only(rows, exit_status=128 + 9)["command"] == writer["arguments"]
    assert [row["pid"] for row in recording.rows("threads", "--process", "writer")] \
        == [writer["pid"]]


def test_a_static_program_has_its_arguments_too(engine, workload):
    program = workload("stage.c", name="static-stage", flags=["-static"])
    recording = engine.hotwait().record("sh", "-c", f"{program} pack 0.2; exit")
    assert only(recording.rows("processes"), process="static-stage")["brief_command"] \
        == "static-stage pack 0.2"
