"""Real jobs under Open MPI. tests/clients has the same under MPICH."""
import json

import pytest

from harness import only, total
from mpi import OPEN_MPI, check_call_site, check_slow_rank
from truth import assert_close


@pytest.fixture(scope="module")
def solver(sources, new_hotwait):
    return OPEN_MPI.build(sources / "mpi_ranks.c", new_hotwait().folder)


@pytest.fixture(scope="module")
def job(new_hotwait, solver):
    """Its ranks poll as they would with a core each, so that samples see all of that."""
    mpi = OPEN_MPI._replace(launcher=[*OPEN_MPI.launcher, "--mca", "mpi_yield_when_idle", "0"])
    return mpi.record(new_hotwait(), 4, solver, 0.3, 3)


def test_a_recorder_for_each_rank(job):
    assert sorted(path.name for path in job.path.glob("*.hw")) == [
        f"rank-{rank}.hw" for rank in range(4)]
    check_slow_rank(job, 4)


def test_one_recorder_around_mpirun(engine, solver):
    recording = OPEN_MPI.record(engine.hotwait(), 2, solver, 0.25, 2, inside=False)
    check_slow_rank(recording, 2, engine.slack)
    assert {row["process"] for row in recording.rows("threads")} == {solver.name}


def test_ranks_that_yield_as_they_poll(hotwait, solver):
    """Their queueing is placed by a guess, which tests/unit/mpi/analysis_ranks.c pins."""
    mpi = OPEN_MPI._replace(launcher=[*OPEN_MPI.launcher, "--mca", "mpi_yield_when_idle", "1"])
    recording = mpi.record(hotwait, 4, solver, 0.2, 2)
    assert_close(recording.function("work")["cpu"],
                 sum(span.cpu for span in recording.spans if span.name == "work"))
    assert only(recording.rows("summary"), kind="rank")["name"] == "rank 1"


@pytest.mark.parallel
@pytest.mark.parametrize("name", ["mpi_ranks.cpp", "mpi_ranks.f90"])
def test_polling_is_at_the_call_site(hotwait, sources, name):
    program = OPEN_MPI.build(sources / name, hotwait.folder)
    check_call_site(OPEN_MPI.record(hotwait, 2, program), sources / name)


@pytest.mark.parametrize("view, column", [
    (["functions"], "wall_self"), (["tree"], "wall_self"), (["callers"], "wall_self"),
    (["threads"], "wall"), (["modules"], "wall_self"), (["waits"], "wall"), (["locks"], "waited"),
    (["critical-path"], "critical_self"), (["lines", "--function", "work"], "cpu_self"),
    (["asm", "--function", "work"], "cpu_self")], ids=lambda value: value[0])
def test_ranks_are_the_parts_of_the_whole(job, view, column):
    split = job.rows(*view, "--group-by", "rank")
    assert total(split, column) == pytest.approx(total(job.rows(*view), column), abs=1e-5)
    assert total(split, column) > 0
    assert total([row for row in split if row["rank"] == 1], column) == pytest.approx(
        total(job.rows(*view, "--rank", "1"), column), abs=1e-5)


def test_the_merge_keeps_a_ranks_own_figures(job):
    def lines(*words):
        rows = json.loads(job.hotwait.output("report", "lines", "--function", "work", "--format",
                                             "json", *words))["rows"]
        return [(row["line"], row["source"], row["samples"], row["cpu_self"]) for row in rows]
    assert lines("-r", "run", "--rank", "2") == lines("-r", "run/rank-2.hw")


def test_exports_take_the_folder(job):
    folded = job.hotwait.output("export", "--format", "folded", "--weight", "samples", "-o", "-")
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) == total(
        job.rows("threads"), "samples")
    assert "run.html" in job.hotwait.run("open", "run/").stderr
    job.hotwait.output("export", "--format", "perfetto")
    assert b"(rank 3)" in (job.hotwait.folder / "run.pftrace").read_bytes()
