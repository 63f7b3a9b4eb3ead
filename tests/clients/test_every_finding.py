"""Each finding of each workload opens the page on its own figure. `make test` tries a few."""
import re

import pytest

from harness import ROOT, Recording, made_once, output_of
from mpi import OPEN_MPI
from page import Page

WORKLOADS = ROOT / "tests/workloads"
# The programs of the other folders are there to crash, to be attached to or to be left unharmed.
FOLDERS = "annotations locks names output python regions symbols time_model waits what_if".split()
ARGUMENTS = {
    "bound_threads.c": ["0.2 0 0 0"], "brief_threads.c": ["50 0.02"], "busy_crowd.c": ["50 0.5"],
    "gated.c": ["200"], "in_step.c": ["paced 0.004", "threads 0.004"], "lines_known.c": ["1 0.5"],
    "compare_texts.py": ["2"], "mixed.py": ["--seconds 0.3"], "stage.c": ["pack 0.2"],
}
# These need a second file, a driver or other tools, which their own tests give them.
NOT_ALONE = """blas_by_dlopen.c client_opencv.cpp client_python.py crowd.c folded.c gone_files.c
    header_main.c heavy_templates.cpp huge_text.c itt_stubs.c names.c openmp_host.c openmp_swapper.c
    plugin_host.c python_host.c static_locks.c static_locks.cpp static_locks.rs symbols_main.c
    symbols_names.cpp tail_calls.c unattended.c""".split()


def runs():
    for path in sorted(path for folder in FOLDERS for path in (WORKLOADS / folder).rglob("*.*")):
        text = path.read_text()
        is_program = path.suffix == ".py" or re.search(r"^(int main|fn main|program )", text, re.M)
        if is_program and path.name not in NOT_ALONE:
            cases = ARGUMENTS.get(path.name) or re.findall(r"\bCASE\((\w+)\)", text)
            yield from ((path.name, case) for case in dict.fromkeys(cases or [""]))


@pytest.fixture(scope="module")
def command_for(stage, sources, workload, header, itt):
    libraries = [*header, *itt.flags, "-fopenmp", "-Wl,--as-needed", "-lm", "-ltbb", "-lopenblas",
                 "-ldnnl", *output_of("pkg-config", "--libs", "absl_synchronization").split()]

    def command(file):
        name = f"whole-{file.replace('.', '-')}"
        if file.endswith(".py"):
            return ["python3", sources / file]
        if file.endswith(".f90"):
            return [made_once(stage / "programs" / name, lambda program: output_of(
                "gfortran", "-O2", "-g", "-fopenmp", sources / file, "-o", program,
                cwd=program.parent))]
        return [workload(file, flags=[] if file.endswith(".rs") else libraries, name=name)]
    return command


def check(driver, recording):
    page = Page(driver, recording).load()
    page.check_findings()
    assert page.complaints() == []


@pytest.mark.parametrize("file, words", runs())
def test_a_workload(driver, hotwait, command_for, file, words):
    """Some end by a signal, or with a status of their own. 1 and 2 are for wrong arguments."""
    done = hotwait.run("record", "-o", "run.hw", "--", *command_for(file), *words.split())
    assert done.returncode not in (1, 2), done.stderr
    check(driver, Recording(hotwait, hotwait.folder / "run.hw", done))


def test_an_mpi_job(driver, hotwait, sources):
    check(driver, OPEN_MPI.record(hotwait, 2, OPEN_MPI.build(sources / "mpi_ranks.c",
                                                             hotwait.folder)))
