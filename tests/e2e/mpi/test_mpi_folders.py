"""A job's folder. The tests play the launcher, by setting its variables."""
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from harness import Recording, Running, error_line, only, succeeded

pytestmark = pytest.mark.parallel


def open_mpi(job, rank, size):
    return {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": str(size),
            "PMIX_NAMESPACE": job}


def slurm(job, rank, size):
    return {"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": str(size), "SLURM_JOB_ID": "7",
            "SLURM_STEP_ID": job}


def mpich(job, rank, size):
    return {"PMI_RANK": str(rank), "PMI_SIZE": str(size), **slurm("0", 0, 1)}


def flux(job, rank, size):
    return {"FLUX_TASK_RANK": str(rank), "FLUX_JOB_SIZE": str(size), "FLUX_JOB_ID": job,
            **slurm("0", 0, 3)}


def mvapich(job, rank, size):
    return {"MV2_COMM_WORLD_RANK": str(rank), "MV2_COMM_WORLD_SIZE": str(size), "MPIRUN_ID": job}


def pals(job, rank, size):
    return {"PALS_RANKID": str(rank), "PALS_APID": job}


SRUN_SHELL = {**slurm("0", 0, 4), "SLURM_PTY_PORT": "4567", "PMI_RANK": "0", "PMI_SIZE": "4"}


def mpich_from_a_shell(job, rank, size):
    return {**SRUN_SHELL, "PMI_RANK": str(rank), "PMI_SIZE": str(size), "MPI_LOCALRANKID": "0"}


def launch(hotwait, job, size, *options, launcher=open_mpi, command=("true",)):
    with ThreadPoolExecutor(size) as pool:
        return list(pool.map(lambda rank: hotwait.run(
            "record", "--label", job, *options, *command, env=launcher(job, rank, size)),
            range(size)))


def report(hotwait, *words):
    return json.loads(hotwait.output("report", "threads", "--format", "json", *words))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("launcher", [open_mpi, slurm, mpich, flux, mvapich, mpich_from_a_shell])
def test_a_second_job_neither_overwrites_nor_mixes(hotwait, launcher):
    first = launch(hotwait, "1", 2, "-o", "run", launcher=launcher)
    assert sum("on 2 ranks" in succeeded(done).stderr for done in first) == 1
    before = contents(hotwait.folder / "run")
    for size in 2, 4:
        for done in launch(hotwait, "2", size, "-o", "run", launcher=launcher):
            assert "run holds another run" in error_line(done, 125)
    assert contents(hotwait.folder / "run") == before


def test_a_launcher_that_gives_no_size(hotwait):
    for job in "12":
        launch(hotwait, job, 2, launcher=pals)
    assert [report(hotwait, f"hotwait-00{job}.hw")["run"]["ranks"] for job in "12"] == [2, 2]


def test_a_second_srun_from_sruns_shell_is_a_job(hotwait):
    daemon = hotwait.folder / "slurmstepd"
    daemon.symlink_to("/bin/sh")
    hotwait.output("record", "-o", "run", "true", env={**slurm("1", 0, 2), "SLURM_PTY_PORT": "45"},
                   under=[daemon, "-c", '"$@"; exit $?', "sh"])
    assert (hotwait.folder / "run/rank-0.hw").exists()


def test_force_replaces_all_of_a_larger_job(hotwait):
    launch(hotwait, "old", 4, "-o", "run")
    old = (hotwait.folder / "run/rank-1.hw").read_bytes()
    launch(hotwait, "new", 2, "-o", "run", "--force")
    run = report(hotwait)["run"]
    assert (run["label"], run["ranks"], run["warnings"]) == ("new", 2, [])
    (hotwait.folder / "run/rank-1.hw").write_bytes(old)
    assert report(hotwait)["run"]["warnings"] == ["Rank 1 is from an earlier job, and left out."]


def test_jobs_at_one_time_get_a_numbered_folder_each(hotwait):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda job: launch(hotwait, job, 3), "ab"))
    runs = [report(hotwait, f"hotwait-00{number}.hw")["run"] for number in (1, 2)]
    assert sorted((run["label"], run["ranks"]) for run in runs) == [("a", 3), ("b", 3)]
    assert [line.split()[0] for line in sorted(hotwait.output("list").splitlines()[1:])] == [
        "hotwait-001.hw", "hotwait-002.hw"]


NO_JOBS = {
    "sbatch": {"SLURM_PROCID": "0", "SLURM_JOB_ID": "7"},
    "one task": {**slurm("0", 0, 1), "PMIX_RANK": "0", "PMIX_NAMESPACE": "slurm.pmix.7.0"},
    "srun --pty": SRUN_SHELL,
    "flux run -n1": {"FLUX_TASK_RANK": "0", "FLUX_JOB_SIZE": "1"},
    "a stray rank": {"PMIX_RANK": "0"},
    "junk": {"PMI_RANK": "x"},
}


