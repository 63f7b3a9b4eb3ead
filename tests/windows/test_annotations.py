"""One DLL in a host, and task trees: by Intel's own static part of ITT, and by hotwait.h."""
import shutil

import pytest

from harness import BUILD, ROOT, made_once, only, output_of, total
from itt_static import itt_sources
from markup import instances_of, tree_of
from wine import GCC

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-Wshadow"]


@pytest.fixture(scope="module")
def itt(stage, sources):
    """The flags that link the client in."""
    flags = ["-w", f"-I{stage}/itt", f"-include{sources}/annotations/itt_for_mingw.h"]

    def build(folder):
        shutil.copytree(itt_sources(BUILD), folder)
        output_of(GCC, *flags, "-c", "ittnotify_static.c", cwd=folder)

    return [*flags, "-DWITH_ITT", made_once(stage / "itt", build) / "ittnotify_static.o"]


def check_plugin_alone(recording, *options):
    rows = recording.rows("functions", *options)
    whole = total(rows, "cpu_self")
    own = {name: total([row for row in rows if row["function"] == name], "cpu") / whole
           for name in ("fit_model", "score_model", "host_chores")}
    assert own["fit_model"] == pytest.approx(0.7, abs=0.05)
    assert own["score_model"] == pytest.approx(0.3, abs=0.05)
    assert own["host_chores"] < 0.01


def run_host(hotwait, workload, plugin, calls, *options):
    """For long enough that the DLL has 1,000 samples. Wine is slow to take them."""
    for seconds in 2, 6, 18:
        recording = hotwait.record(workload("annotations/plugin_host.c"), plugin, calls, seconds,
                                   options=["--rate", 1000, *options])
        if only(recording.rows("modules"), module="plugin.dll")["samples"] >= 1000:
            return recording
    pytest.fail("the DLL had under 1,000 samples in 18 s")


def test_a_dll_is_picked_by_its_name(hotwait, workload):
    plugin = workload("annotations/plugin.c", compiler="clang", name="plugin.dll")
    check_plugin_alone(run_host(hotwait, workload, plugin, 300), "--module", "plugin.dll")


@pytest.mark.parametrize("calls", [300, 100_000])
def test_a_dll_resumes_a_paused_start(hotwait, workload, itt, calls):
    plugin = workload("annotations/plugin.c", flags=itt, name="plugin.dll")
    recording = run_host(hotwait, workload, plugin, calls, "--start-paused")
    check_plugin_alone(recording)
    assert recording.run["lost"] == 0


@pytest.mark.parametrize("by_itt", [True, False], ids=["itt", "header"])
@pytest.mark.parallel
def test_a_tree_across_threads_is_exact(hotwait, workload, itt, by_itt):
    recording = hotwait.record(workload("annotations/task_tree.c", flags=itt if by_itt else [],
                                        name=f"task_tree_{by_itt}.exe"))
    assert tree_of(recording) == {"frame": 3, "frame/décode": 3, "frame/render": 3,
                                  "frame/render/tile": 12}
    assert instances_of(recording, "frame/décode")[0]["metadata"] == {"input": "猫.png"}
    assert only(recording.rows("locks", "--all"), lock="verrou-é")["named_by"] == "user"
    if by_itt:
        assert {row["domain"] for row in recording.rows("tasks")} == {"démo"}
        assert "régie" in recording.text("threads")


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("order", ["WINDOWS_FIRST", "WINDOWS_LAST"])
@pytest.mark.parallel
def test_the_header_goes_with_windows_h(sources, language, order):
    output_of(GCC, *STRICT, "-fsyntax-only", f"-D{order}", f"-I{ROOT}/include", "-x", language,
              sources / "annotations/header_scopes.cpp")


@pytest.mark.parametrize("language, tree", [("/TC", {}), ("/TP", {"outer": 2, "outer/inner": 1})])
@pytest.mark.parallel
def test_the_header_works_in_msvcs_dialect(hotwait, sources, language, tree):
    """Clang stands in for MSVC, and takes the header's branches for it. There is no C library."""
    folder = hotwait.folder
    (folder / "stdlib.h").touch()
    output_of("clang", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc", "/c", "/O2", "/GS-",
              "/Zl", "/W4", "/WX", "/clang:-ffreestanding", "/clang:-Wgnu", "/U__clang__",
              f"/I{ROOT}/include", f"/I{folder}", language, "/Foscopes.obj", "--",
              sources / "annotations/header_scopes.cpp", cwd=folder)
    output_of(GCC, "-w", "scopes.obj", "-o", "scopes.exe", cwd=folder)
    assert hotwait.alone(folder / "scopes.exe").returncode == 0
    recording = hotwait.record(folder / "scopes.exe")
    assert [row["name"] for row in recording.rows("markers")] == ["late"] * (1 if tree else 2)
    if tree:
        assert tree_of(recording) == tree
