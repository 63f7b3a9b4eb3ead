"""Work that would keep step with a clock is right under perf events, and never wrong without."""
import pytest

from harness import only, total


def check_functions(engine, recording, names):
    for name in names:
        want = sum(span.cpu for span in recording.spans if span.name == name)
        got = total([row for row in recording.functions if row["function"] == name], "cpu")
        assert got <= 1.3 * want + 0.010, name
        if engine.name == "perf":
            assert got == pytest.approx(want, abs=0.15 * want + 0.010), name
    recording.check_wall_adds_up()


@pytest.mark.parametrize("cycle", [0.002, 0.004])
def test_a_paced_loop_of_system_calls(engine, workload, cycle):
    recording = engine.hotwait().record(workload("in_step.c"), "paced", cycle)
    check_functions(engine, recording, ["load", "store"])
    if engine.name == "perf":
        thread = only(recording.rows("threads"))
        assert thread["cpu"] / 2 < thread["cpu_kernel"] <= thread["cpu"]
        assert any("in the kernel, for read" in row["text"] for row in recording.rows("summary"))


@pytest.mark.parametrize("life", [0.0008, 0.0015])
def test_threads_that_live_for_about_a_period(engine, workload, life):
    recording = engine.hotwait().record(workload("in_step.c"), "threads", life)
    check_functions(engine, recording, ["parse", "solve", "emit"])
    rows = recording.rows("functions", "--time", "0.3:0.32")
    assert total(rows, "wall_self") == pytest.approx(0.02, abs=1e-5)
