"""A pytest plugin that runs a timed test again if it failed while the host stopped a CPU.

Every test that is not marked `parallel` is watched, with the fixtures that it uses, whenever those
were made. A failure with no such pause stands at once, and so does the last of a few runs.
"""
import time

import pytest
from _pytest.runner import runtestprotocol

MOST_RUNS = 4  # Pauses come in bursts.
MOST_WASTED_S = 60  # In all, so that the tests end in time on a machine that never stops pausing.


class Repeats:
    """`freezes()` and `recordings()` count those so far."""

    def __init__(self, freezes, recordings):
        self.freezes = freezes
        self.recordings = recordings
        self.is_watching = False
        self.requests = {}  # For each fixture, what it takes to finish it.
        self.frozen_fixtures = set()
        self.repeated = []
        self.repeated_recordings = 0
        self.wasted_s = 0
        self.stood_though_frozen = []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef, request):
        self.requests[fixturedef] = request
        self.frozen_fixtures.discard(fixturedef)
        if not self.is_watching:
            yield
            return
        before = self.freezes(), self.recordings()
        yield
        if self.recorded_in_a_freeze(*before):
            self.frozen_fixtures.add(fixturedef)

    def recorded_in_a_freeze(self, freezes_before, recordings_before):
        return self.freezes() > freezes_before and self.recordings() > recordings_before

    def run_once(self, item, nextitem):
        """The reports, whether it failed in a freeze, and the fixtures to make anew."""
        freezes, recordings = self.freezes(), self.recordings()
        reports = runtestprotocol(item, nextitem=nextitem, log=False)
        used = {fixture for fixture in self.requests if fixture.argname in item.fixturenames
                and item.nodeid.startswith(fixture.baseid)}
        if self.recorded_in_a_freeze(freezes, recordings):  # A module's fixture may have kept it.
            self.frozen_fixtures |= {fixture for fixture in used if fixture.scope == "module"}
        stale = used & self.frozen_fixtures
        has_failed = any(report.failed for report in reports)
        return reports, has_failed and (self.freezes() > freezes or bool(stale)), stale

    def pytest_runtest_protocol(self, item, nextitem):
        self.is_watching = not item.get_closest_marker("parallel")
        if not self.is_watching:
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        reports, is_doubtful, stale = self.run_once(item, nextitem)
        for _ in range(MOST_RUNS - 1):
            if not is_doubtful or self.wasted_s > MOST_WASTED_S:
                break
            for fixture in stale:
                fixture.finish(self.requests[fixture])
            began, recordings = time.monotonic(), self.recordings()
            reports, is_doubtful, stale = self.run_once(item, nextitem)
            self.repeated.append(item.nodeid)
            self.repeated_recordings += self.recordings() - recordings
            self.wasted_s += time.monotonic() - began
        if is_doubtful:
            self.stood_though_frozen.append(item.nodeid)
        for report in reports:
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def pytest_terminal_summary(self, terminalreporter):
        for name in self.repeated:
            terminalreporter.write_line(f"repeated after a freeze: {name}")
        for name in self.stood_though_frozen:
            terminalreporter.write_line(f"failed in a freeze, with no more repeats left: {name}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session):
        """For scripts/check.py, which reads the XML report."""
        for plugin in session.config.pluginmanager.get_plugins():
            if hasattr(plugin, "add_global_property"):
                plugin.add_global_property("repeated_recordings", self.repeated_recordings)
