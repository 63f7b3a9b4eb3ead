"""Regions that need no markup, against the spans of the same run."""
import re
from glob import glob

import pytest

from harness import only, output_of, total
from truth import check_time, instances, spent, waiting_after

COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang", "clang++")}


def test_a_barrier_has_the_imbalance_of_its_whole_group(forkjoin, forkjoin_truth):
    rows = forkjoin.rows("regions")
    balanced, lopsided = (only(rows, region=f"after_{name}") for name in ("balanced", "lopsided"))
    assert rows[0] == lopsided and (lopsided["count"], lopsided["threads"]) == (10, 2)
    check_time(lopsided["barrier_wait"], spent(forkjoin, "after_lopsided"))
    assert lopsided["imbalance"] == pytest.approx(lopsided["barrier_wait"] / 2)
    assert lopsided["functions"][0] == "lopsided" and 7 in lopsided["outliers"]
    check_time(balanced["barrier_wait"], spent(forkjoin, "after_balanced"))
    assert {"even", "skewed_a", "skewed_b"} <= set(balanced["functions"])
    # What a busy machine makes a thread lose, the others do wait for.
    robbed = sum(forkjoin_truth.of(name)["ready"] for name in ("even", "skewed_a", "skewed_b"))
    for name in ("skewed_a", "skewed_b"):
        assert balanced["imbalance"] < 0.25 * forkjoin_truth.of(name)["thread_dev"] + robbed


def test_one_instance_shows_what_each_thread_did(forkjoin):
    options = ["--region", "after_lopsided", "--instance", 7]
    instance, = forkjoin.rows("regions", "--group-by", "instance", *options)
    assert instance["outlier"] and instance["instance"] == 7
    rows = [row for row in forkjoin.rows("functions", "--group-by", "thread", *options)
            if row["function"] == "lopsided"]
    slow = max(instances(forkjoin, "lopsided")[6], key=lambda span: span.end)
    assert only(rows, tid=slow.tid)["thread"] == instance["slowest_thread"]
    check_time(only(rows, tid=slow.tid)["cpu"], slow.cpu)
    assert "too few" in forkjoin.text("functions", "--region", "after_lopsided", "--instance", 2)


def test_the_summary_gives_the_saving_and_the_serial_time(forkjoin):
    findings = forkjoin.rows("summary")
    finding = only(findings, kind="imbalance", name="after_lopsided")
    check_time(finding["seconds"], spent(forkjoin, "after_lopsided") / 2)
    assert "Instance 7 of 10" in finding["text"] and "--instance 7" in finding["command"]
    check_time(only(findings, kind="outside")["seconds"],
               spent(forkjoin, "setup") + spent(forkjoin, "wait_for_input"))
    assert re.search(r"Not parallel .*\n +hotwait report tree --serial", forkjoin.stderr)


def test_joined_threads_belong_to_their_creator(record, workload, itt):
    recording = record(workload("tasks.c", flags=itt.flags))
    region = only(recording.rows("regions"), region="render")
    assert (region["kind"], region["count"], region["threads"]) == ("threads", 10, 2)
    render, pixels = recording.function("render"), recording.function("shade_pixels")
    assert (render["threads"], pixels["threads"]) == (1, 2)
    assert render["cpu"] >= pixels["cpu"] > 0.1
    check_time(render["wall"], region["wall"])
    check_time(render["wall"], region["total"], slack=2)
    assert all("render" in stack for stack in recording.stacks("shade_pixels"))


@pytest.fixture(scope="module", params=[(compiler, policy) for compiler in COMPILERS
                                        for policy in ("active", "passive")], ids="-".join)
def openmp(request, record, built):
    compiler, policy = request.param
    return record(built(COMPILERS[compiler][0], "openmp.c"), env={"OMP_WAIT_POLICY": policy})


@pytest.fixture(scope="module")
def built(stage, sources):
    def build(compiler, source):
        program = stage / f"{source.split('.')[0]}-{compiler}"
        if not program.exists():
            output_of(compiler, "-O2", "-g", "-fopenmp", sources / source, "-o", program)
        return program
    return build


def test_openmp_regions_and_their_imbalance(openmp):
    rows = openmp.rows("regions")
    assert {(row["region"], row["kind"], row["count"], row["threads"]) for row in rows} \
        == {(name, "parallel", 20, 2) for name in ("smooth", "refine", "account")}
    refine = only(rows, region="refine")
    assert refine["imbalance"] == pytest.approx(waiting_after(openmp, "refine_work") / 2, rel=0.1)
    assert 13 in refine["outliers"] and refine["functions"][0] == "refine"
    check_time(refine["total"], spent(openmp, "refine"))


