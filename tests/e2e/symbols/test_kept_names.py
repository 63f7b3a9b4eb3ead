"""Code keeps its name, whatever the compiler, the linker or the program has done with it."""
import re
from pathlib import Path

import pytest

from harness import Recording, Running, execute, only, outcome, output_of, succeeded, total
from truth import assert_close

TAIL_CALLS = {"load_mesh": ["inflate_all", "load_mesh", "main"],
              "load_level": ["inflate_all", "load_sound", "load_level", "main"],
              "load_sky": ["inflate_all", "load_sky", "main"],
              "unpack": ["unpack_blocks", "unpack", "main"]}
FOLD = ["-ffunction-sections", "-Wl,--icf=all"]


def cpu_of(recording, name):
    return sum(span.cpu for span in recording.spans if span.name == name)


def check_cpu(recording, name, slack, span=None, **wanted):
    assert_close(recording.function(name, **wanted)["cpu"], cpu_of(recording, span or name), name,
                 slack)


def ways_to(recording, name):
    """Each stack of the function, as far out as `main`."""
    return {tuple(stack[:stack.index("main") + 1]) for stack in recording.stacks(name)}


def hottest_line(recording, name):
    rows = recording.rows("lines", "--function", name)
    return max(rows, key=lambda row: row["cpu"] or 0)["line"]


def line_with(path, text):
    return 1 + [text in line for line in path.read_text().splitlines()].index(True)


def build(hotwait, compiler, source, *flags):
    output_of(compiler, "-O2", "-g", source, *flags, "-o", hotwait.folder / "program")
    return "./program"


@pytest.fixture(scope="module")
def tail_library(workload):
    return workload("tail_library.c", flags=["-shared", "-fPIC"], name="libtail.so")


def check_tail_calls(recording, sources):
    assert ways_to(recording, "inflate_all") | ways_to(recording, "unpack_blocks") \
        == set(map(tuple, TAIL_CALLS.values()))
    assert hottest_line(recording, "load_mesh") == line_with(sources / "tail_calls.c", "mesh's")
    assert recording.function("wipe")["cpu"] > 5 * recording.function("wipe")["cpu_self"]


def test_callers_that_end_in_a_tail_call_keep_their_time(engine, workload, tail_library, sources):
    recording = engine.hotwait().record(workload("tail_calls.c", flags=[tail_library]))
    check_tail_calls(recording, sources)
    for name in *TAIL_CALLS, "wipe":
        check_cpu(recording, name, engine.slack)


@pytest.mark.parallel
@pytest.mark.parametrize("compiler, flag", [("clang", "-gdwarf-5"), ("cc", "-fno-plt")])
def test_tail_calls_of_other_builds(hotwait, tail_library, sources, compiler, flag):
    program = build(hotwait, compiler, sources / "tail_calls.c", flag, tail_library)
    check_tail_calls(hotwait.record(program), sources)


def check_folded(recording, sources):
    both, = {"count_errors or sum_prices", "sum_prices or count_errors"} \
        & {row["function"] for row in recording.functions}
    assert ways_to(recording, "sum_prices") == {("sum_prices", "bill", "main")}
    assert ways_to(recording, both) == {(both, "audit", "main")}
    line = line_with(sources / "folded.c", "prices[i]")
    assert hottest_line(recording, "sum_prices") in (line - 1, line)
    assert total(recording.rows("asm", "--function", "sum_prices"), "cpu_self") \
        == pytest.approx(recording.function("sum_prices")["cpu_self"], abs=0.002)
    return both


def test_folded_code_is_the_function_that_was_called(engine, workload, sources):
    recording = engine.hotwait().record(workload("folded.c", flags=[*FOLD, "-fuse-ld=lld"]))
    check_cpu(recording, check_folded(recording, sources), engine.slack, "either")
    check_cpu(recording, "sum_prices", engine.slack)


@pytest.mark.parallel
@pytest.mark.parametrize("compiler, linker", [("cc", "gold"), ("cc", "mold"), ("clang", "lld")])
def test_folded_code_of_other_builds(hotwait, sources, compiler, linker):
    program = build(hotwait, compiler, sources / "folded.c", *FOLD, f"-fuse-ld={linker}")
    check_folded(hotwait.record(program), sources)


@pytest.mark.parallel
def test_folded_code_without_call_sites_has_both_names(hotwait, sources):
    program = build(hotwait, "cc", sources / "folded.c", *FOLD, "-fuse-ld=lld", "-g0")
    assert {stack[1] for stack in hotwait.record(program).stacks("count_errors or sum_prices")} \
        >= {"bill", "audit"}