@pytest.mark.parametrize("variables", NO_JOBS.values(), ids=NO_JOBS)
def test_what_is_no_job_gets_a_file(hotwait, variables):
    hotwait.output("record", "-o", "run", "sleep", "0.05", env=variables)
    assert (hotwait.folder / "run").is_file()
    assert "no MPI rank" in error_line(hotwait.run("report", "--rank", "0"), 1)


def test_missing_cut_and_unreadable_ranks_are_warnings(hotwait):
    launch(hotwait, "1", 5, "-o", "run")
    folder = hotwait.folder / "run"
    (folder / "rank-0.hw").unlink()
    (folder / "rank-4.hw").unlink()
    (folder / "rank-1.hw").write_bytes((folder / "rank-1.hw").read_bytes()[:-1])
    (folder / "rank-2.hw").write_bytes(b"")
    answer = report(hotwait)
    missing, unreadable, cut = answer["run"]["warnings"]
    assert missing == "Ranks 0, 4 are missing, so this covers 2 of the job's 5 ranks."
    assert unreadable.startswith("Rank 2 is left out: run/rank-2.hw is not a hotwait result")
    assert cut.startswith("Rank 1: The file ends early")
    assert answer["run"]["truncated"] is True
    assert sorted(row["rank"] for row in answer["rows"]) == [1, 3]


def test_the_job_fails_if_a_rank_does(hotwait):
    launch(hotwait, "1", 2, command=("sh", "-c", "exit $((OMPI_COMM_WORLD_RANK * 3))"))
    assert report(hotwait)["run"]["exit_status"] == 3


def test_a_job_that_cannot_start_leaves_nothing(hotwait):
    error_line(*launch(hotwait, "1", 1, "-o", "run", command=("./missing",)), 127)
    assert not (hotwait.folder / "run").exists()
    (hotwait.folder / "run").mkdir()
    assert "nor a folder of MPI ranks" in error_line(hotwait.run("report", "-r", "run"), 1)


def test_other_hosts_are_mentioned(hotwait):
    elsewhere = ["unshare", "--uts", "sh", "-c", 'hostname elsewhere && exec "$@"', "-"]
    if hotwait.run("--version", under=elsewhere).returncode:
        pytest.skip("a host name of its own needs root")
    for rank, under in enumerate([[], elsewhere]):
        hotwait.output("record", "-o", "run", "true", env=open_mpi("1", rank, 2), under=under)
    answer = report(hotwait)
    assert answer["run"]["host"].endswith(" and 1 more")
    # These two did not overlap, as a job's ranks must.
    assert "2 hosts, whose real-time clocks disagree" in answer["run"]["warnings"][0]
    assert [row["begin"] for row in answer["rows"]] == [0, 0]


def test_a_large_job_is_thinned_and_keeps_its_times(hotwait, workload, header):
    hotwait.run("record", "-o", "run", "--rate", "20000", workload("echo_commands.c", flags=header),
                stdin="first second third", env=open_mpi("1", 0, 1))
    one = Recording(hotwait, hotwait.folder / "run/rank-0.hw", hotwait.run("list"))
    copies = int(2_500_000 / one.run["rate"] / one.run["elapsed"]) + 10
    for rank in range(1, copies):
        os.link(one.path, one.path.with_name(f"rank-{rank}.hw"))
    job = json.loads(hotwait.output("report", "functions", "--format", "json"))
    assert any("one sample in 2" in warning for warning in job["run"]["warnings"])
    assert job["run"]["samples"] == pytest.approx(copies * one.run["samples"] / 2, rel=0.01)
    assert only(job["rows"], function="second")["cpu"] == pytest.approx(
        copies * one.function("second")["cpu"], rel=0.03)


def test_control_steers_every_rank(hotwait, workload, header):
    program = workload("echo_commands.c", flags=header)
    with ExitStack() as stack:
        ranks = [Running(hotwait, hotwait.folder / "run", stack.enter_context(hotwait.spawn(
            "env", *(f"{name}={value}" for name, value in open_mpi("1", rank, 2).items()),
            hotwait.program, "record", "-o", "run", program))) for rank in range(2)]
        hotwait.output("control", "mark", "here")
        assert hotwait.output("control", "pause").endswith("(2 of 2 ranks)\n")
        for rank in ranks:
            rank.tell("first")
        hotwait.output("control", "resume", "run")
        for rank in ranks:
            rank.tell("second")
        hotwait.output("control", "stop")
        recording, _ = (rank.finish(7) for rank in ranks)
    assert {row["function"] for row in recording.functions} & {"first", "second"} == {"second"}
    assert recording.function("second")["threads"] == 2
    only(recording.rows("markers"), name="here")
    recording.check_wall_adds_up()
    assert "no rank is being recorded" in error_line(hotwait.run("control", "pause", "run"), 1)