def test_openmp_waiting_is_not_work(openmp):
    for name in ("smooth", "refine"):
        check_time(openmp.function(name)["cpu"],
                   sum(span.cpu for span in openmp.spans if span.name == f"{name}_work"))
        check_time(openmp.function(name)["wall"], spent(openmp, name))
        assert {tuple(stack[:2]) for stack in openmp.stacks(name)} == {(name, "main")}
    assert (openmp.function("main")["threads"], openmp.function("refine")["threads"]) == (1, 2)
    assert not [row["function"] for row in openmp.functions if "omp_" in row["function"]
                and row["module"].startswith("openmp")]
    openmp.check_wall_adds_up()
    openmp.check_cpu_adds_up()


def test_a_critical_section_goes_by_its_name(openmp):
    row = openmp.rows("locks")[0]
    assert (row["lock"], row["named_by"], row["top_holder"]) == ("ledger", "user", "account")
    check_time(row["waited"], spent(openmp, "ledger"))


@pytest.mark.parametrize("policy", ["active", "passive"])
@pytest.mark.parametrize("compiler", COMPILERS)
def test_serial_work_between_regions_is_no_imbalance(record, built, compiler, policy):
    recording = record(built(COMPILERS[compiler][0], "openmp_gaps.c"),
                       env={"OMP_WAIT_POLICY": policy})
    region = only(recording.rows("regions"), region="spread")
    check_time(region["barrier_wait"], waiting_after(recording, "share"))
    sites = [row for row in recording.rows("waits") if row["function"] == "spread"]
    assert total(sites, "wait", "spin") > region["barrier_wait"] / 2
    late = max(instances(recording, "share")[0], key=lambda span: span.end)
    assert only(recording.rows("threads"), tid=late.tid)["thread"] == region["slowest_thread"]
    check_time(recording.function("between")["wall"], spent(recording, "between"))
    check_time(only(recording.rows("summary"), kind="outside")["seconds"],
               recording.run["elapsed"] - region["total"])
    assert total([row for row in recording.functions if row["function"] == "[idle pool]"],
                 "wall") < 0.03 * recording.run["elapsed"]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_inner_barriers_nesting_tasks_and_locks(record, built, compiler):
    program = built(COMPILERS[compiler][1], "openmp_cases.cpp")
    recording = record(program)
    assert re.findall("results.*", recording.stdout) \
        == re.findall("results.*", output_of(program)) != []
    rows = recording.rows("regions")
    barrier = only(rows, region="barrier in grid::sweep")
    assert {row["threads"] for row in rows} == {2}
    assert barrier["count"] == 5
    check_time(barrier["barrier_wait"], waiting_after(recording, "sweep_work"))
    assert [only(rows, region=name)["count"] for name in ("grid::sweep", "outer", "inner")] \
        == [1, 1, 2]
    assert {tuple(stack[:3]) for stack in recording.stacks("inner")} == {("inner", "outer", "main")}
    check_time(recording.function("chore")["cpu"],
               sum(span.cpu for span in recording.spans if span.name == "chore"), slack=2)
    assert total([row for row in recording.rows("tasks") if "farm" in row["task"]], "count") == 10
    door = only(recording.rows("locks"), lock="door")
    assert (door["kind"], door["top_holder"]) == ("omp_lock", "take_turns")
    check_time(door["waited"], spent(recording, "door"))


def test_a_borrowed_stack_stays_in_the_region_where_it_was_seen(record, built):
    recording = record(built("clang", "unseen_naps.c"))
    assert {tuple(stack[:2]) for stack in recording.stacks("doze")} == {("doze", "main")}


@pytest.mark.parallel
def test_fortran(record, built):
    row, = record(built("gfortran", "openmp_steps.f90")).rows("regions")
    assert (row["region"], row["count"], row["threads"]) == ("relax", 4, 2)


@pytest.mark.parallel
def test_openblas_loaded_by_dlopen(record, workload):
    library, = glob("/usr/lib/*/openblas-openmp/libopenblas.so.0")
    command, env = [workload("blas_by_dlopen.c"), library], {"OMP_NUM_THREADS": "2"}
    recording = record(*command, env=env)
    assert recording.stdout == output_of(*command, env=env)
    row, = recording.rows("regions")
    assert (row["region"], row["count"], row["threads"]) == ("exec_blas", 5, 2)
    assert "dgemm" in row["functions"][0]
    # Its callers have frames so large that a quick exit can leave them unread.
    assert all("exec_blas" in stack and "start_thread" not in stack
               for stack in recording.stacks(row["functions"][0]))
