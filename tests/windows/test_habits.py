"""Paths, text, files and the console, as users of Windows have them."""
import json
import os
import pty
import re
import shutil
import subprocess
import time
from contextlib import suppress

import pytest

from harness import ENVIRONMENT, ROOT, TIMEOUT_S, error_line, output_of, succeeded
from wine import compiler_command, stored_path, windows_path

pytestmark = pytest.mark.parallel
FOLDER = "My Résultats 日本"


@pytest.fixture
def result(hotwait):
    """A released result, in a folder that the user may write to."""
    folder = hotwait.folder / FOLDER
    output_of(*hotwait.on_linux, "mkdir", folder)
    return shutil.copyfile(ROOT / "tests/released/format-1.hw", folder / "Run 1.hw")


def test_every_way_to_type_a_path(hotwait, result):
    expected = hotwait.output("report", "modules", "--format=csv", "-r", f"{FOLDER}/Run 1.hw")
    for words in (["-r", result], [f".\\{FOLDER}\\Run 1.hw"], ["-r", windows_path(result).upper()],
                  [f"--result=\\\\?\\{windows_path(result)}"], ["-r", stored_path(result)]):
        assert hotwait.output("report", "modules", "--format=csv", *words) == expected
    assert "cannot" in error_line(hotwait.run("report", "-r", "Q:\\日本.hw"), 1)


def test_a_path_longer_than_max_path(hotwait, result):
    folder = hotwait.folder.joinpath(*["a long name " * 8 + "!"] * 3)
    output_of(*hotwait.on_linux, "mkdir", "-p", folder)
    hotwait.output("export", shutil.copyfile(result, folder / "a.hw"), "-o", folder / "a.folded")
    assert "main" in (folder / "a.folded").read_text()


def test_an_export_is_named_after_its_result_or_by_its_ending(hotwait, result):
    said = succeeded(hotwait.run("export", result, "--format=folded")).stderr
    assert "Saved Run 1.folded." in said
    hotwait.output("export", result, "-o", f"{FOLDER}\\PAGE.HTML")
    assert (result.parent / "PAGE.HTML").read_text().lower().startswith("<!doctype html>")
    refused = hotwait.run("report", result, "-o", f"{FOLDER}\\RUN 1.HW")
    assert "is a result" in error_line(refused, 1)


@pytest.mark.parametrize("words", [["report"], ["export", "--format=folded"]])
def test_only_its_owner_can_read_what_is_written(hotwait, result, words):
    """Wine turns a file's list of rights into its mode, and gives the owner's to the group too."""
    output_of(*hotwait.on_linux, "sh", "-c", "seq 9999 >old.txt", cwd=result.parent)
    expected = hotwait.output(*words, result, "-o", "-") if "export" in words \
        else hotwait.output(*words, result)
    for path in result.parent / "new.txt", result.parent / "old.txt":
        hotwait.output(*words, result, "-o", path)
        assert path.stat().st_mode & 0o007 == 0 and path.read_bytes() == expected.encode()
    assert hotwait.output(*words, result, "-o", "NUL") == ""


def test_redirected_output_keeps_its_bytes(hotwait, result):
    hotwait.output("export", result, "-o", "a.pftrace")
    with open(hotwait.folder / "redirected", "wb") as file:
        succeeded(hotwait.run("export", result, "--format=perfetto", "-o", "-", stdout=file))
    saved = (hotwait.folder / "a.pftrace").read_bytes()
    assert b"\n" in saved and (hotwait.folder / "redirected").read_bytes() == saved


def test_a_pipe_that_is_closed_early_ends_it_quietly(hotwait, result):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert succeeded(hotwait.run("report", result, stdout=pipe), 141).stderr == ""


def test_the_console_shows_unicode(hotwait, result):
    """On a terminal, Wine gives a program a console, and draws that."""
    ours, theirs = pty.openpty()
    with subprocess.Popen([*hotwait.as_user, hotwait.program, "export", f"{FOLDER}\\Run 1.hw", "-o",
                           f"{FOLDER}\\ü.folded"], stdin=theirs, stdout=theirs, stderr=theirs,
                          cwd=hotwait.folder, env=ENVIRONMENT, start_new_session=True):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # EIO is a terminal's end of file.
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    letters = re.sub(r"\x1b\[[?\d;]*\w|\s", "", shown.decode())
    assert f"{FOLDER}/ü.folded".replace(" ", "") in letters


