"""Each mistake gets one line that names its cause, and the documented exit status."""
import os
import random

import pytest

from harness import error_line

NOT_RESULTS = {"empty": b"", "text": b"not a result\n" * 100,
               "noise": random.Random(1).randbytes(5000)}


@pytest.mark.parametrize("words", [["record", "no-such-program"], ["./no-such-program"],
                                   ["no-such-program"]], ids=" ".join)
def test_a_missing_command(hotwait, words):
    assert "no-such-program" in error_line(hotwait.run(*words), 127)
    assert os.listdir(hotwait.folder) == []


def test_a_command_that_cannot_run(hotwait):
    (hotwait.folder / "notes.txt").write_text("not executable\n")
    assert "notes.txt" in error_line(hotwait.run("record", "./notes.txt"), 126)
    assert os.listdir(hotwait.folder) == ["notes.txt"]


@pytest.mark.parametrize("word, hint", [("functions", "report functions"), ("reprot", "report")])
def test_a_first_word_that_is_no_program_gets_a_hint(hotwait, word, hint):
    assert hint in error_line(hotwait.run(word), 127)


@pytest.mark.parametrize("output", ["locked/out.hw", "absent/out.hw"])
def test_an_unwritable_output_stops_before_the_program_runs(hotwait, output):
    (hotwait.folder / "locked").mkdir(mode=0o555)
    assert output in error_line(hotwait.run("record", "-o", output, "echo", "ran"), 125)


def test_an_unwritable_folder_suggests_another_output(hotwait):
    hotwait.folder.chmod(0o555)
    assert "-o" in error_line(hotwait.run("record", "echo", "ran"), 125)


def test_an_existing_output_needs_force(hotwait):
    output = hotwait.record("true", options=["--label", "old"]).path
    before = output.read_bytes()
    line = error_line(hotwait.run("record", "-o", output, "echo", "ran"), 125)
    assert output.name in line and "--force" in line
    assert output.read_bytes() == before

    error_line(hotwait.run("record", "--force", "-o", output, "no-such-program"), 127)
    assert output.read_bytes() == before

    hotwait.output("record", "--force", "--label", "new", "-o", output, "true")
    assert '"new"' in hotwait.output("report", "--format", "json")


def test_the_default_name_passes_over_any_existing_file(hotwait):
    taken = hotwait.folder / "hotwait-001.hw"
    taken.write_text("precious")
    hotwait.output("record", "true")
    assert taken.read_text() == "precious"
    assert (hotwait.folder / "hotwait-002.hw").exists()


@pytest.mark.parametrize("words, named", [
    (["--no-such-option", "true"], "--no-such-option"),
    (["--rate", "0", "true"], "rate"),
    (["--rate", "fast", "true"], "fast"),
    ([], "command"),
])
def test_wrong_usage_of_record_is_not_taken_for_the_programs_status(hotwait, words, named):
    assert named in error_line(hotwait.run("record", *words), 125).lower()
    assert os.listdir(hotwait.folder) == []


@pytest.mark.parametrize("content", NOT_RESULTS)
def test_a_file_that_is_not_a_result(hotwait, content):
    path = hotwait.folder / "odd.hw"
    path.write_bytes(NOT_RESULTS[content])
    assert "odd.hw" in error_line(hotwait.run("report", "-r", "odd.hw"), 1)
    assert path.read_bytes() == NOT_RESULTS[content]


@pytest.mark.parametrize("result", ["absent.hw", "/usr/bin/env", "/usr"])
def test_a_path_that_is_not_a_result(hotwait, result):
    assert result in error_line(hotwait.run("report", "-r", result), 1)


def test_no_result_in_this_folder(hotwait):
    assert "no result" in error_line(hotwait.run("report"), 1).lower()


@pytest.mark.parametrize("options, named", [
    (["--no-such-option"], "--no-such-option"),
    (["--format", "yaml"], "yaml"),
    (["--sort", "colour"], "colour"),
    (["--columns", "function,colour"], "colour"),
    (["--group-by", "colour"], "colour"),
    (["--limit", "many"], "many"),
    (["--time", "soon"], "soon"),
    (["--function"], "--function"),
])
def test_wrong_usage_of_report(forkjoin, options, named):
    assert named in error_line(forkjoin.report("functions", *options), 2)


def test_a_misspelt_view(forkjoin):
    assert "functions" in error_line(forkjoin.report("functoins"), 2)


@pytest.mark.parametrize("option, name, nearest", [
    ("--function", "lopsded", "lopsided"),
    ("--module", "forkjion", "forkjoin"),
    ("--thread", "wroker-1", "worker-1"),
    ("--process", "forkjion", "forkjoin"),
    ("--exclude-function", "lopsded", "lopsided"),
])
def test_a_filter_that_matches_nothing_lists_the_nearest_names(forkjoin, option, name, nearest):
    line = error_line(forkjoin.report("functions", option, name), 1)
    assert name in line and nearest in line


def test_an_unwritable_report(forkjoin):
    assert "absent/out" in error_line(forkjoin.report("functions", "-o", "absent/out"), 1)


def test_a_report_that_cannot_be_written_whole_is_an_error(forkjoin):
    with open("/dev/full", "w") as full:
        done = forkjoin.hotwait.run("report", "functions", "-r", forkjoin.path, stdout=full)
    assert "No space left" in error_line(done, 1)


def test_a_report_does_not_overwrite_its_result(hotwait):
    recording = hotwait.record("true")
    before = recording.path.read_bytes()
    assert recording.path.name in error_line(recording.report("threads", "-o", recording.path), 1)
    assert recording.path.read_bytes() == before
