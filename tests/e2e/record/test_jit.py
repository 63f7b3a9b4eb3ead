"""Generated code has names: by the ITT JIT API, a perf map or a jitdump file."""
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import IS_ROOT, Recording, execute, only, total
from truth import assert_close

GENERATED = "[generated code]"
TOY_SOURCE = ["enter", "count down a", "count down b", "leave"]
ROUTES = ("itt", "itt-v2", "map", "map-at-exit", "dump", "dump-buffered")
ROUTES_WITH_LINES = ("itt", "itt-v2", "dump", "dump-buffered")


def remove_perf_map(pid):
    Path(f"/tmp/perf-{pid}.map").unlink()


def generated(recording):
    return {row["function"]: row for row in recording.functions if row["module"] == GENERATED}


def warnings_of(recording):
    return " ".join(recording.run["warnings"])


@pytest.fixture(scope="session")
def toy(request, new_hotwait, workload):
    """toy(route) records the toy JIT once. Its source file is gone afterwards."""
    recordings = {}

    def build(route):
        if not route.startswith("itt"):
            return workload("jit.c")
        itt = request.getfixturevalue("itt")
        return workload("jit.c", name="jit_itt", flags=["-DWITH_ITT", *itt.flags])

    def record(route):
        if route not in recordings:
            hotwait = new_hotwait()
            source = hotwait.folder / "toy.src"
            source.write_text("\n".join(TOY_SOURCE) + "\n")
            recording = recordings[route] = hotwait.record(build(route), route, source)
            source.unlink()
            if route.startswith("map"):
                remove_perf_map(next(span.tid for span in recording.spans if span.name == "first"))
        return recordings[route]
    return record


@pytest.mark.parallel
def test_a_static_program_can_name_its_methods(hotwait, workload, itt):
    program = workload("jit.c", name="jit_static", flags=["-DWITH_ITT", *itt.flags, "-static"])
    source = hotwait.folder / "toy.src"
    source.write_text("\n".join(TOY_SOURCE) + "\n")
    assert {"first", "second"} <= set(generated(hotwait.record(program, "itt", source)))


@pytest.mark.parametrize("route", ROUTES)
def test_each_method_has_its_own_time(toy, route):
    recording = toy(route)
    want = {span.name: span.cpu for span in recording.spans}
    if route == "map-at-exit":  # With no times at all, the later line wins.
        want["second"] += want.pop("first")
        want["never_run"] = want.pop("inherited")
    rows = generated(recording)
    assert set(rows) == set(want)
    for name, cpu in want.items():
        assert_close(rows[name]["cpu_self"], cpu, name)
    assert {tuple(stack[:3]) for stack in recording.stacks("second")} == {("second", "run", "main")}
    assert not re.search(r"jit-\d|perf-\d", warnings_of(recording))
    assert not [row for row in recording.rows("modules") if "dump" in row["module"]]


@pytest.mark.parametrize("route", ROUTES_WITH_LINES)
def test_methods_have_lines_and_their_text(toy, route):
    for name, line in ("first", 2), ("second", 3):
        rows = toy(route).rows("lines", "--function", name)
        hot = only(rows, line=line)
        assert hot["cpu_self"] >= 0.95 * toy(route).function(name)["cpu_self"]
        assert hot["file"].endswith("/toy.src") and hot["source"] == TOY_SOURCE[line - 1]


@pytest.mark.parametrize("route", ROUTES_WITH_LINES)
def test_methods_have_instructions(toy, route):
    rows = toy(route).rows("asm", "--function", "neighbour")
    assert [(row["instruction"][:3], row["line"]) for row in rows] == [
        ("pus", 1), ("mov", 1), ("dec", 2), ("jne", 2), ("dec", 3), ("jne", 3), ("pop", 4),
        ("ret", 4)]
    assert rows[0]["address"] == "0x200000040"
    assert total(rows[2:4], "cpu_self") >= 0.95 * toy(route).function("neighbour")["cpu_self"]


@pytest.mark.parametrize("route", ("itt", "map", "dump"))
def test_a_cut_result_keeps_the_names(toy, route):
    whole = toy(route)
    cut = whole.path.with_name("cut.hw")
    cut.write_bytes(whole.path.read_bytes()[:-100])  # Into the names of the binaries.
    recording = Recording(whole.hotwait, cut, whole)
    assert recording.run["truncated"] is True
    assert set(generated(recording)) == set(generated(whole))


def record_with_map(hotwait, workload, prepare):
    """Runs unannounced code, once a shell of the same pid has put `line` at `$map` somehow."""
    recording = hotwait.record("sh", "-ec", f"""
        map=/tmp/perf-$$.map
        echo '200000080 10 planted' > line
        {prepare}
        exec {workload("jit.c")} none -""")
    remove_perf_map(recording.spans[0].tid)
    return recording


