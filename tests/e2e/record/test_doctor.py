"""`hotwait doctor` says what works, and the command that would enable the rest."""
import errno
import re
import shutil
from pathlib import Path

import pytest

from harness import IS_ROOT, error_line, execute

pytestmark = pytest.mark.parallel


def verdicts(hotwait, **how):
    """For each capability, whether it works and all that is said of it."""
    parts = re.split(r"^(yes|no) +(.+?)  +", hotwait.output("doctor", **how), flags=re.MULTILINE)
    return {name: (works == "yes", " ".join(text.split()))
            for works, name, text in zip(parts[1::3], parts[2::3], parts[3::3])}


def test_it_agrees_with_a_recording(hotwait):
    found = verdicts(hotwait)
    assert found["perf events"][0] and found["runtime library"][0] and found["wait stacks"][0]
    paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 1
    assert found["kernel samples"][0] != paranoid
    assert found["kernel samples"][1].endswith("kernel.perf_event_paranoid=1") == paranoid
    assert not list(hotwait.folder.iterdir())


def test_a_container(new_hotwait, deny_perf):
    works, text = verdicts(new_hotwait(launcher=deny_perf(errno.EPERM)))["perf events"]
    assert not works and "seccomp" in text and "--cap-add PERFMON" in text


@pytest.mark.skipif(not IS_ROOT, reason="only root can mount")
def test_a_paranoid_kernel(new_hotwait, deny_perf):
    if execute(["unshare", "--mount", "true"]).returncode:
        pytest.skip("mount namespaces are refused")
    hotwait = new_hotwait(launcher=deny_perf(errno.EACCES))
    (hotwait.folder / "level").write_text("4\n")
    pretend = 'mount --bind level /proc/sys/kernel/perf_event_paranoid && exec "$@"'
    works, text = verdicts(hotwait, under=["unshare", "--mount", "sh", "-c", pretend, "sh"])[
        "perf events"]
    assert not works and "is 4" in text
    assert text.endswith("sudo sysctl kernel.perf_event_paranoid=2")


def test_little_locked_memory(hotwait):
    works, text = verdicts(hotwait, under=["prlimit", "--memlock=0"])["locked memory"]
    allowed_kb = int(Path("/proc/sys/kernel/perf_event_mlock_kb").read_text())
    assert allowed_kb > 4096 or (not works and "sudo sysctl kernel.perf_event_mlock_kb=" in text)


def test_a_missing_runtime(hotwait):
    hotwait.program = shutil.copy(hotwait.program, hotwait.folder)
    works, text = verdicts(hotwait)["runtime library"]
    assert not works and "make install" in text


def test_it_takes_no_argument(hotwait):
    assert "no argument" in error_line(hotwait.run("doctor", "now"), 2)
