"""Names from what MSVC itself wrote, against LLVM's tools and the source."""
import gzip
import random
import re
import shutil
from pathlib import Path

import pytest

from listings import check_lines, warnings
from readers import decode
from symbols import TOOLS, as_lines, run

# Under Wine, Python cannot start with files for its standard streams.
PIPED = ["bash", "-o", "pipefail", "-c", ': | "$@" 2>&1 | cat >&2', "bash"]
# It runs for a set amount of CPU time, so that a busy machine gets as many samples.
BUSY_PYTHON = """
import ast, difflib, json, pickle, re, time
text = open(json.__file__).read()
while time.process_time() < 8:
    table = {str(i): [i, i * 1.5, "x" * (i % 20), {i, -i}] for i in range(2000)}
    re.findall(r"\\d+\\.5", json.dumps(pickle.loads(pickle.dumps(table))))
    sorted(table, key=lambda key: key[::-1])
    compile(ast.parse(text), "text", "exec")
    difflib.SequenceMatcher(None, text[:900], text[900:1800]).ratio()
"""


@pytest.fixture(scope="module")
def python(new_hotwait, msvc):
    hotwait = new_hotwait()
    (hotwait.folder / "busy.py").write_text(BUSY_PYTHON)
    return hotwait.record(msvc / "python.exe", "busy.py", under=PIPED,
                          options=["--search-dir", msvc / "include"])


def sampled_frames(recording, module):
    """By address, each frame's function and line, innermost first; from the export for pprof."""
    path = recording.hotwait.folder / "profile.pb.gz"
    recording.hotwait.output("export", "--format", "pprof", "--no-skid-correction", "-o", path,
                             recording.path)
    profile = gzip.decompress(path.read_bytes())
    strings = [text.decode() for text in decode(profile, 6)]

    def number(message, field):
        return next(decode(message, field), 0)

    names = {number(function, 1): strings[number(function, 2)] for function in decode(profile, 5)}
    mappings = {number(mapping, 1) for mapping in decode(profile, 3)
                if strings[number(mapping, 5)].endswith(module)}
    return {number(location, 3): [(names[number(line, 1)], number(line, 2))
                                  for line in decode(location, 4)]
            for location in decode(profile, 4) if number(location, 2) in mappings}


def test_sampled_addresses_have_llvms_function_and_line(python, msvc):
    frames = sampled_frames(python, "python311.dll")
    addresses = random.Random(1).sample(sorted(frames), 500)
    output = run("llvm-symbolizer", "--no-inlines", "--obj", msvc / "python311.dll",
                 stdin=as_lines(addresses))
    theirs = [(name, int(line)) for name, line in re.findall(r"(.*)\n.*:(\d+):\d+\n\n", output)]
    assert len(theirs) == len(addresses)
    # Where several lines are listed at one address, LLVM takes the first, which has no code.
    others = [(hex(address), frames[address][-1], their) for address, their
              in zip(addresses, theirs) if frames[address][-1] != their]
    print(f"of {len(frames)} addresses, 500 were compared, and these differ: {others}")
    assert len(others) <= 5


def test_inlined_code_has_its_own_lines(python):
    """LLVM misses most of MSVC's inlined calls, so the source must tell."""
    rows = check_lines(python, "Py_DECREF")
    assert "Py_DECREF(" in rows[0]["source"]
    assert {row["source"].strip() for row in rows if row["status"] != "no-code"} == {
        "if (--op->ob_refcnt == 0) {", "_Py_Dealloc(op);"}
    assert [[callee["function"] for callee in row["callees"]] for row in rows
            if row["callees"]] == [["_Py_Dealloc"]]


def test_a_source_is_checked_by_its_sha256(python, new_hotwait, msvc):
    def is_refused(recording):
        return any("object.h has changed" in text
                   for text in warnings(recording, "--function", "Py_DECREF"))

    hotwait = new_hotwait()
    header = Path(shutil.copy2(msvc / "include/object.h", hotwait.folder))
    header.write_bytes(header.read_bytes().replace(b"Non-limited", b"non-limited"))
    edited = hotwait.record(msvc / "python.exe", "-c", "for i in range(3000000): [str(i)]",
                            options=["--search-dir", hotwait.folder], under=PIPED)
    assert is_refused(edited) and not is_refused(python)


def test_a_static_lock_has_its_members_name(msvc):
    exports = run("llvm-readobj", "--coff-exports", "--file-headers", msvc / "python311.dll")
    runtime = (int(re.search(r"ImageBase: (\w+)", exports)[1], 16) +
               int(re.search(r"Name: _PyRuntime\n +RVA: (\w+)", exports)[1], 16))
    output = run(TOOLS / "symbols_variables", msvc / "python311.dll",
                 stdin="".join(f"{runtime + offset:x} 0\n" for offset in range(0, 1024, 8)))
    names = [line.split("\t")[0] for line in output.splitlines()]
    assert names.count("_PyRuntime.ceval.gil.mutex") == 5  # A CRITICAL_SECTION has 40 bytes.
    assert "_PyRuntime.ceval.gil.cond.sem" in names


def bare(name):
    """Without what hotwait leaves out of a name, or spells in its own way."""
    name = re.sub(r"\b(class|struct|union|enum) |__cdecl|^const (?=.*table')| ", "", name)
    name = re.sub(r"function<\w+", "function<", name)  # llvm-undname drops every return type.
    return name.replace("(void)", "()").replace("dtor'", "destructor'").replace(
        "`defaultctor", "`defaultconstructor")


@pytest.mark.parametrize("library, fewest", [("msvcp140.dll", 1000), ("Library/bin/tbb12.dll", 80)])
def test_exports_are_demangled_as_llvm_does(msvc, library, fewest):
    symbols = re.findall(r"Name: (\?\S+)\n", run("llvm-readobj", "--coff-exports", msvc / library))
    assert len(symbols) > fewest
    lines = "".join(f"{symbol}\n" for symbol in symbols)
    ours = run(TOOLS / "symbols_demangle", stdin=lines).splitlines()
    theirs = run("llvm-undname", "--no-access-specifier", "--no-calling-convention",
                 "--no-member-type", "--no-return-type", "--no-variable-type",
                 stdin=lines).splitlines()[1::3]
    assert [bare(line.split("\t")[1]) for line in ours] == [bare(line) for line in theirs]
