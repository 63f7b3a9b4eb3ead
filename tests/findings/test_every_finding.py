"""Each finding of each workload opens the page on its own figure. `make test` tries a few, and
`make test-findings` keeps a result of every command that the tests record."""
import shutil

import pytest

from harness import BUILD
from page import Page

KEPT = sorted((BUILD / "kept").glob("*.hw"))


def test_the_workloads_were_kept():
    for name in "forkjoin-", "forkjoin-exe", "lock-cases", "mixed-py", "mpirun":
        assert any(name in path.name for path in KEPT), name


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.stem)
def test_a_result(driver, hotwait, kept):
    path = hotwait.folder / "run.hw"
    (shutil.copytree if kept.is_dir() else shutil.copy)(kept, path)
    for file in path, *path.glob("**/*"):
        shutil.chown(file, hotwait.folder.owner())
    page = Page.written_by(driver, hotwait, "export", "-r", path).load()
    page.check_findings()
    assert page.complaints() == []
