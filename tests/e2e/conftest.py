"""Fixtures: an installed hotwait and built workloads, in a folder that any user can read."""
import errno
import os
import re
import shutil
import signal
import tempfile
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.register_assert_rewrite("exports", "harness", "listings", "markup", "mpi", "packages",
                               "pythons", "summaries", "symbols", "truth", "unharmed")

import itt_static  # noqa: E402
from freezes import Watch  # noqa: E402
from harness import BUILD, ROOT, Hotwait, Recording, made_once, output_of  # noqa: E402
from repeats import Repeats  # noqa: E402
from truth import Truth  # noqa: E402

COMPILERS = {
    ".c": ["cc", "-O2", "-g", "-fomit-frame-pointer", "-pthread"],
    ".cpp": ["c++", "-std=gnu++23", "-O2", "-g", "-fomit-frame-pointer", "-pthread"],
    ".rs": ["rustc", "-O", "-g"],
}


def pytest_configure(config):
    watch = cache(Watch)  # Only a run with timed tests starts it.
    config.pluginmanager.register(Repeats(lambda: watch().freezes(), lambda: Recording.made))


@pytest.fixture(scope="session")
def stage():
    """pytest's own temporary folders, and perhaps the checkout, are closed to other users.
    `make test` gives all its processes one, in $HOTWAIT_STAGE."""
    umask = os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="hotwait-test-", dir="/tmp") as own:
        folder = Path(os.environ.get("HOTWAIT_STAGE", own))
        folder.chmod(0o755)
        yield folder
    os.umask(umask)


@pytest.fixture(scope="session", autouse=True)
def terminal_signals():
    """Under nohup, or in a shell's background job, these are ignored. Every program that the tests
    start would inherit that."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def prefix(stage):
    if "HOTWAIT_PREFIX" in os.environ:
        return Path(os.environ["HOTWAIT_PREFIX"])
    return made_once(stage / "prefix", lambda folder: output_of(
        shutil.which("cmake"), "--install", BUILD, "--prefix", folder))


@pytest.fixture(scope="session")
def sources(stage):
    """A readable copy of tests/workloads, all in one folder, so that a file's name is enough."""
    def copy(folder):
        folder.mkdir()
        for path in (ROOT / "tests/workloads").rglob("*.*"):
            if path.is_relative_to(ROOT / "tests/workloads/windows"):
                continue
            assert not (folder / path.name).exists(), f"two workloads are called {path.name}"
            shutil.copyfile(path, folder / path.name)
    return made_once(stage / "sources", copy)


@pytest.fixture(scope="session")
def workload(stage, sources):
    """Builds a program from those files once, and gives its path. Other flags need another name."""
    def build(*files, flags=(), name=None):
        first = Path(files[0])
        return made_once(stage / "programs" / (name or first.stem), lambda program: output_of(
            *COMPILERS[first.suffix], *(sources / file for file in files), *flags, "-o", program))
    return build


@pytest.fixture(scope="session", autouse=True)
def built_ahead(request):
    """The parallel workers share out the workloads that need no flags, to spare the serial run."""
    if "HOTWAIT_STAGE" in os.environ and "PYTEST_XDIST_WORKER" in os.environ:
        files = sorted({file for path in Path(__file__).parent.rglob("*.py")
                        for file in re.findall(r'\bworkload\("([\w.]+)"\)', path.read_text())})
        worker = int(os.environ["PYTEST_XDIST_WORKER"].removeprefix("gw"))
        for file in files[worker::int(os.environ["PYTEST_XDIST_WORKER_COUNT"])]:
            with suppress(AssertionError):  # The tests that need it will say what is wrong.
                request.getfixturevalue("workload")(file)


@pytest.fixture(scope="session")
def itt():
    """Intel's own static part, from $ITT or else conda-forge. `flags` go after the sources."""
    folder = itt_static.itt_prefix(BUILD)
    if not folder:
        pytest.skip(itt_static.MISSING)
    archive = folder / "lib/libittnotify.a"
    assert archive.exists(), f"{folder} has no lib/libittnotify.a"
    return SimpleNamespace(prefix=folder, flags=[f"-I{folder}/include", str(archive), "-ldl"])


@pytest.fixture(scope="session")
def header(prefix):
    """The flags for the installed hotwait.h."""
    return [f"-I{prefix}/include"]


@pytest.fixture(scope="session")
def new_hotwait(stage, prefix):
    return lambda **how: Hotwait(prefix / "bin/hotwait", stage, **how)


@pytest.fixture
def hotwait(new_hotwait):
    return new_hotwait()


@pytest.fixture(scope="session")
def deny_perf(workload):
    """deny_perf(errno) is a launcher under which perf events fail, as in a container."""
    return lambda cause=errno.EPERM: [workload("deny_perf.c"), str(cause)]


@pytest.fixture(scope="session", params=["perf", "timer"])
def engine(request, new_hotwait, deny_perf):
    """Runs a test on each engine. `hotwait()` gives one that picks it unaided, and `slack` is the
    factor on its tolerances."""
    is_timer = request.param == "timer"
    launcher = deny_perf() if is_timer else []
    return SimpleNamespace(name=request.param, slack=2 if is_timer else 1,
                           hotwait=lambda **how: new_hotwait(launcher=launcher, **how))


@pytest.fixture(scope="session")
def record(new_hotwait):
    """Records a command in a folder of its own, for fixtures that many tests share."""
    return lambda *command, **how: new_hotwait().record(*command, **how)


@pytest.fixture(scope="session")
def driver():
    """A browser, for the page's tests. Only they need Selenium."""
    with import_module("page").browser() as started:
        yield started


@pytest.fixture(scope="session")
def forkjoin(record, workload):
    return record(workload("forkjoin.c"))


@pytest.fixture(scope="session")
def forkjoin_truth(forkjoin):
    # Outside its inner spans, main only waits for the workers.
    return Truth(forkjoin.spans, sleeps=["wait_for_input"],
                 waits=["main", "after_balanced", "after_lopsided"])


@pytest.fixture(scope="session")
def script(record, workload, sources):
    """A shell script with four child processes."""
    return record("sh", sources / "stages.sh", workload("stage.c"))
