"""What a report should say, worked out by the time model from the spans that a run printed.

A span is a call of the function of that name, on one thread. It sees only its begin, end and CPU
time, so a test says which spans block; all others compute, and work (run or are ready) throughout.
"""
import json
import math
from collections import defaultdict
from typing import NamedTuple

COLUMNS = ("wall_self", "elapsed", "thread_mean", "thread_dev", "cpu", "wait")
SPAN_START = '{"name"'


class Span(NamedTuple):
    name: str
    tid: int
    begin: float
    end: float
    cpu: float = math.nan  # Programs for Windows give none.


def parse_spans(output):
    return [Span(**json.loads(line)) for line in output.splitlines() if line.startswith(SPAN_START)]


def tolerance(seconds):
    return 0.05 * seconds + 0.010


def assert_close(got, want, what="time", slack=1):
    assert abs(got - want) <= slack * tolerance(want), \
        f"{what}: got {got:.4f} s, want {want:.4f} s"


def spent(recording, name):
    return sum(span.end - span.begin for span in recording.spans if span.name == name)


def instances(recording, name, threads=2):
    """The spans of that name, in groups of one from each thread."""
    spans = sorted((span for span in recording.spans if span.name == name),
                   key=lambda span: span.begin)
    return [spans[first:first + threads] for first in range(0, len(spans), threads)]


def waiting_after(recording, work):
    return sum(max(span.end for span in group) - span.end
               for group in instances(recording, work) for span in group)


def check_time(got, want, slack=1):
    """The closer bound, for times that come from timestamps."""
    assert want > 0 and abs(got - want) <= slack * (0.05 * want + 0.005), f"{got} s, not {want} s"


def covered(spans):
    """The time during which any of the spans was open."""
    total, reached = 0.0, float("-inf")
    for span in sorted(spans, key=lambda span: span.begin):
        total += max(0.0, span.end - max(span.begin, reached))
        reached = max(reached, span.end)
    return total


def outermost(spans):
    """Drops each span that lies inside another one on its thread."""
    kept, reached = [], {}
    for span in sorted(spans, key=lambda span: (span.begin, -span.end)):
        if span.end > reached.get(span.tid, float("-inf")):
            kept.append(span)
            reached[span.tid] = span.end
    return kept


class Truth:
    def __init__(self, spans, sleeps=(), waits=(), lane_of=lambda tid: tid, slack=1):
        """`sleeps` name the blocking spans that hold the run up while no thread works, and
        `waits` the other blocking spans. `lane_of` is equal for threads that count as one.
        `slack` multiplies the tolerance."""
        self.slack = slack
        self.spans = spans
        self.sleeps = set(sleeps)
        self.blocking = self.sleeps | set(waits)
        self.lane_of = lane_of
        self.wall_self = defaultdict(float)  # by name
        self.wall = defaultdict(float)  # by name
        self.thread_wall = defaultdict(float)  # by tid
        self.time_with_working = defaultdict(float)  # by the number of working threads
        self._sweep()

    def _sweep(self):
        # At one instant, ends come first, and an outer span opens before an inner one.
        edges = sorted([(span.begin, 1, -span.end, span) for span in self.spans]
                       + [(span.end, 0, 0, span) for span in self.spans])
        stacks, last = {}, None
        for now, opens, _, span in edges:
            if stacks:
                self._hand_out(now - last, stacks.values())
            last = now
            if opens:
                stacks.setdefault(span.tid, []).append(span)
            else:
                stacks[span.tid].remove(span)
                if not stacks[span.tid]:
                    del stacks[span.tid]

    def _hand_out(self, seconds, stacks):
        working = [stack for stack in stacks if stack[-1].name not in self.blocking]
        self.time_with_working[len(working)] += seconds
        takers = working or [stack for stack in stacks if stack[-1].name in self.sleeps]
        for stack in takers:
            share = seconds / len(takers)
            self.wall_self[stack[-1].name] += share
            self.thread_wall[stack[-1].tid] += share
            for name in {span.name for span in stack}:
                self.wall[name] += share

    def calls(self, name):
        calls = outermost(span for span in self.spans if span.name == name)
        assert calls, f"the workload printed no span named {name}"
        return calls

    def of(self, name):
        """The function's columns. `wait` and `ready` suit a function of one kind only."""
        calls = self.calls(name)
        by_lane = defaultdict(float)
        for call in calls:
            by_lane[self.lane_of(call.tid)] += call.end - call.begin
        times = list(by_lane.values())
        mean = sum(times) / len(times)
        cpu = sum(call.cpu for call in calls)
        off_cpu = max(0.0, sum(times) - cpu)
        return {
            "wall": self.wall[name],
            "wall_self": self.wall_self[name],
            "elapsed": covered(calls),
            "threads": len(times),
            "thread_mean": mean,
            "thread_min": min(times),
            "thread_max": max(times),
            "thread_dev": max(abs(time - mean) for time in times),
            "cpu": cpu,
            "wait": off_cpu if name in self.blocking else 0.0,
            "ready": 0.0 if name in self.blocking else off_cpu,
        }

    def check(self, row, name, columns=COLUMNS):
        """Asserts that a report's row agrees, naming every column that does not."""
        want = self.of(name)
        # One thread has no deviation, which a report may give as 0 or as null.
        if want["threads"] == 1 and "thread_dev" in columns and row["thread_dev"] is None:
            row = dict(row, thread_dev=0.0)
        wrong = [f"{column} is {row[column]}, want {want[column]:.4f}" for column in columns
                 if row[column] is None
                 or abs(row[column] - want[column]) > self.slack * tolerance(want[column])]
        assert not wrong, f"{name}: " + "; ".join(wrong)

    def clear_orders(self, names, column):
        """The pairs (larger, smaller) whose order no error within the tolerance can turn."""
        value = {name: self.of(name)[column] for name in names}
        return [(a, b) for a in names for b in names
                if value[a] - value[b] > self.slack * (tolerance(value[a]) + tolerance(value[b]))]
