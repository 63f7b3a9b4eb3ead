"""Under the runtime, calls give what they give without it."""
import re
import shutil

import pytest

from harness import output_of, succeeded


def test_results_errors_exceptions_timeouts_and_pulses_are_the_same(hotwait, workload):
    program = workload("unharmed.c", flags=["-lsynchronization"])
    alone = hotwait.alone(program)
    assert alone.returncode == 3 and "wakes: 100," in alone.stdout and ": c0000005" in alone.stdout
    recording = hotwait.record(program, options=["--rate", 1000], status=3)
    assert recording.stdout.splitlines() == alone.stdout.splitlines()
    assert "section" in recording.text("locks")


@pytest.mark.parallel
def test_the_runtime_needs_only_the_system(package):
    imports = output_of("llvm-readobj", "--coff-imports", package / "hotwait-runtime.dll")
    assert set(re.findall(r"name: (\S+)", imports.lower())) \
        == {"kernel32.dll", "msvcrt.dll", "ntdll.dll"}


@pytest.mark.parallel
def test_the_runtime_stands_aside_if_the_recorder_has_gone(hotwait, workload, package):
    program = workload("annotations/header_scopes.cpp", name="with_runtime.exe", flags=[
        "-Wl,--undefined=__itt_api_init", package / "hotwait-runtime.dll"])
    shutil.copy(package / "hotwait-runtime.dll", hotwait.folder)
    assert "hotwait-runtime.dll" in output_of("llvm-readobj", "--coff-imports", program)
    succeeded(hotwait.alone(program, env={"HOTWAIT_CHANNEL": "1234:5678"}))
