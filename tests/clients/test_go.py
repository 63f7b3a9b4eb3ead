"""Go programs, which are static and unwind by a table of their own. Go is too large for CI."""
import shutil

import pytest

from harness import output_of


@pytest.mark.parametrize("flags", [[], ["-ldflags=-s -w"], ["-buildmode=pie", "-ldflags=-s -w"]],
                         ids=["plain", "stripped", "stripped PIE"])
def test_whole_stacks_and_names(hotwait, stage, sources, flags):
    go = shutil.which("go") or pytest.skip("go is not installed")
    output_of(go, "build", *flags, "-o", hotwait.folder / "program", sources / "goroutines.go",
              env={"HOME": str(stage)})
    recording = hotwait.record("./program")
    assert recording.stdout == "done\n"
    recording.check_nothing_is_missing()
    assert recording.stacks("main.compute") == [
        ["main.compute", "main.main", "runtime.main", "runtime.goexit"]]
    assert max(stack.count("main.descend") for stack in recording.stacks("main.descend")) > 100
    assert recording.function("main.doze")["wait"] == pytest.approx(0.1, abs=0.015)


@pytest.mark.parametrize("engine_name", ["perf", "timer"])
@pytest.mark.parametrize("flags", [[], ["-ldflags=-buildid="]], ids=["plain", "no build id"])
def test_go_with_c_keeps_its_signal_stack_and_is_sampled(hotwait, stage, sources, flags,
                                                         engine_name):
    go = shutil.which("go") or pytest.skip("go is not installed")
    output_of(go, "build", *flags, "-o", hotwait.folder / "program", sources / "with_c.go",
              env={"HOME": str(stage)})
    recording = hotwait.record("./program", options=["--engine", engine_name])
    assert recording.stdout == "true\n"
    assert not [warning for warning in recording.run["warnings"] if "timer was off" in warning]
    assert recording.function("in_c")["cpu"] > 0.1
    assert recording.function("main.inGo")["cpu"] > 0.1
