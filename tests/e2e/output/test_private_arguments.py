"""Passwords in a command reach no result and no output, and reports are private files."""
import json
import stat

import pytest

from harness import ROOT, succeeded
from unpacking import unpacked, with_text_replaced

pytestmark = pytest.mark.parallel
COMMAND = ["sh", "-c", "DB_PASSWORD=hunter2 true", "--token", "hunter2", "db://u:hunter2@h",
           "--key=2"]
MASKED = "sh -c 'DB_PASSWORD=*** true' --token *** db://u:***@h --key=2"
RELEASED = ROOT / "tests/released/format-1.hw"


def outputs(hotwait, result):
    """All that has the command in it."""
    for words in (["report"], ["report", "--format", "json"], ["list"],
                  ["diff", "--format", "json", result, result],
                  ["-report", "summary", "-r", result]):
        yield hotwait.output(*words).encode()
    for name in "a.html", "a.pb.gz", "a.pftrace":
        hotwait.output("export", "-r", result, "-o", name)
        yield unpacked(hotwait.folder / name)


def test_they_are_masked_before_they_are_stored(hotwait):
    recording = hotwait.record(*COMMAND)
    stored = unpacked(recording.path)
    assert MASKED.encode() in stored and b"hunter2" not in stored + recording.stderr.encode()
    assert recording.run["command"] == MASKED


def test_under_the_command_line_of_vtune(hotwait):
    said = hotwait.output("-collect", "hotspots", "-r", "r", "--", *COMMAND)
    result, = (hotwait.folder / "r").iterdir()
    assert MASKED in said and b"hunter2" not in unpacked(result)


def test_those_of_a_running_process(hotwait):
    with hotwait.spawn("sh", "-c", "echo up; read line", "--password=hunter2") as target:
        target.stdout.readline()
        hotwait.output("record", "-o", "a.hw", "--pid", target.pid, "--duration", "20ms")
    stored = unpacked(hotwait.folder / "a.hw")
    assert b"--password=***" in stored and b"hunter2" not in stored


def test_they_can_be_kept(hotwait):
    recording = hotwait.record("true", "--token=hunter2", options=["--keep-arguments"])
    for output in outputs(hotwait, recording.path.name):
        assert b"--token=hunter2" in output


def test_a_result_that_stored_them_shows_none(hotwait):
    old = hotwait.folder / "old.hw"
    old.write_bytes(RELEASED.read_bytes())
    command = json.loads(hotwait.output("report", "--format", "json"))["run"]["command"]
    assert command == "./everything"
    old.write_bytes(with_text_replaced(old.read_bytes(), b"./everything", b"a -token=xyz"))
    for output in outputs(hotwait, old.name):
        assert b"a -token=***" in output and b"=xyz" not in output


@pytest.mark.parametrize("words", ["report a.hw -o", "diff a.hw a.hw -o",
                                   "-report hotspots -r a.hw -report-output"])
def test_only_its_owner_can_read_a_report(hotwait, words):
    (hotwait.folder / "a.hw").write_bytes(RELEASED.read_bytes())
    with hotwait.spawn("sh", "-c", "seq 9999 >own.txt") as writer:
        writer.wait()
    (hotwait.folder / "others.txt").write_text("9999\n")  # Not hotwait's, under root.
    (hotwait.folder / "others.txt").chmod(0o666)
    for name in "new.txt", "own.txt", "others.txt":
        path = hotwait.folder / name
        hotwait.output(*words.split(), path)
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert "\n" in path.read_text() and "9999\n" not in path.read_text()


def test_an_assignment_given_as_the_command_is_masked_in_the_error(hotwait):
    assert "TOKEN=***" in succeeded(hotwait.run("record", "TOKEN=xyz", "true"), 127).stderr
