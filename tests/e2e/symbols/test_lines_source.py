"""Source text as users have it: how it is read, where it is found, and when it is stale."""
import os
import re
import shutil

import pytest

from harness import output_of
from listings import case, check_lines, hottest, warnings

pytestmark = pytest.mark.parallel

SPIN = ("--function", "spin")
MISSING = "is not in the result and was not found"
REMARK = "/* A remark. */"


@pytest.fixture
def text(sources):
    return (sources / "lines_brief.c").read_text()


@pytest.fixture
def build(hotwait, sources, text):
    """Writes a source file under `project`, compiles it there, and gives the program and it."""
    def build(contents=None, name="brief.c", command=("gcc",)):
        source = hotwait.folder / "project" / name
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_bytes(contents or text.encode())
        output_of(*command, "-w", "-O2", "-g", "-I", sources, name, "-o", "../program",
                  cwd=hotwait.folder / "project")
        return hotwait.folder / "program", source
    return build


def check_has_text(recording, *options):
    report = recording.json("lines", *SPIN, *options)
    assert hottest(report["rows"]) is case(report["rows"], "hot")
    assert [warning for warning in report["run"]["warnings"] if "text" in warning] == []
    return report["rows"]


def check_has_no_text(recording):
    rows = check_lines(recording, "spin")
    assert {row["source"] for row in rows} == {None} and hottest(rows)["line"] == 7
    for options in SPIN, ():
        assert re.search(f"brief.c {MISSING}.*--source-map.*--search-dir",
                         warnings(recording, *options))


def shown_at_80(recording, view="lines", *options):
    shown = recording.hotwait.on_terminal("report", view, *options, columns=80,
                                          env={"NO_COLOR": "1"})
    assert [line for line in shown.split("\n") if len(line) > 80 and "hotwait " not in line] == []
    return shown


@pytest.mark.parametrize("encoding, line_end", [("utf-8", "\r\n"), ("utf-8-sig", "\n"),
                                                ("latin-1", "\n"), ("utf-8", "\r")])
def test_encodings_and_line_ends(hotwait, build, text, encoding, line_end):
    text = text.replace(REMARK, "/* Déjà vu, 5 µs. */")
    recording = hotwait.record(build(text.rstrip().replace("\n", line_end).encode(encoding))[0])
    check_has_text(recording)
    assert [row["source"] for row in recording.rows("lines", "--file", "brief.c")
            if row["line"]] == text.splitlines()
    assert "Déjà vu, 5 µs." in shown_at_80(recording, "lines", *SPIN)


@pytest.mark.parametrize("encoding, line_end", [("utf-8", "\r\n"), ("utf-16-le", "\r\n"),
                                                ("utf-16-be", "\n")])
def test_a_copy_as_windows_saves_it_is_the_same_source(hotwait, build, text, encoding, line_end):
    text = text.replace(REMARK, "/* Déjà vu, 日本 😀 */")
    program, source = build(text.encode(), command=["clang"])  # It stores the text's checksum.
    mark = "" if encoding == "utf-8" else "\ufeff"
    source.write_bytes((mark + text).replace("\n", line_end).encode(encoding))
    recording = hotwait.record(program)
    assert "brief.c" not in warnings(recording, *SPIN)
    assert [row["source"] for row in recording.rows("lines", "--file", "brief.c")
            if row["line"]] == text.splitlines()


def test_tabs_and_very_long_lines(hotwait, build, text):
    line = "\t \tBURN(0.06\t" + " + 0" * 5000 + "); /* case: hot */"
    recording = hotwait.record(build(re.sub(r".*case: hot.*", line, text).encode())[0])
    assert case(check_has_text(recording), "hot")["source"] == line
    for options in SPIN, ():
        shown = shown_at_80(recording, "lines", *options)
        assert "BURN(0.06 + 0 + 0" in shown and "\t" not in shown


