"""Filters, grouping, sorting and limits."""
import pytest

from harness import VIEWS, only, total
from truth import Truth, assert_close

OWN = {"setup", "wait_for_input", "even", "skewed_a", "skewed_b", "lopsided"}
SERIAL = {"setup", "wait_for_input"}


def own_functions(rows):
    return {row["function"] for row in rows} & OWN


@pytest.mark.parametrize("options, kept", [
    (["--function", "even"], {"even"}),
    (["--function", "skewed_*"], {"skewed_a", "skewed_b"}),
    (["--function", "worker"], OWN - SERIAL),
    (["--exclude-function", "worker"], SERIAL),
    (["--thread", "forkjoin"], SERIAL),
    (["--exclude-thread", "forkjoin"], OWN - SERIAL),
    (["--module", "forkjoin"], OWN),
    (["--exclude-module", "forkjoin"], set()),
    (["--function", "worker", "--exclude-function", "even"], OWN - SERIAL - {"even"}),
], ids=lambda value: " ".join(value) if isinstance(value, list) else "")
def test_a_filter_selects_and_leaves_wall_as_it_was(forkjoin, options, kept):
    rows = forkjoin.rows("functions", *options)
    assert own_functions(rows) == kept
    for name in kept:
        assert only(rows, function=name)["wall"] == \
            pytest.approx(forkjoin.function(name)["wall"], abs=1e-5)


@pytest.mark.parametrize("kind, name", [("function", "even"), ("thread", "worker-2"),
                                        ("module", "forkjoin")])
def test_a_filter_and_its_opposite_make_the_whole(forkjoin, kind, name):
    halves = [*forkjoin.rows("functions", f"--{kind}", name),
              *forkjoin.rows("functions", f"--exclude-{kind}", name)]
    for column in ("wall_self", "cpu_self"):
        assert total(halves, column) == pytest.approx(total(forkjoin.functions, column), abs=1e-3)


@pytest.mark.parametrize("view, column", [("tree", "wall_self"), ("threads", "wall"),
                                          ("modules", "wall_self"), ("waits", "wall")])
def test_a_filter_works_on_any_view(forkjoin, forkjoin_truth, view, column):
    assert_close(total(forkjoin.rows(view, "--function", "wait_for_input"), column),
                 forkjoin_truth.of("wait_for_input")["wall"])


def test_a_thread_by_name_or_id(forkjoin):
    tid = only(forkjoin.rows("threads"), thread="worker-2")["tid"]
    rows = forkjoin.rows("functions", "--thread", tid)
    assert rows == forkjoin.rows("functions", "--thread", "worker-2")
    alone = Truth([span for span in forkjoin.spans if span.tid == tid])
    alone.check(only(rows, function="lopsided"), "lopsided", ["cpu", "elapsed", "threads"])


def test_a_process_by_name_or_id(script):
    for span in Truth(script.spans).calls("translate"):
        rows = script.rows("functions", "--process", span.tid)
        assert_close(only(rows, function="translate")["cpu"], span.cpu)
        assert "unpack" not in {row["function"] for row in rows}
    assert {row["process"] for row in script.rows("threads", "--process", "stage")} == {"stage"}


def test_a_time_range_cuts_exactly(forkjoin):
    # Counted back from the end, where the spans and the recording agree best.
    end = forkjoin.run["elapsed"]
    rows = forkjoin.rows("functions", "--time", f"{end - 0.4:.6f}:{end - 0.2:.6f}")
    assert own_functions(rows) == {"wait_for_input"}
    assert only(rows, function="wait_for_input")["wall"] == pytest.approx(0.2, abs=1e-3)

    rows = forkjoin.rows("functions", "--time", "0.2:0.6")
    assert own_functions(rows) == {"setup"}
    assert_close(total(rows, "wall_self"), 0.4)


@pytest.mark.parametrize("working", [0, 1, 2])
def test_time_by_the_number_of_threads_working(forkjoin, forkjoin_truth, working):
    rows = forkjoin.rows("functions", "--working", working)
    assert_close(total(rows, "wall_self"), forkjoin_truth.time_with_working[working])
    assert rows[0]["function"] in [{"wait_for_input"}, {"setup", "lopsided"}, OWN - SERIAL][working]


def test_group_by_thread(forkjoin):
    rows = forkjoin.rows("functions", "--group-by", "thread")
    for name in ("worker-1", "worker-2"):
        tid = only(forkjoin.rows("threads"), thread=name)["tid"]
        alone = Truth([span for span in forkjoin.spans if span.tid == tid])
        for function in ("skewed_a", "lopsided"):
            alone.check(only(rows, function=function, thread=name), function, ["cpu", "elapsed"])


def test_group_by_pool(forkjoin, forkjoin_truth):
    rows = forkjoin.rows("functions", "--group-by", "pool")
    forkjoin_truth.check(only(rows, function="even", pool="worker"), "even")


def test_group_by_process_keeps_namesakes_apart(script):
    rows = [row for row in script.rows("functions", "--group-by", "process")
            if row["function"] == "translate"]
    spans = Truth(script.spans).calls("translate")
    for got, want in zip(sorted(row["cpu"] for row in rows), sorted(span.cpu for span in spans),
                         strict=True):
        assert_close(got, want)


@pytest.mark.parametrize("view, column, keys", [
    ("functions", "wall_self", "process,thread"),
    ("tree", "wall_self", "thread"),
    ("threads", "wall", "module"),
    ("threads", "wall", "function"),
    ("modules", "wall_self", "thread"),
])
def test_grouping_adds_columns_and_keeps_the_total(forkjoin, view, column, keys):
    whole, split = forkjoin.rows(view), forkjoin.rows(view, "--group-by", keys)
    assert split[0].keys() >= {*whole[0], *keys.split(",")}
    assert len(split) > len(whole)
    assert total(split, column) == pytest.approx(total(whole, column), abs=1e-3)


def test_waits_by_thread_are_each_threads_own(forkjoin):
    split = forkjoin.rows("waits", "--group-by", "thread")
    for thread in forkjoin.rows("threads"):
        assert total([row for row in split if row["tid"] == thread["tid"]], "wait") == \
            pytest.approx(thread["wait"], abs=1e-6)


@pytest.mark.parametrize("view, column", [("functions", "cpu_self"), ("functions", "wait"),
                                          ("threads", "switches"), ("waits", "wait_count")])
def test_sort_puts_the_largest_first(forkjoin, view, column):
    assert [row[column] for row in forkjoin.rows(view, "--sort", column)] == \
        sorted((row[column] for row in forkjoin.rows(view)), reverse=True)


def test_limit_applies_after_sorting(forkjoin):
    assert forkjoin.rows("functions", "--sort", "cpu", "--limit", 2) == \
        forkjoin.rows("functions", "--sort", "cpu")[:2]


@pytest.mark.parametrize("view", VIEWS)
def test_columns_picks_and_orders(forkjoin, view):
    rows = forkjoin.rows(view)
    picked = list(rows[0])[2::-2]
    options = ["--columns", ",".join(picked)]
    assert forkjoin.csv(view, *options)[0] == picked
    assert forkjoin.rows(view, *options) == [{name: row[name] for name in picked} for row in rows]
