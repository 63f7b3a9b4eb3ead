"""Skid correction must not move a sample from a `case` into code that never ran."""
import pytest

from harness import output_of

pytestmark = pytest.mark.parallel


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", [["-fPIE", "-pie"], ["-fno-PIE", "-no-pie"]], ids=["pie", "not"])
def test_a_case_keeps_the_samples_of_the_jump_to_it(hotwait, sources, compiler, flags):
    lines = (sources / "fall_through.c").read_text().splitlines()
    never, often = (next(number for number, text in enumerate(lines, 1) if f"at: {mark}" in text)
                    for mark in ("never", "often"))
    program = hotwait.folder / "program"
    output_of(compiler, "-O2", "-g", *flags, sources / "fall_through.c", "-o", program)
    recording = hotwait.record(program)
    for view in "lines", "asm":
        sampled = {row["line"] for row in recording.rows(view, "--function", "dispatch")
                   if row["samples"]}
        assert often in sampled and never not in sampled, view
