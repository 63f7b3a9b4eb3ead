"""A run whose own clock shows that the machine was stopped is made again, but not for ever."""
from truth import was_frozen


def test_a_frozen_run_is_replaced(hotwait, workload):
    recording = hotwait.record(workload("frozen.c"), 1)
    assert (hotwait.folder / "runs").read_text() in ("xx", "xxx")  # The second may truly freeze.
    assert recording.rows("threads")[0]["tid"] == recording.spans[0].tid


def test_a_run_that_always_freezes_is_kept(hotwait, workload):
    recording = hotwait.record(workload("frozen.c"), 9)
    assert (hotwait.folder / "runs").read_text() == "xxx"
    assert was_frozen(recording.stdout)
