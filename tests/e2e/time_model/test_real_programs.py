"""Programs that were not written for these tests, with perf watching the very same run."""
import random
from types import SimpleNamespace

import pytest

import peer
from harness import NO_TIMER, only, total


def write_text_file(path):
    numbers = random.Random(1)
    words = [numbers.randbytes(numbers.randint(1, 5)).hex() for _ in range(20_000)]
    path.write_text(" ".join(numbers.choices(words, k=800_000)))
    return path


@pytest.fixture(scope="module")
def real_run(new_hotwait, sources, workload):
    """Records a program, once, under both profilers."""
    commands = {
        "sqlite3": lambda folder: ["sqlite3", ":memory:", f".read {sources}/query.sql"],
        "xz": lambda folder: ["xz", "-T2", "--block-size=1MiB", "--no-warn",
                              write_text_file(folder / "words")],
        "python3": lambda folder: ["python3", sources / "word_counts.py"],
        "g++": lambda folder: ["g++", "-O2", "-c", sources / "heavy_templates.cpp"],
        "primes": lambda folder: [workload("primes.rs")],
    }
    runs = {}

    def record(program):
        hotwait = new_hotwait()
        # perf sees user mode only, so kernel time must stay in its row.
        return hotwait.record(workload("counted.c"), hotwait.folder / "counted",
                              *commands[program](hotwait.folder),
                              under=[*peer.perf_record(hotwait.folder / "perf.data"), *NO_TIMER])

    def run(program):
        if program not in runs:
            recording = record(program)
            folder = recording.hotwait.folder
            runs[program] = SimpleNamespace(
                recording=recording, kernel_count=float((folder / "counted").read_text()),
                perf=peer.perf_samples(folder / "perf.data", {program, "cc1plus", "as"}))
        return runs[program]
    return run


each_program = pytest.mark.parametrize("program", ["sqlite3", "xz", "python3", "g++", "primes"])


@each_program
def test_stacks_are_complete_and_no_sample_is_lost(real_run, program):
    real_run(program).recording.check_nothing_is_missing()


@each_program
def test_times_add_up(real_run, program):
    # hotwait fits its figures to cpu_total, so the count to compare with comes from elsewhere.
    run = real_run(program)
    assert total(run.recording.rows("threads"), "cpu", "spin") == \
        pytest.approx(run.kernel_count, rel=0.03)
    real_run(program).recording.check_cpu_adds_up()
    real_run(program).recording.check_wall_adds_up()


@each_program
def test_top_modules_and_functions_agree_with_perf(real_run, program):
    run = real_run(program)
    ours = peer.hotwait_samples(run.recording)
    assert run.perf.total() > 500
    assert peer.disagreements(peer.by_module(ours), peer.by_module(run.perf)) == []
    assert peer.disagreements(ours, run.perf) == []


def test_the_compilers_children_are_followed(real_run):
    processes = {row["process"] for row in real_run("g++").recording.rows("threads")}
    assert processes >= {"g++", "cc1plus", "as"}


def test_rust_names_are_demangled(real_run):
    rows = real_run("primes").recording.functions
    for name in ("primes::sieve::Sieve::count", "primes::count_by_division"):
        assert only(rows, function=name)["file"].endswith("/primes.rs")
    assert not [row["function"] for row in rows
                if row["function"].startswith("_ZN") or "$LT$" in row["function"]]
