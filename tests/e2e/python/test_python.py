"""Python's frames, its locks and its source, on Debian's version and on one of conda-forge's."""
import gzip
import shutil

import pytest

from harness import Recording, only, outcome, succeeded
from markup import check_warned
from pythons import (DEBIANS, check_layout, check_mixed, check_shapes, check_waits, python_callers,
                     python_of)

NEWER = "3.14"
both_versions = pytest.mark.parametrize("version", [DEBIANS, NEWER])


@pytest.mark.parametrize("version, denies_perf", [(DEBIANS, False), (NEWER, True)])
def test_functions_lines_and_the_gil_match_the_spans(new_hotwait, deny_perf, stage, sources,
                                                     version, denies_perf):
    hotwait = new_hotwait(launcher=deny_perf() if denies_perf else [])
    check_mixed(hotwait.record(python_of(stage, version), sources / "mixed.py", "--seconds", 2),
                has_gil=True)


@pytest.mark.parallel
@both_versions
def test_the_table_of_offsets_is_that_of_the_headers(stage, version):
    check_layout(python_of(stage, version), version)


@pytest.mark.parallel
@both_versions
def test_each_wait_is_what_it_is(engine, stage, sources, version):
    check_waits(engine.hotwait().record(python_of(stage, version), sources / "python_waits.py"))


@pytest.mark.parallel
@pytest.mark.parametrize("version, denies_perf", [(DEBIANS, True), (NEWER, False)])
def test_coroutines_forks_recursion_and_fresh_code(new_hotwait, deny_perf, stage, sources, version,
                                                   denies_perf):
    check_shapes(new_hotwait(launcher=deny_perf() if denies_perf else []),
                 python_of(stage, version), sources)


@pytest.fixture(scope="module")
def waits(new_hotwait, sources):
    """Of a script that has no ending to its name."""
    hotwait = new_hotwait()
    shutil.copy(sources / "python_waits.py", hotwait.folder / "script")
    return hotwait.record("python3", "script")


@pytest.mark.parallel
def test_every_line_has_its_reason(waits):
    rows = waits.rows("lines", "--function", "Shelf.doze")
    assert [(row["status"], row["note"].partition(" 0.")[0]) for row in rows[1:8]] == [
        ("no-code", "no code: docstring, or more of a string"), ("no-code", "no code: declaration"),
        ("no-code", "no code: blank line"), ("no-code", "no code: comment"),
        ("unsampled", "no sample"), ("unsampled", "no sample"),
        ("no-code", "no code: block structure")]
    assert (rows[8]["source"].strip(), rows[8]["status"]) == ("time.sleep(", "hit")
    assert rows[-1]["source"].strip() == ")"
    assert only(waits.rows("lines", "--file", "script"),
                source='        return "a secret that never ran"')["status"] == "unsampled"
    assembly = waits.report("asm", "--function", "Shelf.doze").stdout
    assert "it is Python" in " ".join(assembly.split())


@pytest.mark.parallel
def test_a_result_keeps_only_the_functions_that_ran(new_hotwait, sources):
    hotwait = new_hotwait()
    script = shutil.copy(sources / "python_waits.py", hotwait.folder / "gone.py")
    recording = hotwait.record("python3", script)
    script.unlink()
    kept = recording.text("lines", "--file", "gone.py", "--format", "csv")
    assert "if PAUSE > 1:" in kept and "secret" not in kept and "PAUSE = 0.1" not in kept


@pytest.mark.parallel
def test_the_interpreter_is_shown_only_when_asked_for(waits):
    def modules(*options):
        return {row["module"] for row in waits.rows("functions", *options)
                if row["language"] == "native"}

    assert "python3.11" in modules("--system-frames") - modules()
    assert "libc.so.6" in modules()


@pytest.mark.parallel
def test_exports_have_pythons_frames(waits):
    def exported(kind):
        waits.hotwait.output("export", "-r", waits.path, "--format", kind, "-o", kind)
        data = (waits.hotwait.folder / kind).read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data

    assert b"<module>;Shelf.doze" in exported("folded")
    assert b"Shelf.doze" in exported("pprof") and b"for_lock" in exported("perfetto")


@pytest.mark.parallel
@pytest.mark.parametrize("name, flags", [
    ("shared", ["-lpython3.11"]), ("loaded", ['-DLOADS="libpython3.11.so.1.0"', "-ldl"]),
    ("static", ["-no-pie", "-rdynamic", "-l:libpython3.11.a", "-lm", "-lz", "-lexpat"])])
def test_python_inside_another_program(new_hotwait, workload, name, flags):
    # As root, perf events need no timer, so it starts only once Python has.
    recording = new_hotwait(privileged=name == "loaded").record(
        workload("python_host.c", flags=flags, name=f"python-host-{name}"))
    assert recording.function("hosts_own_work")["cpu"] > 0.05
    assert recording.function("scripted")["cpu"] > 0.05
    assert all("run_script" in stack for stack in recording.stacks("scripted"))


@pytest.mark.parallel
def test_an_unknown_version_has_native_stacks_and_says_so(hotwait, workload):
    """Without these two names, the library looks like 3.9."""
    (hotwait.folder / "future.so").write_bytes(
        open("/usr/lib/x86_64-linux-gnu/libpython3.11.so.1.0", "rb").read()
        .replace(b"Py_Version\0", b"Py_Vers1on\0").replace(b"Py_NewRef\0", b"Py_NewRe1\0"))
    recording = hotwait.record(workload("python_host.c", flags=['-DLOADS="./future.so"', "-ldl"],
                                        name="python-host-unknown"))
    check_warned(recording, "is shown by its native frames alone")
    assert all(row["language"] != "python" for row in recording.functions)
    assert recording.function("_PyEval_EvalFrameDefault")["cpu"] > 0.05


@pytest.mark.parallel
def test_a_running_process_has_the_frames_of_blocked_threads(engine, sources):
    hotwait = engine.hotwait()
    with hotwait.spawn("python3", sources / "python_waits.py", "stay") as python:
        assert python.stdout.readline() == "ready\n"
        with hotwait.spawn(hotwait.program, "record", "--pid", python.pid, "--duration", "0.5",
                           "-o", "attached.hw") as recorder:
            recording = Recording(hotwait, hotwait.folder / "attached.hw",
                                  succeeded(outcome(recorder)))
    check_warned(recording, "only blocked threads have Python's frames")
    assert python_callers(recording, "never_returns")[0][0] == "Thread.run"
    assert only(recording.rows("threads"), thread="forever")["wait"] > 0.3
