"""Children, attaching, steering, and that the program ends as it would without hotwait."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Recording, Running, only, outcome, succeeded
from truth import Truth

parallel = pytest.mark.parallel


def test_a_program_with_children_is_recorded_whole(hotwait, workload):
    recording = hotwait.record(workload("family.c"))
    parent, child, grandchild = sorted(recording.rows("processes"), key=lambda row: row["begin"])
    assert (child["parent"], grandchild["parent"]) == (parent["pid"], child["pid"])
    assert [row["exit_status"] for row in (parent, child, grandchild)] == [0, 7, 0]
    assert child["command"] == "family child --password=***"
    truth = Truth(recording.spans, slack=2)
    for name in "parent_work", "child_work", "grandchild_work":
        truth.check(recording.function(name), name, ["wall_self"])
        assert only(recording.rows("critical-path"), function=name)["critical"] > \
            0.8 * truth.of(name)["wall_self"]
    assert "warning" not in recording.stderr.lower()


def ask(server):
    print(file=server.stdin, flush=True)
    return Running.next_line(server.stdout)


def test_attaching_leaves_a_process_as_it_was(hotwait, workload):
    with hotwait.spawn(workload("server.c")) as server:
        pid = Running.next_line(server.stdout).strip()
        before = ask(server)
        done = succeeded(hotwait.run("--pid", pid, "--duration", "0.5", "-o", "attached.hw"))
        assert ask(server) == before and "suspended 0 and 0" in before
        assert outcome(server).returncode == 0
    recording = Recording(hotwait, hotwait.folder / "attached.hw", done)
    threads = recording.rows("threads")
    assert only(threads, thread="rester")["wait"] > 0.45 > only(threads, thread="cruncher")["wait"]
    assert recording.functions[0]["function"] == "crunch"
    assert recording.function("rest")["via"] == "WaitForSingleObject"


@parallel
def test_control_steers_a_recording(hotwait, workload):
    with hotwait.spawn(hotwait.program, "-o", "live.hw", workload("server.c")) as recorder:
        Running.next_line(recorder.stdout)
        assert hotwait.output("control", "pause").startswith("paused")
        assert hotwait.output("control", "resume").startswith("recording")
        hotwait.output("control", "mark", "größer")
        assert "the result is whole" in hotwait.output("control", "stop")
        assert "suspended 0 and 0" in ask(recorder)
        recording = Recording(hotwait, hotwait.folder / "live.hw", succeeded(outcome(recorder)))
    assert recording.run["paused"] > 0
    assert [row["name"] for row in recording.rows("markers")] == ["größer"]


@parallel
def test_the_program_runs_to_its_end_whenever_hotwait_is_killed(new_hotwait, workload):
    killer = workload("killer.c")

    def kill_four_times(seed):
        user = new_hotwait()
        done = succeeded(user.alone(killer, user.program, "4", seed))
        return [int(count) for count in done.stdout.split()]

    with ThreadPoolExecutor(3) as pool:
        for begun, finished, stuck in pool.map(kill_four_times, range(25)):
            assert stuck == 0 and finished == begun >= 3


@parallel
@pytest.mark.parametrize("words, status", [(["exit", "0x12345678"], "0x12345678"),
                                           (["crash"], "0xc0000005")])
def test_exit_codes_pass_whole(hotwait, workload, words, status):
    endings = workload("endings.c")
    done = hotwait.alone(endings, "run", hotwait.program, endings, *words)
    assert done.stdout.split()[-1] == status
    assert f"Exit status {status.upper().replace('X', 'x')}" in done.stderr


@parallel
def test_ctrl_c_reaches_the_program_and_the_result_is_whole(hotwait, workload):
    endings = workload("endings.c")
    done = hotwait.alone(endings, "interrupt", hotwait.program, "-o", "c.hw", endings, "await")
    assert done.stdout.split()[-1] == hex(42)
    assert Recording(hotwait, hotwait.folder / "c.hw", done).run["truncated"] is False


@parallel
def test_the_command_line_is_passed_on_as_it_was_typed(hotwait, workload):
    endings = workload("endings.c")
    words = ["line", "a b", 'say "hi"', "tail\\", ""]
    assert hotwait.output("-q", endings, *words) == hotwait.alone(endings, *words).stdout


@parallel
def test_a_series_and_a_comparison_are_recorded(hotwait, workload):
    (hotwait.folder / "e.exe").write_bytes(workload("endings.c").read_bytes())
    hotwait.output("-q", "--repeat", "2", "-o", "series.hw", "e.exe", "exit", "0")
    assert len(list((hotwait.folder / "series.hw").glob("*.hw"))) == 2
    assert "exit 0" in hotwait.output("compare", "--max-runs", "2", "e.exe line 1", "e.exe exit 0")


@parallel
def test_what_cannot_be_recorded_gets_one_error(hotwait):
    (hotwait.folder / "text.exe").write_text("no program")
    for words, status, cause in [(["missing.exe"], 127, "cannot run missing.exe"),
                                 (["text.exe"], 126, "cannot run text.exe"),
                                 (["--pid", "999996"], 125, "there is no process 999996"),
                                 (["--engine", "perf", "cmd"], 125, "no perf events")]:
        done = hotwait.run(*words)
        assert (done.returncode, done.stderr.count("\n")) == (status, 1) and cause in done.stderr
    assert not list(hotwait.folder.glob("*.hw"))