def test_a_suggested_command_can_be_pasted_into_cmd(hotwait, result):
    command = re.findall("hotwait (report .*)", hotwait.output("report", result))[0]
    assert f'-r "{stored_path(result)}"' in command
    (hotwait.folder / "paste.bat").write_text("@%PASTED%\r\n")
    pasted = hotwait.alone("cmd", "/c", "paste.bat",
                           env={"PASTED": f'"{windows_path(hotwait.program)}" {command}'})
    assert succeeded(pasted).stdout.count("\n") > 3 and pasted.stderr == ""


def test_open_starts_the_browser_that_the_user_names(hotwait, result, workload):
    browser = shutil.copy(workload("note_arguments.c", flags=["-municode"]), result.parent)
    hotwait.output("open", result, env={"BROWSER": f"no-such-browser;{windows_path(browser)}"})
    noted, deadline = hotwait.folder / "arguments.txt", time.monotonic() + TIMEOUT_S
    while not (noted.exists() and noted.read_text()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert noted.read_text() == f"[{stored_path(hotwait.folder / 'Run 1.html')}]\n"


@pytest.mark.parametrize("old, noted", [('"a b" C:\\é \'c', "[a b][C:\\é]['c]"),
                                        ("%WORD% >NUL", "[日本]")])
def test_compare_splits_a_command_as_cmd_does(hotwait, result, workload, old, noted):
    shutil.copy(workload("note_arguments.c", flags=["-municode"]), result.parent)
    program = f'"{FOLDER}\\note_arguments.exe"'
    hotwait.output("compare", "--max-runs=2", f"{program} {old}", f"{program} new",
                   env={"WORD": "日本"})
    assert set((hotwait.folder / "arguments.txt").read_text().splitlines()) == {noted, "[new]"}


@pytest.fixture(scope="module")
def moved(new_hotwait, sources):
    """A recording with no source in it, whose source has since moved and been saved as UTF-16."""
    hotwait = new_hotwait()
    source, program = hotwait.folder / "Sources Ü/One_Loop.c", hotwait.folder / "Élan.exe"
    source.parent.mkdir()
    shutil.copy(sources / "one_loop.c", source)
    output_of(*compiler_command("clang", program), f"-I{sources}", source,
              f"-fdebug-prefix-map={hotwait.folder}=C:/Work", cwd=hotwait.folder)
    recording = hotwait.record(program, options=["--no-source"])
    recording.lines = source.read_text().splitlines()
    source.write_text("\n".join(recording.lines) + "\n", encoding="utf-16", newline="\r\n")
    return recording


def test_a_result_is_its_owners_alone(moved):
    assert moved.path.stat().st_mode & 0o007 == 0


def test_filters_take_any_case_and_either_slash(moved, on_linux):
    copy = shutil.copyfile(moved.path, on_linux.folder / "moved.hw")
    program = windows_path(moved.hotwait.folder / "Élan.exe")
    for words in (["--module", "éLAN.EXE"], ["--module", program.upper()], ["--process", "éla*"],
                  ["--file", "sources ü\\*.C"],
                  ["--function", "c:\\work\\sources ü\\one_loop.c:spin"]):
        for reader in moved.hotwait, on_linux:
            assert "\nspin," in reader.output("report", "functions", "--format=csv", copy, *words)


def test_moved_source_in_utf16_is_found_and_read(moved, on_linux):
    copy = shutil.copyfile(moved.path, on_linux.folder / "moved.hw")
    folder = moved.hotwait.folder
    for reader, words in ((moved.hotwait, ["--source-map", "c:\\work\\SOURCES ü\\=.\\sources ü"]),
                          (moved.hotwait, ["--search-dir", windows_path(folder).upper() + '"']),
                          (on_linux, ["--source-map", f"c:\\WORK={folder}"])):
        report = json.loads(reader.output("report", "lines", "--format=json", copy,
                                          "--file", "one_loop.c", *words))
        assert [text for text in report["run"]["warnings"] if "One_Loop.c" in text] == [], words
        assert [row["source"] for row in report["rows"] if row["line"]] == moved.lines
