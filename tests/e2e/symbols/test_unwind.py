"""Compares the unwinder with the true chain of calls at every instruction of a small program.

Each step is unwound twice: with every register, as a sample has them, and with the few that /proc
gives for a blocked thread. The second counts as "blocked" in a system call, else as "blind".
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT
from markup import check_warned, warnings_with
from symbols import sections_of

pytestmark = pytest.mark.parallel

SOURCE = ROOT / "tests/workloads/symbols/unwind_frames.c"
UNLIMITED = 10**9
NO_TABLES = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]


def build(folder, compiler, *flags):
    linkers = [f"ld.{flag.split('=')[1]}" for flag in flags if flag.startswith("-fuse-ld=")]
    for tool in [compiler, *linkers]:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")
    program = folder / "frames"
    subprocess.run([compiler, "-O2", "-pthread", *flags, SOURCE, "-o", program], check=True)
    return program


def step_through(*command, start="from-entry", max_steps=UNLIMITED):
    """The driver's counts. Its list of misses shows if the test fails."""
    driver = Path(os.environ["HOTWAIT_TOOLS"]) / "unwind_truth"
    run = subprocess.run(
        [driver, start, str(max_steps), *command], capture_output=True, text=True, timeout=120
    )
    if "ptrace is refused" in run.stderr:
        pytest.skip("ptrace is refused")
    print(run.stderr)
    assert run.returncode == 0
    counts = json.loads(run.stdout)
    assert counts.pop("status") == 0
    assert counts["sampled"]["right"] > 500
    assert {kind: count["wrong"] for kind, count in counts.items() if count["wrong"]} == {}
    return counts


@pytest.mark.parametrize(
    "compiler, linker, flags",
    [
        ("gcc", "bfd", "-no-pie -fcf-protection -Wl,-z,ibtplt"),
        ("gcc", "gold", "-fPIE -pie -O0"),
        ("gcc", "lld", "-no-pie -fstack-clash-protection"),
        ("gcc", "mold", "-fPIE -pie"),
        ("clang", "bfd", "-fPIE -pie -fno-plt"),
        ("clang", "gold", "-no-pie"),
        ("clang", "lld", "-fPIE -pie -fno-omit-frame-pointer"),
        ("clang", "mold", "-no-pie"),
    ],
)
def test_calls_are_whole_with_every_linker(tmp_path, compiler, linker, flags):
    program = build(tmp_path, compiler, f"-fuse-ld={linker}", *flags.split())
    counts = step_through(program, "calls-only")
    assert counts["sampled"]["cut"] == 0
    assert counts["blocked"]["cut"] == 0
    assert counts["blocked"]["right"] >= 8


@pytest.mark.parametrize("compiler, linker", [("gcc", "bfd"), ("clang", "lld")])
def test_signals_threads_coroutines_and_assembly(tmp_path, compiler, linker):
    # Lazy binding, which the test above covers, would double the steps.
    counts = step_through(build(tmp_path, compiler, f"-fuse-ld={linker}", "-Wl,-z,now"))
    # For the 8 instructions of each swapcontext between two stacks, there is no chain of calls.
    assert counts["sampled"]["cut"] <= 24
    # Generated code cannot be left without the frame pointer.
    assert counts["blocked"]["cut"] <= 1
    assert counts["blocked"]["right"] >= 30


@pytest.mark.parametrize("flags", ["-gz", "-gz=zlib-gnu -O0"])
def test_debug_frame_serves_in_place_of_eh_frame(tmp_path, flags):
    counts = step_through(build(tmp_path, "gcc", "-g", *flags.split(), *NO_TABLES), "calls-only")
    assert counts["sampled"]["cut"] == 0
    assert counts["blocked"]["cut"] == 0


def test_program_without_section_headers(tmp_path):
    program = build(tmp_path, "gcc", "-O0")
    contents = bytearray(program.read_bytes())
    contents[40:48], contents[60:64] = bytes(8), bytes(4)
    program.write_bytes(contents)
    counts = step_through(program, "calls-only")
    assert counts["sampled"]["cut"] == 0
    assert counts["blocked"]["cut"] == 0


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_program_without_tables_is_read_from_its_code(tmp_path, compiler):
    counts = step_through(build(tmp_path, compiler, *NO_TABLES), "calls-only")
    assert counts["sampled"]["cut"] <= counts["sampled"]["right"] / 100


def test_static_program(tmp_path):
    counts = step_through(build(tmp_path, "gcc", "-static"), "calls-only", max_steps=2000)
    assert counts["sampled"]["cut"] == 0


def test_start_of_the_dynamic_linker_is_outermost(tmp_path):
    counts = step_through(build(tmp_path, "gcc"), "calls-only", start="from-exec", max_steps=2000)
    assert counts["sampled"]["cut"] == 0


@pytest.mark.parametrize("section, part", [
    (".eh_frame", slice(None)), (".eh_frame", slice(9, 10)), (".eh_frame_hdr", slice(1)),
    (".debug_frame", slice(9, 10))], ids=["all", "augmentation", "index", "debug_frame"])
def test_a_damaged_table_gets_one_warning(hotwait, workload, section, part):
    flags = NO_TABLES if section == ".debug_frame" else []
    sound = workload("stage.c", flags=flags, name="stage-debug-frame" if flags else None)
    assert not warnings_with(hotwait.record(sound, "cool_down", 0.05), "unwind table")
    damaged = Path(shutil.copy(sound, hotwait.folder / "damaged"))
    contents = bytearray(damaged.read_bytes())
    _, start, size = sections_of(damaged)[section]
    for at in range(start, start + size)[part]:
        contents[at] = ord("!")
    damaged.write_bytes(contents)
    recording = hotwait.record(damaged, "pack", 0.1)
    check_warned(recording, "unwind table")
    check_warned(recording, f"The unwind table of {damaged} is damaged")
