"""`record --repeat`, and what the other commands make of a series."""
import json
import shutil
import signal

import pytest

from harness import Running, error_line, outcome, succeeded

pytestmark = pytest.mark.parallel


def files_of(hotwait, name):
    return sorted(path.name for path in (hotwait.folder / name).iterdir())


def run_of(hotwait, *result):
    return json.loads(hotwait.output("report", "threads", "--format", "json", *result))["run"]


@pytest.fixture(scope="module")
def folder(new_hotwait):
    hotwait = new_hotwait()
    hotwait.output("record", "--repeat", "3", "sleep", "0.01")
    return hotwait


def test_a_series_stands_for_its_median_run_and_says_so(folder):
    files = files_of(folder, "hotwait-001.hw")
    assert files == ["repeat-1.hw", "repeat-2.hw", "repeat-3.hw"]
    lengths = [run_of(folder, f"hotwait-001.hw/{name}")["elapsed"] for name in files]
    run = run_of(folder)
    assert run["elapsed"] == sorted(lengths)[1]
    which = f"only run {lengths.index(run['elapsed']) + 1} of 3"
    assert which in run["warnings"][0] and which in folder.output("report")
    assert " 3 " in folder.output("list")
    folder.output("-report", "hotspots", "-r", "hotwait-001.hw")
    for name in "html", "pprof", "folded", "perfetto":
        assert which in succeeded(folder.run("export", "--format", name, "-o", name)).stderr
    whole = json.loads(folder.output("diff", "--format=json", "hotwait-001.hw",
                                     "hotwait-001.hw/repeat-2.hw"))["whole"]
    assert (whole["old_runs"], whole["new_runs"]) == (lengths, lengths[1:2])


@pytest.mark.parametrize("kept", [-1, 0])
def test_a_cut_run_is_left_out_aloud_and_fails_the_gate(folder, hotwait, kept):
    for name in "a.hw", "b.hw":
        shutil.copytree(folder.folder / "hotwait-001.hw", hotwait.folder / name)
    for path in hotwait.folder.rglob("*"):
        path.chmod(0o755)
    cut = hotwait.folder / "b.hw/repeat-2.hw"
    cut.write_bytes(cut.read_bytes()[:kept])
    assert "1 is cut short" in run_of(hotwait, "b.hw")["warnings"][0]
    done = succeeded(hotwait.run("diff", "a.hw", "b.hw", "--format=json", "--fail-above=1000"), 3)
    report = json.loads(done.stdout)
    assert report["whole"]["new_runs"] == report["whole"]["old_runs"][::2]
    assert "b.hw/repeat-2.hw is cut short, and is left out." in report["run"]["warnings"]


def test_a_run_that_fails_ends_the_series_and_is_the_one_shown(hotwait):
    done = hotwait.run("record", "--repeat=5", "sh", "-c", "test -e ran && exit 7; touch ran")
    assert "only run 2 of 2, which failed" in succeeded(done, 7).stderr
    assert run_of(hotwait)["exit_status"] == 7


def test_every_run_gets_the_same_input(hotwait):
    assert hotwait.output("record", "--repeat=3", "cat", stdin="line\n") == "line\n" * 3
    done = hotwait.run("record", "--repeat=2", "cat", under=["sh", "-c", 'echo x | "$@"', "sh"])
    assert succeeded(done).stdout == "" and "get no input" in done.stderr


def test_every_run_gets_the_same_signals(hotwait):
    command = ["grep", "-E", "Sig(Ign|Blk)", "/proc/self/status"]
    under = ["env", "--ignore-signal=CHLD", "--block-signal=USR1"]
    assert hotwait.output("record", "--repeat=3", *command, under=under) == \
        hotwait.output("record", *command, under=under) * 3


@pytest.mark.parametrize("words", [["record", "--repeat=3", "sh", "-c"], ["compare", "true"]])
def test_a_signal_is_passed_on_and_ends_the_series(hotwait, words):
    script = "trap 'echo taken >>log; exit 0' TERM; echo ready >fifo; while :; do sleep 0.01; done"
    with hotwait.spawn("mkfifo", "fifo") as making:
        making.wait()
    with hotwait.spawn("cat", "fifo") as reader, \
            hotwait.spawn(hotwait.program, *words, script) as process:
        assert Running.next_line(reader.stdout) == "ready\n"
        process.send_signal(signal.SIGTERM)
        succeeded(outcome(process), 128 + signal.SIGTERM)
    assert (hotwait.folder / "log").read_text() == "taken\n"


def test_an_older_result_goes_only_by_force_and_as_a_whole(hotwait):
    record = ["record", "-q", "-o", "a.hw"]
    hotwait.output(*record, "true")
    assert "--force" in error_line(hotwait.run(*record, "--repeat=3", "true"), 125)
    hotwait.output(*record, "--force", "--repeat=3", "true")
    error_line(hotwait.run(*record, "--force", "--repeat=2", "no-such-program"), 127)
    assert len(files_of(hotwait, "a.hw")) == 3
    hotwait.output(*record, "--force", "--repeat=2", "true")
    assert files_of(hotwait, "a.hw") == ["repeat-1.hw", "repeat-2.hw"]
    (hotwait.folder / "a.hw/notes").touch()
    assert "not only" in error_line(hotwait.run(*record, "--force", "--repeat=2", "true"), 125)
    assert files_of(hotwait, ".") == ["a.hw"]


@pytest.mark.parametrize("words, named", [("--repeat 0 true", "--repeat"),
                                          ("--repeat 2 --pid 2147483647", "--pid"),
                                          ("--repeat 2 -o absent/a.hw true", "absent/a.hw")])
def test_mistakes(hotwait, words, named):
    assert named in error_line(hotwait.run("record", *words.split()), 125)
