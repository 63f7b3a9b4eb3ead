"""Debian's libraries that call ITT. The programs that drive them have no annotation."""
import pytest

from harness import only, output_of, total
from markup import names_in, tree_of, warnings_with

pytestmark = pytest.mark.parallel

TBB_TASKS = {"tbb_parallel_for", "tbb_parallel_reduce", "tbb_parallel_invoke", "tbb_custom",
             "tbb_flow_graph"}


def timed_tasks(recording, domain):
    """The count of each name, without groups."""
    tree_of(recording)
    rows = [row for row in recording.rows("tasks")
            if row["domain"] == domain and row["total"] is not None]
    return {name: total([row for row in rows if row["task"] == name], "count")
            for name in {row["task"] for row in rows}}


def test_tbb(hotwait, workload):
    program = workload("client_tbb.cpp", flags=["-O0", "-DTBB_USE_PROFILING_TOOLS=1", "-ltbb"])
    recording = hotwait.record(program)
    assert recording.stdout.endswith("done\n")
    assert timed_tasks(recording, "tbb").keys() == TBB_TASKS
    assert timed_tasks(recording, "tbb.flow") == {"body": 16}
    assert "first_stage" in [row["metadata"].get("object_name") for row in
                             recording.rows("tasks", "--group-by", "instance") if row["metadata"]]
    assert sum(row["thread"].startswith("TBB Worker Thread")
               for row in recording.rows("threads")) == 3
    assert recording.rows("functions", "--task", "tbb_parallel_for")[0]["function"] == "burn"


def test_onednn(hotwait, workload):
    recording = hotwait.record(workload("dnnl.cpp", flags=["-O0", "-g0", "-ldnnl"]),
                               env={"OMP_NUM_THREADS": "2"})
    assert timed_tasks(recording, "dnnl::primitive::execute") == {"matmul": 40, "eltwise": 40}
    assert not warnings_with(recording, "Task")


@pytest.fixture(scope="module")
def openmp(stage, sources):
    output_of("clang", "-O2", "-g", "-fopenmp", sources / "client_omp.c", "-o", stage / "omp")
    return stage / "omp"


@pytest.mark.parametrize("env, barriers", [({}, 21), ({"KMP_FORKJOIN_FRAMES_MODE": "0"}, 0)],
                         ids=["submitted", "paired"])
def test_llvm_openmp(hotwait, openmp, env, barriers):
    # With the user's own OMPT tool named, libomp is heard through ITT.
    recording = hotwait.record(openmp, env={"OMP_TOOL_LIBRARIES": "none.so", **env})
    rows = recording.rows("regions")
    parallel = {row["region"].split("$")[0]: row for row in rows
                if "$omp$parallel:4@" in row["region"]}
    assert {name: row["count"] for name, row in parallel.items()} == \
        {"unbalanced": 5, "loops": 3, "locks_and_tasks": 1}
    assert sum("omp_metadata_imbalance" in (row["metadata"] or {}) for row in
               recording.rows("regions", "--group-by", "instance")
               if "$omp$barrier@" in row["region"]) == barriers
    assert "burn" in names_in(recording.rows("functions", "--region", parallel["loops"]["region"]))
    threads = recording.rows("threads")
    assert only(threads, thread="OMP Primary Thread #0")["tid"] == threads[0]["pid"]
    assert sum(row["thread"].startswith("OMP Worker Thread #") for row in threads) == 3
    assert recording.rows("tasks") == []
    assert recording.complaints == []


def test_llvm_openmp_counts_once_though_it_speaks_both_ompt_and_itt(hotwait, openmp):
    rows = hotwait.record(openmp).rows("regions")
    assert {row["region"]: row["count"] for row in rows if row["kind"] != "barrier"} == \
        {"unbalanced": 5, "loops": 3, "locks_and_tasks": 1}