def test_a_perf_map_of_the_process_is_taken(hotwait, workload):
    recording = record_with_map(hotwait, workload, "(sleep 0.04; cp line $map) &")
    assert set(generated(recording)) == {"planted"}


def test_so_is_one_in_a_sandbox_with_its_own_ids_and_tmp(hotwait, workload):
    sandbox = ["unshare", "--map-root-user", "--mount", "--pid", "--fork"]
    if execute([*hotwait.as_user, *sandbox, "true"]).returncode:
        pytest.skip("this machine denies user namespaces")
    shutil.copy(workload("jit.c"), hotwait.folder / "toy")
    recording = hotwait.record(*sandbox, "sh", "-ec", """
        mount -t tmpfs tmpfs /tmp
        (sleep 0.04; echo '200000080 10 planted' > /tmp/perf-$$.map) &
        exec ./toy none -""")
    assert set(generated(recording)) == {"planted"}


@pytest.mark.parametrize("prepare, reason", [
    ("touch -d '1 minute ago' line; mv line $map", "older than the process"),
    ("ln -s $PWD/line $map", "a symbolic link"),
    ("mkfifo $map", "not a regular file"),
], ids=["stale", "link", "pipe"])
def test_any_other_perf_map_is_refused(hotwait, workload, prepare, reason):
    recording = record_with_map(hotwait, workload, prepare)
    assert set(generated(recording)) == {GENERATED}
    assert f".map was ignored: it is {reason}." in warnings_of(recording)


def test_stale_lines_give_no_names_once_the_file_is_appended_to(hotwait, workload):
    recording = record_with_map(
        hotwait, workload,
        "touch -d '1 minute ago' line; mv line $map; (sleep 0.06; echo '10 1 new' >> $map) &")
    assert set(generated(recording)) == {GENERATED}


@pytest.mark.skipif(not IS_ROOT, reason="only root can give a file away")
def test_a_perf_map_of_another_user_is_refused(new_hotwait, workload):
    recording = record_with_map(new_hotwait(privileged=True), workload,
                                "chown nobody line; mv line $map")
    assert set(generated(recording)) == {GENERATED}
    assert "it belongs to another user" in warnings_of(recording)


@pytest.mark.parametrize("option", ("--perf-basic-prof", "--perf-prof"))
def test_node_shows_its_javascript_functions(hotwait, sources, option):
    recording = hotwait.record("node", option, sources / "jit_script.js")
    if option == "--perf-basic-prof":
        remove_perf_map(recording.spans[0].tid)
    rows = generated(recording)
    for span in recording.spans:
        # V8 marks each tier's code, as in "JS:*scramble /path/jit_script.js:2:18".
        tiers = [row for name, row in rows.items()
                 if re.fullmatch(rf"\w+:\W?{span.name} \S*/jit_script.js:\d+(:\d+)?", name)]
        # The span has the CPU time of the compiler's threads too.
        assert 0.85 * span.cpu <= total(tiers, "cpu_self") <= 1.05 * span.cpu + 0.01
    assert rows.get(GENERATED, {"cpu_self": 0})["cpu_self"] <= 0.02
    if option == "--perf-prof":
        hottest = max(rows.values(), key=lambda row: row["cpu_self"])
        lines = recording.rows("lines", "--function", hottest["function"])
        assert "Math.imul" in max(lines, key=lambda row: row["cpu_self"])["source"]


@pytest.fixture(scope="session")
def dnnl(workload):
    return workload("dnnl.cpp", flags=["-O0", "-g0", "-ldnnl"])


def test_onednn_shows_its_kernels(hotwait, dnnl):
    recording = hotwait.record(dnnl, env={"OMP_NUM_THREADS": "1"})
    rows = generated(recording)
    kernels = [row for name, row in rows.items() if name.startswith("jit_")]
    assert GENERATED not in rows
    # The rest is start-up, whose share depends on how wide the CPU's vectors are.
    assert total(kernels, "cpu_self") >= 0.2 * total(recording.functions, "cpu_self")
    hottest = max(kernels, key=lambda row: row["cpu_self"])
    code = recording.rows("asm", "--function", hottest["function"])
    assert total(code, "cpu_self") == pytest.approx(hottest["cpu_self"], rel=0.01)


def test_only_clients_load_the_jit_library(hotwait):
    """Preloaded, its `Initialize` would replace a function of the program's."""
    recording = hotwait.record("sh", "-c", 'echo "$INTEL_JIT_PROFILER64"; cat /proc/$$/maps')
    library, maps = recording.stdout.split("\n", 1)
    assert os.path.isfile(library) and "libhotwait-runtime.so" in maps
    assert os.path.basename(library) not in maps
