"""However the program or the recorder ends, the result opens; and it is its owner's alone."""
import ctypes
import os
import shutil
import signal
import stat
import struct
import time

import pytest

from harness import IS_ROOT, TIMEOUT_S, Recording, execute, outcome, succeeded
from markup import check_warned, names_in


@pytest.fixture
def hotwait(engine):
    return engine.hotwait()


def check_whole(recording, status):
    assert recording.run["exit_status"] == status and recording.run["truncated"] is False
    assert recording.function("last_words")["cpu"] == pytest.approx(0.1, abs=0.02)


@pytest.mark.parametrize("ending, status, said", [
    ("abort", 134, "signal 6"), ("_exit", 9, "Exit status 9"), ("SIGKILL", 137, "signal 9")])
def test_the_program_ends_abruptly(hotwait, workload, ending, status, said):
    recording = hotwait.record(workload("endings.c"), ending, status=status)
    check_whole(recording, status)
    assert said in " ".join(recording.stderr.split())


def test_ctrl_c(hotwait, workload):
    with hotwait.spawn(hotwait.program, "-o", "run.hw", workload("endings.c"), "wait") as process:
        assert process.stdout.readline() == "worked\n"
        os.killpg(process.pid, signal.SIGINT)
        done = succeeded(outcome(process), 130)
    check_whole(Recording(hotwait, hotwait.folder / "run.hw", done), 130)


@pytest.fixture
def echo_commands(workload, header):
    return workload("echo_commands.c", flags=header)


def test_the_recorder_is_killed(hotwait, echo_commands):
    with hotwait.start(echo_commands) as running:
        running.tell("first")
        deadline = time.monotonic() + TIMEOUT_S
        while '"first"' not in hotwait.run("report", "functions", "--format", "json").stdout:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert "is still being recorded" in hotwait.run("report", "functions").stdout
        running.process.kill()
        running.tell("begin", "second", "probe", "end")
        recording = running.finish(-signal.SIGKILL)
    assert recording.stderr == "" and recording.run["truncated"] is True
    assert "first" in names_in(recording.functions)
    check_warned(recording, "ends early")


@pytest.mark.parallel
def test_the_disk_fills(hotwait, echo_commands):
    """On a file system of one page, in a namespace of the test's own."""
    if execute(["unshare", "--map-root-user", "--mount", "true"]).returncode:
        pytest.skip("user namespaces are refused")
    script = ('mkdir disk && mount -t tmpfs -o size=4k none disk || exit; '
              '"$0" record -o disk/run.hw sh -c \'sleep 0.6; printf "%s\\n" first probe | "$0"; '
              'for i in $(seq 200); do sh -c :; done; echo ran on\' "$1"; '
              'status=$?; cp disk/run.hw .; exit $status')
    done = execute([*hotwait.as_user, "unshare", "--map-root-user", "--mount", "sh", "-c", script,
                    hotwait.program, echo_commands], cwd=hotwait.folder)
    succeeded(done, 125)
    assert done.stdout.endswith("ran on\n")
    assert done.stderr.count("\n") == 1 and "No space left" in done.stderr
    run = Recording(hotwait, hotwait.folder / "run.hw", done).run
    assert run["truncated"] is True


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("fate", ["rm program", "cp other new && mv new program"])
def test_a_binary_that_goes_during_the_run_keeps_its_names(hotwait, workload, build_id, fate):
    flags = [f"-Wl,--build-id={build_id}"]
    shutil.copy(workload("endings.c", flags=flags, name=f"endings-{build_id}"),
                hotwait.folder / "program")
    shutil.copy(workload("endings.c", flags=[*flags, "-Dlast_words=impostor"],
                         name=f"impostor-{build_id}"), hotwait.folder / "other")
    recording = hotwait.record("sh", "-c", f"./program _exit | (read worked; {fate})")
    assert "last_words" in names_in(recording.functions)

    # A result with no end has no names, and must not take those of another build.
    shutil.copy(hotwait.folder / "other", hotwait.folder / "program")
    os.utime(hotwait.folder / "program", (1, 1))
    contents = recording.path.read_bytes()
    recording.path.write_bytes(contents[:chunks_of(contents)[-2][0]])
    cut = Recording(hotwait, recording.path, recording)
    assert not names_in(cut.functions) & {"impostor", "last_words"}
    check_warned(cut, "/program")


def chunks_of(contents):
    """Where each chunk starts, and what it holds."""
    zstd, chunks, at = ctypes.CDLL("libzstd.so.1"), [], 12
    while at < len(contents):
        packed_size, size = struct.unpack_from("<II", contents, at + 8)
        unpacked = ctypes.create_string_buffer(size)
        assert zstd.ZSTD_decompress(unpacked, ctypes.c_size_t(size), contents[at + 16:],
                                    ctypes.c_size_t(packed_size)) == size
        chunks.append((at, unpacked.raw))
        at += 16 + packed_size
    return chunks


@pytest.mark.parallel
def test_neither_the_stack_nor_the_environment_is_stored(hotwait, workload):
    recording = hotwait.record(workload("endings.c"), "abort", status=134,
                               env={"PASSWORD": "hunter2hunter2"})
    stored = b"".join(held for _, held in chunks_of(recording.path.read_bytes()))
    assert b"last_words" in stored
    assert b"hunter2" not in stored and b"abcdefgh" not in stored


@pytest.mark.parallel
def test_nothing_is_opened_to_others(hotwait, echo_commands):
    with hotwait.start(echo_commands) as running:
        folder = f"/proc/{running.process.pid}/fd"
        written = {}
        for fd in os.listdir(folder):
            try:
                if os.lstat(f"{folder}/{fd}").st_mode & stat.S_IWUSR and \
                        stat.S_ISREG((status := os.stat(f"{folder}/{fd}")).st_mode):
                    written[os.readlink(f"{folder}/{fd}")] = stat.S_IMODE(status.st_mode)
            except FileNotFoundError:  # One of the files that it reads in passing.
                pass
        # There is a copy of the vDSO among them only if a sample happened to fall in it.
        files = {path: mode for path, mode in written.items() if path.startswith("/")}
        assert files.keys() - {"/memfd:vdso (deleted)"} == {str(running.path),
                                                            "/memfd:hotwait (deleted)"}
        assert set(files.values()) == {0o600}
        if IS_ROOT:  # Even with the result, and so the key to its control channel.
            hotwait.folder.chmod(0o755)
            running.path.chmod(0o644)
            done = execute(["setpriv", "--reuid=1", "--regid=1", "--clear-groups", hotwait.program,
                            "control", "stop", running.path])
            assert done.returncode == 1
        assert running.control("status").startswith("recording")
