"""What text shows can be followed: a finding's command has its figure, and a name can be typed."""
import re
import shutil

import pytest

from harness import only, output_of
from page import Page
from summaries import check_commands

pytestmark = pytest.mark.parallel
OWN_NAMES = {"FindSpliceForLevel": 2, "advance_to_next_block": 2, "overloaded": 2, "poll_events": 2}


def check_both(driver, recording, *options):
    check_commands(recording, *options)
    assert Page(driver, recording, *options).load().check_findings()


@pytest.mark.parametrize("file, flags, arguments, env", [
    ("forkjoin.c", [], [], {}),
    ("locks.c", [], [], {}),
    ("openmp_gaps.c", ["-fopenmp"], [], {"OMP_WAIT_POLICY": "active"}),
    ("openmp.c", ["-fopenmp"], [], {}),
    ("polling.c", [], ["yields"], {}),
])
def test_each_finding_s_command_and_panel_show_its_figure(record, workload, driver, file, flags,
                                                          arguments, env):
    check_both(driver, record(workload(file, flags=flags), *arguments, env=env))


def test_that_holds_under_the_timer_and_under_filters(new_hotwait, deny_perf, workload, driver):
    recording = new_hotwait(launcher=deny_perf()).record(workload("pipeline.cpp"))
    for options in [], ["--time", f"{recording.run['elapsed'] / 3}:"], ["--function", "main"]:
        check_both(driver, recording, *options)


@pytest.fixture(scope="module")
def long_names(new_hotwait, workload):
    hotwait = new_hotwait()
    for name in "server", "client":
        shutil.copy(workload("long_names.cpp"), hotwait.folder / name)
    return hotwait.record("sh", "-c", "./server; ./client only-polls")


@pytest.mark.parametrize("view, columns", [("summary", 80), ("functions", 60), ("functions", 100)])
def test_each_row_has_its_own_name_which_selects_it(long_names, view, columns):
    text = long_names.hotwait.on_terminal("report", view, "--all", columns=columns,
                                          env={"NO_COLOR": "1"})
    lines = text.splitlines()
    head = next(place for place, line in enumerate(lines) if "  function" in line)
    rows = lines[head + 1:lines.index("", head) if view == "summary" else -1]
    names = [re.split(r"  +", row[lines[head].index("function"):])[0] for row in rows]
    assert all(len(row) <= columns for row in rows)
    for own, count in OWN_NAMES.items():
        shown = {name for name in names if re.search(rf"\b{own}\b", name)}
        assert len(shown) == count, text
        for name in shown:
            picked = long_names.rows("functions", "--function", name)
            assert len([row for row in picked if own in row["function"]]) == 1, name


def test_no_inner_function_of_the_runtime_shows(long_names, prefix):
    exported = output_of("nm", "-D", "--defined-only", "--without-symbol-versions", "-j",
                         prefix / "lib/hotwait/libhotwait-runtime.so").split() + ["[wrapped call]"]
    for row in long_names.rows("tree", "--system-frames"):
        assert not row["module"].startswith("libhotwait") or row["function"] in exported
    assert only(long_names.rows("waits"), function="nap_on_futex")["via"] in ("syscall", "futex")
