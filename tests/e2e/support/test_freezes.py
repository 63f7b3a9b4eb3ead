"""A run under which the machine was stopped is made again, but not for ever."""
import select
import signal
import time
from types import SimpleNamespace

import pytest

from freezes import MOST_RUNS, MOST_WASTED_S, Watch

SPAN = '{"name":"work"}'


@pytest.fixture
def watch():
    made = Watch()
    with made.process:
        yield made


def test_a_stopped_watcher_reports_a_freeze(watch):
    watch.process.send_signal(signal.SIGSTOP)
    time.sleep(0.1)
    watch.saw_freeze()
    watch.process.send_signal(signal.SIGCONT)
    assert select.select([watch.process.stdout], [], [], 10)[0] and watch.saw_freeze()


@pytest.mark.parallel
@pytest.mark.parametrize("frozen_runs, printed, wasted_s, want", [
    (0, SPAN, 0, 1), (1, SPAN, 0, 2), (99, SPAN, 0, MOST_RUNS), (99, "", 0, 1),
    (99, SPAN, MOST_WASTED_S + 1, 1)])
def test_the_last_run_stands(watch, frozen_runs, printed, wasted_s, want):
    runs, discarded = [], []

    def attempt():
        runs.append(SimpleNamespace(stdout=printed))
        return runs[-1]
    watch.wasted_s = wasted_s
    watch.saw_freeze = lambda: len(runs) <= frozen_runs
    assert watch.steady(attempt, lambda: discarded.append(1)) is runs[-1]
    assert (len(runs), len(discarded)) == (want, want - 1)
