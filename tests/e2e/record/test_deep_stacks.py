"""Stacks that are too large to copy with a sample reach main, or are marked as cut."""
import pytest

from markup import check_warned


@pytest.fixture
def case(engine, workload):
    return lambda name: engine.hotwait().record(workload("deep.c"), name)


@pytest.mark.parametrize("name, leaf", [("deep", "at_the_bottom"), ("huge_frame", "huge_leaf")])
def test_they_reach_main(case, name, leaf):
    recording = case(name)
    assert recording.function(leaf)["cpu"] == pytest.approx(0.1, abs=0.015)
    assert recording.function(name)["cpu"] >= 0.95 * recording.function(leaf)["cpu"]
    assert recording.function("main")["cpu"] >= recording.function(name)["cpu"]


def test_past_16384_frames_they_are_cut_and_keep_their_self_time(case):
    recording = case("too_deep")
    assert recording.function("at_the_bottom")["cpu"] == pytest.approx(0.1, abs=0.015)
    assert recording.function("[cut stack]")["cpu"] >= recording.function("at_the_bottom")["cpu"]
    assert recording.run["complete_stacks"] < 0.2
    check_warned(recording, "[cut stack]")
