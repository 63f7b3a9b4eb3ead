"""--fail-above and `compare`, on a program that takes as much CPU time as it is told to.

The rules themselves are in unit/analysis_gate.c and unit/analysis_scatter.c."""
import json

import pytest

from harness import error_line, only, succeeded
from truth import assert_close

BY_CPU = ["--metric", "cpu_self"]


@pytest.fixture(scope="module")
def gated(workload):
    return workload("gated.c")


@pytest.fixture(scope="module")
def base(new_hotwait, gated):
    return new_hotwait().record(gated, "150")


def gate(base, head, *options):
    return base.hotwait.run("diff", base.path, head, *BY_CPU, "--fail-above", "10", *options)


def test_a_pure_rename_passes(base, workload):
    renamed = workload("gated.c", flags=["-DSOLVE=solve_system"], name="renamed")
    head = base.hotwait.record(renamed, "150")
    rows = json.loads(succeeded(gate(base, head.path, "--format", "json")).stdout)["rows"]
    row = only(rows, function="solve_system", old_name="solve")
    assert_close(row["old"], base.spans[0].cpu)
    assert_close(row["new"], head.spans[0].cpu)


def test_the_whole_run_is_judged(base):
    """A view with no rows leaves only the whole run to fail."""
    head = base.hotwait.record("sleep", str(3 * base.run["elapsed"]))
    done = succeeded(base.hotwait.run("diff", "tasks", base.path, head.path, "--fail-above=10"), 3)
    assert "the run time grew by" in done.stderr


def test_a_run_that_went_wrong_fails_though_it_was_quicker(base, gated):
    record = base.hotwait.record
    cut = base.hotwait.folder / "cut.hw"
    cut.write_bytes(base.path.read_bytes()[:-1])
    for head, cause in [(record(gated, "crash", status=132).path, "crashed with signal 4"),
                        (record("sh", "-c", f"{gated} crash | cat").path, "a process crashed"),
                        (record("false", status=1).path, "ended with status 1"),
                        (cut, "cut.hw is cut short")]:
        assert cause in succeeded(gate(base, head), 3).stderr
        base.hotwait.output("diff", base.path, head)


def test_compare_finds_the_change_and_its_cause(gated, engine):
    hotwait = engine.hotwait()
    done = hotwait.run("compare", f"{gated} 30", f"{gated} 90", *BY_CPU, "--fail-above", "10",
                       "--format", "json")
    report = json.loads(succeeded(done, 3).stdout)
    whole = report["whole"]
    assert whole["in_turn"] and whole["significant"]
    assert len(whole["old_runs"]) == len(whole["new_runs"]) >= 5
    assert 10 < whole["low"] < whole["percent"] < whole["high"]
    assert_close(whole["old"], 0.03)
    assert_close(whole["new"], 0.09)
    assert report["rows"][0]["function"] == "solve" and report["rows"][0]["significant"]
    assert "the CPU time grew by" in done.stderr
    assert json.loads(hotwait.output("diff", *BY_CPU, "--format", "json"))["whole"] == whole


@pytest.mark.parallel
def test_compare_takes_turns_after_a_warm_up(hotwait):
    done = hotwait.run("compare", "printf a >>log; cat >>log; echo said", "printf b >>log",
                       "--max-runs", "4", "--format", "csv", "-r", "a.hw", "-r", "b.hw", stdin="x")
    assert succeeded(done).stdout.startswith("function,") and "said\n" not in done.stdout
    assert "the run time went from" in done.stderr
    assert (hotwait.folder / "log").read_text() == "ab" + "abba" * 2
    assert len(list((hotwait.folder / "b.hw").iterdir())) == 4


@pytest.mark.parallel
@pytest.mark.parametrize("line, stored", [
    (""" true  'a $b'"c d" '' x=1""", "true 'a $bc d' '' x=1"),
    ('true "$0"', """/bin/sh -c 'true "$0"'"""),
    ("X=1 true", "/bin/sh -c 'X=1 true'")])
def test_a_shell_runs_both_commands_or_neither(hotwait, line, stored):
    report = json.loads(hotwait.output("compare", line, "true", "--max-runs=2", "--format=json"))
    assert report["old_run"]["command"] == stored
    assert report["run"]["command"] == ("/bin/sh -c true" if "/bin/sh" in stored else "true")


@pytest.mark.parallel
def test_compare_stops_at_its_limit_of_time(hotwait):
    report = json.loads(hotwait.output("compare", "true", "true", "--max-time=0", "--format=json"))
    assert len(report["whole"]["new_runs"]) == 5


@pytest.mark.parallel
@pytest.mark.parametrize("options, status", [([], 1), (["--fail-above", "10"], 3)])
def test_compare_ends_at_a_run_that_fails(hotwait, options, status):
    line = error_line(hotwait.run("compare", "true", "echo no luck >&2; exit 7", *options), status)
    assert 'new command ended with status 7 and said "no luck"' in line
    assert [path.name for path in hotwait.folder.iterdir()] == ["hotwait-002.hw"]


@pytest.mark.parallel
@pytest.mark.parametrize("words, status, named", [
    (["true"], 2, "quotes"),
    (["sleep", "1", "sleep", "2"], 2, "not 4"),
    (["true", " "], 2, "empty"),
    (["true", "true", "-r", "a.hw"], 2, "twice"),
    (["true", "true", "--max-runs", "1"], 2, "--max-runs"),
    (["true", "no-such-program", "--fail-above", "10"], 1, "cannot run no-such-program"),
    (["true;", "no-such-program"], 1, "no-such-program"),
    (["true", "true", "--function", "absent"], 1, "absent"),
])
def test_mistakes_leave_nothing_behind(hotwait, words, status, named):
    assert named in error_line(hotwait.run("compare", *words), status)
    assert not list(hotwait.folder.iterdir())
