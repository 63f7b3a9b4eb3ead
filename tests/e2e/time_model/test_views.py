"""What each view says about the fork-join program."""
from collections import defaultdict

import pytest

from harness import VIEWS, chains, only, total
from truth import assert_close, tolerance


def same(seconds):
    """Equal but for the rounding of the rows that were summed."""
    return pytest.approx(seconds, abs=1e-3)


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_has_rows_and_the_same_run(forkjoin, view):
    report = forkjoin.json(view)
    assert (report["view"], report["run"]) == (view, forkjoin.run)
    assert report["rows"]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parallel
def test_a_run_with_hardly_anything_in_it_says_something(hotwait, view):
    recording = hotwait.record("true")
    done = recording.report(view)
    assert done.returncode == 0 and (done.stdout + done.stderr).strip()
    assert recording.json(view)["view"] == view


def test_functions_are_ranked_by_wall_self(forkjoin):
    times = [row["wall_self"] for row in forkjoin.functions]
    assert times == sorted(times, reverse=True)


@pytest.mark.parametrize("view", ["tree", "callers"])
def test_a_tree_is_well_formed(forkjoin, view):
    rows = forkjoin.rows(view)
    assert len({row["id"] for row in rows}) == len(rows)
    for row, chain in chains(rows):
        assert row["depth"] == len(chain) - 1
        assert all(row["wall"] <= above["wall"] + 1e-6 for above in chain)


def test_a_node_is_its_own_time_and_its_childrens(forkjoin):
    rows = forkjoin.rows("tree")
    children = defaultdict(list)
    for row in rows:
        children[row["parent"]].append(row)
    assert total(children[None], "wall") == same(total(forkjoin.functions, "wall_self"))
    for row in rows:
        for column in ("wall", "cpu"):
            assert row[column] == same(row[f"{column}_self"] + total(children[row["id"]], column))


@pytest.mark.parametrize("name, caller", [("setup", "main"), ("wait_for_input", "main"),
                                          ("lopsided", "worker")])
def test_tree_and_callers_show_who_called(forkjoin, forkjoin_truth, name, caller):
    tree = forkjoin.rows("tree")
    node = only(tree, function=name)
    assert only(tree, id=node["parent"])["function"] == caller
    forkjoin_truth.check(node, name)

    callers = forkjoin.rows("callers")
    root = only(callers, function=name, parent=None)
    above = only(callers, parent=root["id"])
    assert above["function"] == caller
    forkjoin_truth.check(root, name, ["wall"])
    forkjoin_truth.check(above, name, ["wall"])


def test_threads_are_named_after_their_start_functions(forkjoin, forkjoin_truth):
    rows = forkjoin.rows("threads")
    main_tid = forkjoin_truth.calls("main")[0].tid
    assert {(row["process"], row["pid"]) for row in rows} == {("forkjoin", main_tid)}
    assert only(rows, tid=main_tid)["thread"] == "forkjoin"
    assert sorted(row["thread"].removesuffix("-1") for row in rows) == \
        ["forkjoin", "idler", "ticker", "worker", "worker-2"]


def test_threads_times(forkjoin, forkjoin_truth):
    rows = forkjoin.rows("threads")
    assert total(rows, "wall") == same(total(forkjoin.functions, "wall_self"))
    for row in rows:
        assert total([row], "cpu", "spin", "ready", "wait") == same(row["end"] - row["begin"])
    for tid in {span.tid for span in forkjoin.spans}:
        row = only(rows, tid=tid)
        spans = [span for span in forkjoin.spans if span.tid == tid and span.name != "main"]
        assert_close(row["cpu"], sum(span.cpu for span in spans), "cpu")
        assert_close(row["wall"], forkjoin_truth.thread_wall[tid], "wall")
        assert row["switches"] > 0


def test_modules(forkjoin, workload):
    rows = forkjoin.rows("modules")
    assert total(rows, "wall_self") == same(total(forkjoin.functions, "wall_self"))
    program = only(rows, module="forkjoin")
    own = [row for row in forkjoin.functions if row["module"] == "forkjoin"]
    assert rows[0] == program
    assert program["path"] == str(workload("forkjoin.c"))
    assert program["wall_self"] == same(total(own, "wall_self"))
    assert program["cpu_self"] == same(total(own, "cpu_self"))
    assert program["wall_self"] <= program["wall"] <= forkjoin.run["elapsed"] + 1e-6


def test_waits_lead_with_the_one_that_held_the_run_up(forkjoin, forkjoin_truth, sources):
    site = forkjoin.rows("waits")[0]
    assert (site["function"], site["via"], site["wait_count"]) == ("wait_for_input", "poll", 1)
    assert site["file"] == str(sources / "forkjoin.c")
    assert "poll(" in (sources / "forkjoin.c").read_text().splitlines()[site["line"] - 1]
    forkjoin_truth.check(site, "wait_for_input", ["wait", "wall"])


def test_waits_account_for_all_blocked_time(forkjoin):
    assert total(forkjoin.rows("waits"), "wait") == same(total(forkjoin.rows("threads"), "wait"))


def test_the_summary_finds_the_serial_code_and_the_wait(forkjoin, forkjoin_truth):
    findings = forkjoin.rows("summary")
    for kind, name in (("serial", "setup"), ("wait", "wait_for_input")):
        finding = only(findings, kind=kind, name=name)
        assert name in finding["text"]
        # What could be saved, or all of it.
        most = forkjoin_truth.of(name)["elapsed"]
        assert 0 < finding["seconds"] <= most + tolerance(most)
    assert not {"ticker", "idler"} & {finding["name"] for finding in findings}


def test_the_summary_is_one_screen_with_the_answers(forkjoin):
    text = forkjoin.hotwait.output("report")
    assert text == forkjoin.hotwait.output("report", "summary")
    for summary in (text, forkjoin.stderr):
        assert len(summary.splitlines()) <= 40
        for words in ("setup", "wait_for_input", "poll", "even", "Threads working",
                      "Look at first", "hotwait report"):
            assert words in summary