def test_control_characters_never_reach_the_terminal(hotwait, build, text):
    controls = "\x1b[2J\x07\x08\x7f\x9b\u202e"
    text = text.replace("BURN(0.06);", f"/*{controls}*/ BURN(0.06);")
    program, source = build(text.encode(), name="a\x1b[1m.c")
    os.utime(source, (2**32, 2**32))  # So that a warning names it too.
    recording = hotwait.record(program)
    assert controls in hottest(recording.rows("lines", *SPIN))["source"]
    for arguments in ("lines", *SPIN), ("lines",), ("lines", "--file", "a*.c"), ("asm", *SPIN):
        for form in "text", "csv", "json":
            shown = hotwait.on_terminal("report", *arguments, "--format", form,
                                        env={"NO_COLOR": "1"})
            assert re.findall("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", shown) == []
            assert re.search(r"a\\(x|u00)1b\[1m\.c", shown)


def test_spaces_and_accents_in_a_path(hotwait, build):
    program, source = build(name="mes données/été chaud.c")
    recording = hotwait.record(program)
    assert case(check_has_text(recording), "hot")["file"] == str(source)
    assert case(recording.rows("lines", "--file", source.name), "hot")["status"] == "hit"
    assert "(été chaud.c:4)" in shown_at_80(recording, "lines", *SPIN)


@pytest.mark.parametrize("folder, option", [
    ("/build/x", ["--source-map", "/build/x={}"]), ("/build/x", ["--source-map", "/build/x/={}/"]),
    ("/build/x", ["--search-dir", "{}"]), (".", ["--source-map", ".={}"]),
    ("./out", ["--source-map", "./out={}"]), (".", ["--search-dir", "{}"])])
def test_remapped_and_relative_folders(hotwait, build, folder, option):
    project = hotwait.folder / "project"
    program, _ = build(name="src/brief.c",
                       command=["gcc", f"-fdebug-prefix-map={project}={folder}"])
    option = [word.format(project) for word in option]
    plain, told = hotwait.record(program), hotwait.record(program, options=option)
    check_has_no_text(plain)
    check_has_text(plain, *option)
    shutil.rmtree(project)
    check_has_text(told)


def test_a_relative_path_is_tried_above_the_binary(hotwait, build):
    project = hotwait.folder / "project"
    program, _ = build(name="src/brief.c", command=["gcc", f"-fdebug-prefix-map={project}=."])
    (project / "bin").mkdir()
    check_has_text(hotwait.record(program.rename(project / "bin/program")))


def test_no_source_stores_none(hotwait, build):
    program, source = build()
    recording = hotwait.record(program, options=["--no-source"])
    check_has_text(recording)
    source.unlink()
    check_has_no_text(recording)
    assert hottest(recording.rows("asm", *SPIN))["line"] == 7


def test_newer_source_is_flagged(hotwait, build):
    program, source = build()
    before = hotwait.record(program)
    os.utime(source, (program.stat().st_mtime + 5,) * 2)
    check_has_text(before)
    after = hotwait.record(program)
    for options in SPIN, (), ("--file", "brief.c"):
        assert f"{source} is newer than the binary" in warnings(after, *options)
    assert "is newer than the binary" in " ".join(after.text("lines", *SPIN).split())
    assert "may not be what was compiled" in case(after.rows("lines", *SPIN), "hot")["why"]


def test_a_checksum_decides_where_there_is_one(hotwait, build, text):
    program, source = build(command=["clang", "-gdwarf-5"])
    os.utime(source, (program.stat().st_mtime + 5,) * 2)
    check_has_text(hotwait.record(program))
    source.write_text("\n" + text)
    os.utime(source, (1, 1))
    changed = hotwait.record(program)
    assert f"{source} has changed since it was compiled" in warnings(changed, *SPIN)
    (hotwait.folder / "old").mkdir()
    (hotwait.folder / "old/brief.c").write_text(text)
    check_has_text(changed, "--search-dir", "old")


def test_source_that_has_become_shorter(hotwait, build):
    program, source = build()
    source.write_text("int x;\n")
    recording = hotwait.record(program)
    row = hottest(check_lines(recording, "spin"))
    assert (row["line"], row["source"]) == (7, None)
    assert "newer than the binary" in warnings(recording, *SPIN)
