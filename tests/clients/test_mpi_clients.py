"""MPICH, and Debian's HPC Challenge under Open MPI."""
import shutil

import pytest

from harness import total
from mpi import MPICH, OPEN_MPI, check_call_site, check_slow_rank


@pytest.mark.parametrize("inside", [True, False], ids=["inside", "outside"])
def test_a_slow_rank_under_mpich(hotwait, sources, inside):
    solver = MPICH.build(sources / "mpi_ranks.c", hotwait.folder)
    check_slow_rank(MPICH.record(hotwait, 4, solver, 0.5, 3, inside=inside), 4)


@pytest.mark.parametrize("name", ["mpi_ranks.cpp", "mpi_ranks.f90"])
def test_call_sites_under_mpich(hotwait, sources, name):
    program = MPICH.build(sources / name, hotwait.folder)
    check_call_site(MPICH.record(hotwait, 2, program), sources / name)


def test_hpcc(hotwait):
    shutil.copy("/usr/share/doc/hpcc/examples/_hpccinf.txt", hotwait.folder / "hpccinf.txt")
    recording = OPEN_MPI.record(hotwait, 4, "hpcc")
    assert "Success=1" in (hotwait.folder / "hpccoutf.txt").read_text()
    recording.check_wall_adds_up()
    polling = [row for row in recording.rows("waits") if row["kind"] == "mpi" and row["via"]]
    assert {"MPI_Bcast", "MPI_Testany"} <= {row["via"] for row in polling}
    assert {row["module"] for row in polling} == {"hpcc"}
    in_mpi = [row for row in recording.rows("modules") if "mpi" in (row["path"] or "")]
    assert total(in_mpi, "wall_self") < 0.1 * recording.run["elapsed"]
