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
from wine import PIPED

# It runs for a set amount of CPU time, so that a busy machine gets as many samples.
BUSY_PYTHON = """
import ast, difflib, json, pickle, re, time
text = open(json.__file__).read()
while time.process_time() < 8:
    table = {str(i): [i, i * 1.5, "x" * (i % 20), (i, -i)] for i in range(2000)}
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
    """By address, each frame's function and line, innermost first; from the export for pprof.

    Only where samples landed, since a return address has the line of the call before it."""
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
    leaves = {number(sample, 1) for sample in decode(profile, 2)}
    return {number(location, 3): [(names[number(line, 1)], number(line, 2))
                                  for line in decode(location, 4)]
            for location in decode(profile, 4)
            if number(location, 2) in mappings and number(location, 1) in leaves}


def test_sampled_addresses_have_llvms_function_and_line(python, msvc):
    frames = sampled_frames(python, "python311.dll")
    addresses = random.Random(1).sample(sorted(frames), 500)

    def differing(addresses, step):
        output = run("llvm-symbolizer", "--no-inlines", "--obj", msvc / "python311.dll",
                     stdin=as_lines([address + step for address in addresses]))
        theirs = re.findall(r"(.*)\n.*:(\d+):\d+\n\n", output)
        assert len(theirs) == len(addresses)
        return [address for address, (name, line) in zip(addresses, theirs)
                if frames[address][-1] not in [(name, int(line)), (f"{name}@plt", int(line))]]

    # Where several lines are listed at one address, LLVM takes the first, which has no code. One
    # byte further on, it gives the line of the instruction.
    at_address = differing(addresses, 0)
    inside = differing(at_address, 1)
    print(f"of 500 addresses, {len(at_address)} differ; {len(inside)} do so one byte on too")
    assert len(inside) <= 5, [hex(address) for address in inside]


def test_inlined_code_has_its_own_lines(python):
    """LLVM misses most of MSVC's inlined calls, so the source must tell."""
    rows = check_lines(python, "Py_DECREF")
    assert "Py_DECREF(" in rows[0]["source"]
    assert {row["source"].strip() for row in rows if row["status"] != "no-code"} - {"}"} == {
        "if (--op->ob_refcnt == 0) {", "_Py_Dealloc(op);"}
    assert [[callee["function"] for callee in row["callees"]] for row in rows
            if row["callees"]] == [["_Py_Dealloc"]]


def test_a_source_is_checked_by_its_sha256(python, new_hotwait, msvc):
    def is_refused(recording):
        return "object.h has changed" in warnings(recording, "--function", "Py_DECREF")

    hotwait = new_hotwait()
    header = Path(shutil.copy2(msvc / "include/object.h", hotwait.folder))
    header.write_bytes(header.read_bytes().replace(b"Non-limited", b"non-limited"))
    edited = hotwait.record(msvc / "python.exe", "-c", "for i in range(10000000): [str(i)]",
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
    name = re.sub(r"^`\w+: \w+ (.*)'::`\d+'", r"\1", name)  # The function around a static.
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
    assert len(ours) == len(theirs)
    pairs = [(bare(our.split("\t")[1]), bare(their)) for our, their in zip(ours, theirs)]
    assert [pair for pair in pairs if pair[0] != pair[1]] == []
