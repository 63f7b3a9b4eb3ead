"""What Microsoft's own C++ and OpenMP libraries wait in is seen, and counts for their callers."""
import shutil

from harness import only, total
from truth import spent

LIBRARIES = ["msvcp140.dll", "vcomp140.dll", "vcruntime140.dll", "vcruntime140_1.dll"]


def test_a_mutex_a_condition_a_critical_section_and_a_barrier(hotwait, workload, msvc):
    program = workload("msvc_waits.c", flags=[msvc / name for name in LIBRARIES[:2]])
    for path in [program, *(msvc / name for name in LIBRARIES)]:
        shutil.copy(path, hotwait.folder)
    recording = hotwait.record(hotwait.folder / program.name)
    locks, waits = recording.rows("locks"), recording.rows("waits")
    for waiter, holder, idle in [("read_table", "rebuild_table", False),
                                 ("await_table", "fill_table", True),
                                 ("add_result", "merge_results", False)]:
        row, want = only(locks, top_waiter=waiter), spent(recording, waiter)
        assert (row["top_holder"], row["idle"]) == (holder, idle)
        assert abs(row["waited"] - want) <= 0.1 * want + 0.005
    assert only(locks, top_waiter="read_table")["lock"] == "table_mutex"
    assert only(locks, top_waiter="await_team")["kind"] == "barrier"
    # The barrier polls before it blocks.
    at_barrier = [row for row in waits if row["function"] == "await_team"]
    assert total(at_barrier, "wait", "spin") >= 0.8 * spent(recording, "await_team")
    assert only(recording.rows("critical-path"), function="long_share")["critical"] > 0.3
