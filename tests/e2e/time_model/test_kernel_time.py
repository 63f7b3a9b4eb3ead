"""Kernel time goes to the calling function, with or without privilege and perf events."""
import pytest

from harness import IS_ROOT
from truth import Truth

FUNCTIONS = ("compute", "read_zeros", "touch_pages")


@pytest.mark.skipif(not IS_ROOT, reason="needs root")
def test_with_privilege_it_is_the_callers_own(new_hotwait, workload):
    recording = new_hotwait(privileged=True).record(workload("kernel_time.c"))
    truth = Truth(recording.spans)
    for name in FUNCTIONS:
        truth.check(recording.function(name), name)
    recording.check_wall_adds_up()
    recording.check_cpu_adds_up()


def test_without_privilege_each_function_is_within_5_points(engine, workload):
    recording = engine.hotwait().record(workload("kernel_time.c"))
    truth = Truth(recording.spans)
    for column, whole in (("cpu", "cpu_total"), ("wall_self", "elapsed")):
        for name in FUNCTIONS:
            want = truth.of(name)[column] / sum(truth.of(other)[column] for other in FUNCTIONS)
            got = recording.function(name)[column] / recording.run[whole]
            assert abs(got - want) <= 0.05, (name, column)
    recording.check_wall_adds_up()
    recording.check_cpu_adds_up()
    recording.check_nothing_is_missing()
