"""A test that fails while the machine is stopped is run again, but no other, and not for ever."""
import signal
import sys
import time
from pathlib import Path

import pytest

from freezes import Watch
from harness import execute
from repeats import MOST_RUNS


def test_a_stopped_watcher_reports_a_freeze():
    watch = Watch()
    with watch.process:
        watch.process.send_signal(signal.SIGSTOP)
        time.sleep(0.1)
        before = watch.freezes()
        watch.process.send_signal(signal.SIGCONT)
        deadline = time.monotonic() + 10
        while watch.freezes() == before:
            assert time.monotonic() < deadline


CONFTEST = """
import pytest
from repeats import Repeats
made = []  # For each recording, whether the machine froze during it.
def pytest_configure(config):
    config.pluginmanager.register(Repeats(lambda: sum(made), lambda: len(made)))
@pytest.fixture(scope="session")
def record():
    def record(frozen_runs):
        made.append(len(made) < frozen_runs)
        print("RECORDED")
        return made[-1]
    return record
"""
OWN = "def test_it(record):\n    assert not record({frozen}) and {holds}\n"
SHARED = """
import pytest
@pytest.fixture(scope="module")
def recording(record):
    return record({frozen})
@pytest.fixture(scope="module")
def derived(recording):
    return recording
def test_first(derived):
    pass
def test_it(derived):
    assert not derived and {holds}
def test_last(recording, derived):
    assert recording == derived
"""
KEPT = """
import functools, pytest
@pytest.fixture(scope="module")
def recording(record):
    return functools.cache(lambda: record({frozen}))
def test_first(recording):
    recording()
def test_it(recording):
    assert not recording() and {holds}
"""


@pytest.mark.parallel
@pytest.mark.parametrize("tests", [OWN, SHARED, KEPT], ids=["own", "shared", "kept"])
@pytest.mark.parametrize("frozen, holds, runs, passes", [
    (0, True, 1, True), (0, False, 1, False), (1, True, 2, True), (1, False, 2, False),
    (99, True, MOST_RUNS, False)])
def test_the_last_run_stands(tmp_path, tests, frozen, holds, runs, passes):
    (tmp_path / "conftest.py").write_text(CONFTEST)
    (tmp_path / "test_it.py").write_text(tests.format(frozen=frozen, holds=holds))
    done = execute([sys.executable, "-m", "pytest", "-qs", "--tb=no", "--junitxml=out.xml"],
                   cwd=tmp_path,
                   env={"PYTHONPATH": str(Path(__file__).parents[1] / "support/noise"),
                        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert (done.stdout.count("RECORDED"), done.returncode == 0) == (runs, passes), done.stdout
    assert done.stdout.count("repeated after a freeze") == runs - 1
    assert ("no more repeats" in done.stdout) == (runs == MOST_RUNS)
    assert f'"repeated_recordings" value="{runs - 1}"' in (tmp_path / "out.xml").read_text()