def test_memcpy_needs_no_debug_file(engine, workload):
    hotwait, program = engine.hotwait(), workload("copying.c", flags=["-fno-builtin"])
    # Under another build id, libc has no debug file.
    libc = Path(re.search(r"/\S+/libc\.so\.6", output_of("ldd", program))[0])
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", output_of("readelf", "-n", libc))[1])
    (hotwait.folder / libc.name).write_bytes(libc.read_bytes().replace(build_id, build_id[::-1]))
    recording = hotwait.record("env", f"LD_LIBRARY_PATH={hotwait.folder}", program)
    for name in "memcpy", "memset", "strlen":
        check_cpu(recording, name, 2 * engine.slack, module=libc.name, file=None)


def check_moved(recording):
    for name in "parse", "render":
        assert ways_to(recording, name) == {(name, "main")}


def test_code_moved_to_huge_pages(engine, workload):
    recording = engine.hotwait().record(workload("huge_text.c"))
    check_moved(recording)
    for name in "parse", "render":
        check_cpu(recording, name, engine.slack)


def attach_and_go(hotwait, *command):
    """Records a program from when it has printed a line, and waits for one."""
    with hotwait.spawn(*command) as program:
        Running.next_line(program.stdout)
        attach = ["record", "--pid", program.pid, "-o", "a.hw"]
        with hotwait.spawn(hotwait.program, *attach) as recorder:
            assert "attached" in Running.next_line(recorder.stderr)
            succeeded(outcome(program))
            return Recording(hotwait, hotwait.folder / "a.hw", succeeded(outcome(recorder)))


@pytest.mark.parallel
def test_code_that_was_moved_before_we_attached(hotwait, workload):
    check_moved(attach_and_go(hotwait, workload("huge_text.c"), "wait"))


@pytest.fixture(scope="module")
def gone_library(workload):
    return workload("gone_library.c", flags=["-shared", "-fPIC"], name="libgone.so")


@pytest.mark.parametrize("how", ["memory", "deleted"])
def test_a_library_with_no_path(engine, workload, gone_library, how):
    recording = engine.hotwait().record(workload("gone_files.c"), how, gone_library)
    assert ways_to(recording, "hidden_step") == {("hidden_step", "exported_step", "main")}
    check_cpu(recording, "hidden_step", engine.slack)


def test_a_library_that_is_only_loaded(engine, workload, gone_library):
    recording = engine.hotwait().record(workload("gone_files.c"), "closed", gone_library)
    assert ways_to(recording, "exported_step") == {("exported_step", "main")}
    assert_close(recording.function("exported_step")["cpu"],
                 cpu_of(recording, "exported_step") + cpu_of(recording, "hidden_step"),
                 slack=engine.slack)


@pytest.mark.parallel
def test_a_copy_names_the_rest_of_a_library_that_is_only_loaded(hotwait, workload, gone_library):
    recording = attach_and_go(hotwait, workload("gone_files.c"), "closed", gone_library)
    warning, = [text for text in recording.run["warnings"] if "copy.so was gone" in text]
    assert "--search-dir" in warning
    (hotwait.folder / "memfd:copy.so").write_bytes(gone_library.read_bytes())
    recording = hotwait.record(workload("gone_files.c"), "closed", gone_library,
                               options=["--search-dir", "."])
    assert ways_to(recording, "hidden_step") == {("hidden_step", "exported_step", "main")}


def test_a_program_in_memory(engine, workload):
    recording = engine.hotwait().record(workload("gone_files.c"), "exec", workload("huge_text.c"))
    check_moved(recording)


def test_a_library_in_another_mount_namespace(engine, workload, gone_library):
    hotwait, unshare = engine.hotwait(), ["unshare", "--map-root-user", "--mount"]
    if execute([*hotwait.as_user, *unshare, "true"]).returncode:
        pytest.skip("user namespaces are refused")
    (hotwait.folder / "inside").mkdir()
    script = 'mount -t tmpfs none inside && cp "$1" inside/lib.so && exec "$0" path inside/lib.so'
    recording = hotwait.record(*unshare, "sh", "-c", script, workload("gone_files.c"), gone_library)
    assert ways_to(recording, "hidden_step") == {("hidden_step", "exported_step", "main")}


@pytest.mark.parametrize("compiler, debug", [("c++", "-g"), ("c++", "-g0"), ("clang++", "-g")])
def test_the_parts_of_a_coroutine_have_its_name(hotwait, sources, compiler, debug):
    program = build(hotwait, compiler, sources / "coroutines.cpp", "-std=gnu++2b", debug)
    recording = hotwait.record(program)
    for name in "net::serve", "flush_log":
        check_cpu(recording, name, 1)
    closure, = [row for row in recording.functions if row["function"].startswith("main::{lambda")]
    assert_close(closure["cpu"], cpu_of(recording, "lambda"))


@pytest.mark.parallel
def test_a_librarys_headers_may_be_anywhere(hotwait, sources):
    program = build(hotwait, "c++", sources / "lock_members.cpp", "-std=gnu++23", "-pthread",
                    "-fdebug-prefix-map=/usr/include=/opt/toolset/include")
    waits = hotwait.record(program).rows("waits")
    assert only(waits, function="Ledger::append")
    assert not [row for row in waits if "__gthread" in row["function"]]
