"""Runs MPI jobs on loopback and shared memory, and holds their reports against the truth."""
import re
from typing import NamedTuple

from harness import Recording, execute, only, output_of, succeeded
from summaries import check_commands
from truth import assert_close


class Mpi(NamedTuple):
    name: str
    launcher: list

    def build(self, source, folder):
        compiler = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpif90"}[source.suffix]
        program = folder / source.stem
        output_of(f"{compiler}.{self.name}", "-O2", "-g", source, "-o", program, cwd=folder)
        return program

    def record(self, hotwait, ranks, *command, inside=True):
        recorder = [hotwait.program, "record", "-o", "run"]
        launcher = [*self.launcher, "-n", ranks]
        words = [*launcher, *recorder] if inside else [*recorder, *launcher]
        path = hotwait.folder / "run"
        done = succeeded(execute([*hotwait.as_user, *words, *command], cwd=hotwait.folder,
                                 env={"HOME": str(hotwait.folder), "UCX_TLS": "self,sm"}))
        return Recording(hotwait, path, done)


OPEN_MPI = Mpi("openmpi", "mpirun.openmpi --oversubscribe --mca plm isolated --mca pml ob1 "
                          "--mca btl self,vader --mca oob_tcp_if_include lo".split())
MPICH = Mpi("mpich", "mpiexec.mpich -launcher fork -hosts 127.0.0.1 -iface lo".split())


def call_site(source):
    return next(number for number, line in enumerate(source.read_text().splitlines(), 1)
                if "The call site." in line)


def check_slow_rank(recording, ranks, slack=1):
    """For mpi_ranks.c."""
    pids = {int(rank): int(pid)
            for rank, pid in re.findall(r"rank (\d+) is (\d+)", recording.stdout)}
    assert recording.run["ranks"] == len(pids) == ranks
    recording.check_wall_adds_up()
    recording.check_cpu_adds_up()
    rows = recording.rows("functions", "--group-by", "rank")
    waits = recording.rows("waits", "--group-by", "rank")
    for rank, pid in pids.items():
        own = [span for span in recording.spans if span.tid == pid]
        row = only(rows, function="work", rank=rank)
        assert_close(row["cpu"], sum(span.cpu for span in own if span.name == "work"),
                     f"rank {rank}'s cpu", slack)
        worked = sum(span.end - span.begin for span in own if span.name == "work")
        assert_close(row["thread_mean"], worked, f"rank {rank}'s time", slack)
        assert_close(row["wall"] * ranks, worked, f"rank {rank}'s wall", slack)
        # With fewer cores than ranks, a rank may yield throughout and draw no sample in its call.
        # Its other calls of MPI may be in that row too.
        placed, unplaced = (
            ranks * sum(wait["wall"] for wait in waits
                        if wait["rank"] == rank and wait["function"] == name)
            for name in ("exchange", "[MPI wait]"))
        waited = sum(span.end - span.begin for span in own if span.name == "exchange")
        assert_close(min(max(placed, waited), placed + unplaced), waited, f"rank {rank}'s wait",
                     slack)
    assert_close(recording.function("exchange")["cpu"], 0, "work in MPI_Allreduce")
    finding = only(recording.rows("summary"), kind="rank")
    assert finding["name"] == "rank 1"
    assert "Meanwhile it is in work (" in finding["text"]
    assert recording.stderr.count("The others wait for rank 1") == 1
    check_commands(recording)


def check_call_site(recording, source):
    """For the programs in which rank 0 polls in a barrier while rank 1 sleeps."""
    top = max(recording.rows("waits", "--rank", "0"), key=lambda row: row["spin"] or 0)
    assert (top["file"], top["line"], top["kind"]) == (str(source), call_site(source), "mpi")
    assert top["spin"] > 0
    assert "barrier" in top["via"].lower()
