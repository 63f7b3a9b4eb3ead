"""Each kind of wait has its time, its object and its waker, and the critical path follows that."""
import pytest

from harness import only, total
from markup import tree_of
from truth import spent

BELL = "bell in main", "event"
HANDOFFS = {  # The wait's object and its kind.
    "section": ("section_ready", "condition"),
    "slim": ("slim_ready", "condition"),
    "address": ("word", "futex"),
    "semaphore": ("tokens in main", "semaphore"),
    "automatic": BELL, "alertable": BELL, "messages": BELL, "signalling": BELL, "copied": BELL,
    "manual": ("Local\\tor-ü", "event"),
    "any": ("first in main", "event"),
    "all": ("second in main", "event"),
    "reusing": ("reused in main", "semaphore"),
    "joined": ("join of serve_joined", "join"),
    "slowest": ("join of serve_slowest", "join"),
    "port": (None, "poll"), "input": (None, "pipe"), "room": (None, "pipe"),
}


class Views:
    def __init__(self, recording):
        self.recording = recording
        self.waits, self.locks, self.path = map(recording.rows, ("waits", "locks", "critical-path"))

    def wait(self, case):
        """The longest wait of await_CASE, which must have taken about as long as its span."""
        row = max((row for row in self.waits if row["function"] == f"await_{case}"),
                  key=lambda row: row["wait"])
        want = spent(self.recording, case)
        assert abs(row["wait"] - want) <= 0.1 * want + 0.01
        return row

    def critical(self, function):
        return total([row for row in self.path if row["function"] == function], "critical")


@pytest.fixture(scope="module")
def handoffs(record, workload):
    return Views(record(workload("handoffs.c", flags=["-lsynchronization"])))


@pytest.mark.parametrize("case", HANDOFFS)
def test_a_wait_has_its_object_and_its_waker(handoffs, case):
    row = handoffs.wait(case)
    assert (row["object"], row["kind"]) == HANDOFFS[case]
    assert row["waker"].startswith(f"serve_{case}")
    assert handoffs.critical(f"serve_{case}") > 0.02


@pytest.mark.parametrize("case", ["sleep", "timeout", "timer"])
def test_a_timer_ends_a_sleep_or_a_timeout(handoffs, case):
    assert handoffs.wait(case)["waker"] == "[timer]"
    assert handoffs.critical(f"await_{case}") > 0.03


def test_work_inside_a_call_is_no_wait(handoffs):
    recording = handoffs.recording
    assert recording.function("run_apc")["wall"] > 0.7 * spent(recording, "run_apc")
    assert [row for row in handoffs.waits if row["function"] == "read_cached"
            and row["kind"] == "file"] == []


def test_a_parent_waits_for_its_child_in_four_ways(hotwait, workload):
    views = Views(hotwait.record(workload("partners.c")))
    for case, work in dict(ledger="hold_ledger", ready="prepare", answer="answer",
                           end="finish").items():
        assert views.wait(case)["waker"] == "partners.exe"
        assert views.critical(work) > 0.05
    assert "answer" not in {row["function"] for row in views.waits if row["kind"] == "pipe"}
    ledger = only(views.locks, lock="Local\\ledger")
    assert (ledger["top_holder"], ledger["locks"]) == ("hold_ledger", 1)
    assert only(views.locks, lock="is_ready in main")["top_holder"] == "prepare"


def test_later_dlls_lookups_and_deadlocks_are_seen(hotwait, workload):
    recording = hotwait.record(workload("odd_callers.c"),
                               workload("late_library.c", name="late_library.dll"))
    waits = recording.rows("waits")
    for function, call in [("wait_by_lookup", "Sleep"), ("DllMain", "SleepEx"),
                           ("wait_in_library", "MsgWaitForMultipleObjects")]:
        assert only(waits, function=function, via=call)["waker"] == "[timer]"
    assert tree_of(recording) == {"left open": 1, "afterwards": 1}
    assert "waits for journal, held by audit" in recording.stderr
    assert "waits for accounts, held by transfer" in recording.stderr
