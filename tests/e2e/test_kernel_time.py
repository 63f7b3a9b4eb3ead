"""Kernel time goes to the calling function where privilege allows, else to a visible row."""
from pathlib import Path

import pytest

from harness import IS_ROOT, total
from truth import Truth, assert_close

IN_KERNEL = ("read_zeros", "touch_pages")
PARANOIA = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


@pytest.mark.skipif(not IS_ROOT, reason="needs root")
def test_with_privilege_it_is_the_callers_own(new_hotwait, workload):
    recording = new_hotwait(privileged=True).record(workload("kernel_time.c"))
    truth = Truth(recording.spans)
    for name in ("compute", *IN_KERNEL):
        truth.check(recording.function(name), name)
    recording.check_wall_adds_up()
    recording.check_cpu_adds_up()


@pytest.mark.skipif(PARANOIA < 2, reason="this machine lets every user sample the kernel")
def test_without_privilege_it_has_a_row_and_inflates_no_function(hotwait, workload):
    recording = hotwait.record(workload("kernel_time.c"))
    truth = Truth(recording.spans)
    truth.check(recording.function("compute"), "compute", ["cpu"])
    want = sum(truth.of(name)["cpu"] for name in IN_KERNEL)
    kernel = total([row for row in recording.functions if row["function"] == "[kernel]"], "cpu")
    placed = total([row for row in recording.functions if row["function"] in IN_KERNEL], "cpu")
    assert_close(kernel + placed, want)
    assert kernel > want / 2
    recording.check_wall_adds_up()
    recording.check_cpu_adds_up()
