"""Stacks through each kind of frame that a compiler, the loader or an exception makes."""
import pytest

from harness import chains

SCENES = "alloca large_frame recursion handler apc clock tail_call".split()


@pytest.fixture(scope="module")
def frames(new_hotwait, workload, compiler):
    return new_hotwait().record(workload("frames.c", compiler=compiler))


@pytest.fixture(scope="module")
def stacks(frames):
    """From each function outwards, less the frames of the system's DLLs."""
    return [[link["function"] for link in chain if link["module"] in ("frames.exe", "[cut stack]")]
            for row, chain in chains(frames.rows("tree")) if row["module"] == "frames.exe"]


def callers_of(stacks, function):
    """The nearest two, apart from itself."""
    return {tuple(name for name in stack if name != function)[:2]
            for stack in stacks if stack[0] == function}


@pytest.mark.parametrize("scene", SCENES)
def test_every_stack_has_its_true_callers(stacks, scene):
    assert callers_of(stacks, f"in_{scene}") == {(f"via_{scene}", "main")}
