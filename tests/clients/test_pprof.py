"""`go tool pprof` must say of an export what the reports say."""
import re

import pytest

import readers
from exports import FILTERS, HELPER_TASK, LOCK, WEIGHTS, export, same, sums, with_callees
from harness import total


@pytest.fixture(scope="module")
def recording(new_hotwait, workload, prefix):
    return new_hotwait().record(workload("exported.c", flags=[f"-I{prefix}/include"]))


@pytest.mark.parametrize("options", FILTERS)
def test_pprof_has_each_function_s_wall(recording, options):
    top = readers.pprof_top(export(recording, "pprof", *options.split()))
    rows = recording.rows("tree", *options.split())
    assert total(rows, "wait", "cpu") > 0
    same({name: own for name, (own, _) in top.items()}, sums(rows, "function", "wall_self"), 100)
    same({name: whole for name, (_, whole) in top.items()}, with_callees(rows, "wall"), 100)


@pytest.mark.parametrize("weight", WEIGHTS)
def test_every_weight(recording, weight):
    scale, within = (1, 0) if weight == "samples" else (1e9, 100)
    top = readers.pprof_top(export(recording, "pprof", "--weight", weight))
    same({name: whole for name, (_, whole) in top.items()},
         with_callees(recording.rows("tree"), weight, scale), within)


def test_pprof_has_lines_inlining_and_labels(recording, sources):
    path = export(recording, "pprof")
    text = readers.pprof(path, "-top", "-lines")
    line = (sources / "exported.c").read_text().splitlines().index("\tusleep(40000);") + 1
    assert text.startswith("File: exported\n")
    assert re.search(rf"hold_ledger \S+/exported.c:{line}$", text, re.MULTILINE)
    assert re.search(r" mix \S+ \(inline\)$", text, re.MULTILINE)
    same(readers.pprof_tags(path, "thread"), sums(recording.rows("threads"), "thread", "wall"), 100)
    leaves = sums(recording.rows("functions", "--group-by", "task"), "task", "wall_self")
    by_task = readers.pprof_tags(path, "task")
    for name in HELPER_TASK, r"bell\x07\xff":
        assert by_task[f"frame/{name}"] == pytest.approx(leaves[name], abs=100) and leaves[name] > 0
    assert readers.pprof_tags(path, "object", "-sample_index=wait")[LOCK] == pytest.approx(
        1e9 * total(recording.rows("waits", "--lock", LOCK), "wait"), abs=100)
