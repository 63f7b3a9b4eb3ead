"""A program's signal handlers run where and how they would have, and its threads are sampled."""
import pytest

from test_timer_unharmed import cpu_in, gaps
from unharmed import record_unharmed


@pytest.mark.parametrize("case", [
    "freed_alt_stack", "setgid_after_a_jump", "deep_handler", "deep_handler_set_otherwise",
    "places_and_masks", "edits_its_context", "survives_an_overflow",
    "handler_ends_on_another_thread", "hundreds_queued"])
def test_it_is_unharmed_and_sampled(engine, workload, case):
    recording = record_unharmed(engine.hotwait(), workload("handlers.c"), case)
    assert gaps(recording) == []
    assert cpu_in(recording, "work") > 0.02


@pytest.mark.parallel
def test_a_delivery_can_be_interrupted_at_any_instruction(hotwait, workload):
    assert gaps(hotwait.record(workload("handlers.c"), "interrupted_at_each_step")) == []


@pytest.mark.parametrize("case", ["disarming_alt_stack", "alt_stack_set_around_libc",
                                  "alt_stack_set_in_a_handler"])
def test_a_stack_that_cannot_be_stood_in_for_ends_the_sampling(engine, workload, case):
    recording = record_unharmed(engine.hotwait(), workload("handlers.c"), case)
    assert "alternate" in recording.stdout
    assert len(gaps(recording)) == 1 and "alternate signal stack" in gaps(recording)[0]
    assert cpu_in(recording, "[unsampled]" if engine.name == "timer" else "[kernel]") > 0.02
