"""`hotwait diff` on two versions of one program. The rule itself is in unit/analysis_diff.c."""
import csv
import io
import json
from types import SimpleNamespace

import pytest

from harness import error_line, only, output_of, succeeded
from truth import assert_close, check_time, spent


@pytest.fixture(scope="module")
def versions(workload, header):
    return (workload("versions.c", flags=header, name="version-1"),
            workload("versions.c", flags=[*header, "-DNEXT", "-O3"], name="version-2"))


@pytest.fixture(scope="module")
def runs(new_hotwait, versions):
    hotwait = new_hotwait()
    first, old, new = (hotwait.record(program, "compute") for program in (versions[0], *versions))
    return SimpleNamespace(hotwait=hotwait, first=first, old=old, new=new)


@pytest.fixture(scope="module")
def contended(new_hotwait, versions):
    hotwait = new_hotwait()
    old, new = (hotwait.record(program, "contend") for program in versions)
    return SimpleNamespace(hotwait=hotwait, old=old, new=new)


def compared(runs, *words):
    return json.loads(runs.hotwait.output("diff", "--format", "json", *words))


def cpu_of(recording, name):
    return sum(span.cpu for span in recording.spans if span.name == name)


@pytest.mark.parametrize("options, truth", [([], spent), (["--metric", "cpu_self"], cpu_of)])
def test_a_function_made_a_fifth_slower(runs, options, truth):
    rows = compared(runs, *options)["rows"]
    slowed, old, new = only(rows, function="slowed"), *(truth(run, "slowed")
                                                        for run in (runs.old, runs.new))
    assert_close(slowed["old"], old)
    assert_close(slowed["new"], new)
    assert abs(slowed["change"] - (new - old)) <= 0.03
    assert slowed["percent"] == pytest.approx(100 * slowed["change"] / slowed["old"])
    # Real time that a busy machine took from either run is rightly put down to noise.
    if old + new - cpu_of(runs.old, "slowed") - cpu_of(runs.new, "slowed") < 0.02:
        assert [row["function"] for row in rows if row["significant"]] == ["slowed"]


def test_a_clone_that_has_moved_is_the_same_function(runs, versions):
    assert " steady.constprop." in output_of("nm", versions[1])
    steady = only(compared(runs, "--metric", "cpu_self")["rows"], function="steady")
    assert steady["line"] > 1000 and steady["module"] == "version-2"
    assert_close(steady["old"], cpu_of(runs.old, "steady"))
    assert_close(steady["new"], cpu_of(runs.new, "steady"))


def test_two_runs_of_one_binary_pass_the_gate(runs):
    text = runs.hotwait.output("diff", runs.first.path, runs.old.path, "--fail-above", "10")
    assert "cannot show run-to-run noise" in text


@pytest.mark.parametrize("shown", [[], ["--limit", "0"], ["--format", "csv", "--sort", "function"]])
def test_the_gate_names_what_grew_whatever_is_shown(runs, shown):
    done = succeeded(runs.hotwait.run("diff", "--metric=cpu_self", "--fail-above=10%", *shown), 3)
    assert done.stdout and "slowed grew by" in done.stderr.splitlines()[-1]


def test_the_gate_passes_less_growth_and_any_gain(runs):
    gate = ["diff", "--metric", "cpu_self", "--fail-above"]
    runs.hotwait.output(*gate, "30")
    runs.hotwait.output(*gate, "10", "--min-change", "500ms")
    assert "\n-0." in runs.hotwait.output(*gate, "0", runs.new.path, runs.old.path)


def test_the_ways_to_name_the_results(runs):
    old, new = runs.old.path.name, runs.new.path.name
    report = compared(runs)
    assert (report["view"], report["old_run"]) == ("functions", runs.old.run)
    # The comparison adds its own warnings, as of a busy machine.
    assert report["run"] | {"warnings": []} == runs.new.run | {"warnings": []}
    for words in [old, new], ["functions", old], ["-r", old, "-r", new]:
        assert compared(runs, *words) == report


def test_csv_keeps_the_sign(runs):
    words = [runs.new.path, runs.old.path, "--metric", "cpu", "--function", "slowed"]
    rows = csv.DictReader(io.StringIO(runs.hotwait.output("diff", "--format", "csv", *words)))
    change = only(compared(runs, *words)["rows"], function="slowed")["change"]
    assert float(only(list(rows), function="slowed")["change"]) == change < 0


@pytest.mark.parametrize("view, key, name", [
    ("locks", "lock", "ledger"), ("tasks", "task", "post"), ("regions", "region", "round")])
def test_a_lock_held_longer(contended, view, key, name):
    rows = compared(contended, view)["rows"]
    row, old, new = only(rows, **{key: name}), *(spent(run, "ledger")
                                                 for run in (contended.old, contended.new))
    check_time(row["old"], old)
    check_time(row["new"], new)
    longest = max(span.end - span.begin for span in contended.old.spans + contended.new.spans)
    if longest < 0.008 and new > 3 * old:  # Else the machine has added noise of its own.
        assert row["significant"]
    assert name in contended.hotwait.output("diff", view)


def test_the_noise_of_a_lock_comes_from_its_own_waits(contended):
    waits = contended.old.spans + contended.new.spans
    squares = sum((wait.end - wait.begin) ** 2 for wait in waits)
    (row,) = compared(contended, "locks")["rows"]
    assert row["noise"] == pytest.approx(2.5758 * squares ** 0.5, rel=0.1)


def test_groups_split_rows(contended):
    rows = compared(contended, "locks", "--group-by", "holder")["rows"]
    held = only(rows, lock="ledger", holder="hold")
    assert held["old"] > 0 and held["new"] > 0


def test_an_empty_view_says_why(runs):
    assert "neither run has any tasks" in runs.hotwait.output("diff", "tasks")


@pytest.mark.parametrize("words, status, named", [
    (["tree"], 2, "tasks"),
    (["a.hw", "b.hw", "c.hw"], 2, "two results"),
    (["--fail-above", "-5"], 2, "-5"),
    (["--fail-above", "1,5"], 2, "1,5"),
    (["locks", "--metric", "wall"], 2, "waited"),
    (["--group-by", "instance"], 2, "instance"),
    (["absent.hw", "run-1.hw"], 1, "absent.hw"),
    (["run-3.hw"], 1, "newer than run-3.hw"),
    (["--module", "version-1"], 1, "in run-3.hw"),
    (["-o", "run-1.hw"], 1, "run-1.hw"),
])
def test_mistakes(runs, words, status, named):
    assert named in error_line(runs.hotwait.run("diff", *words), status)


def test_too_few_results_and_unlike_runs(hotwait):
    assert "none" in error_line(hotwait.run("diff"), 1)
    hotwait.record("true")
    assert "has one" in error_line(hotwait.run("diff"), 1)
    hotwait.record("false", status=1)
    assert "different exit statuses: 0, then 1" in hotwait.output("diff")
