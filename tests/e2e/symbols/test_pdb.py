"""Programs for Windows are named from their PDBs, which clang and lld write here."""
import hashlib
import linecache
import re
import shutil
import struct

import pytest

from symbols import MAIN, OTHER, TOOLS, WORKLOADS, Resolved, as_lines, marked, run

pytestmark = pytest.mark.parallel

CXX = WORKLOADS / "pdb_program.cpp"
PDB, DWARF = ("-g", "-gcodeview"), ("-gdwarf",)


def compile_one(folder, source, *flags):
    """The two headers that the programs include are empty, and nothing is ever run."""
    for header in "stdio.h", "string.h":
        (folder / header).touch()
    run("clang", "--target=x86_64-pc-windows-msvc", "-O2", "-w", "-I.", *flags, "-c", source,
        "-o", f"{source.stem}.obj", cwd=folder)
    return f"{source.stem}.obj"


def link(folder, *words):
    run("lld-link", "/nodefaultlib", "/force:unresolved", "/dll", "/noentry", "/debug", "/map",
        "/out:a.dll", *words, cwd=folder)
    return folder / "a.dll"


def build(folder, *sources, flags=PDB, linker=()):
    return link(folder, *linker, *(compile_one(folder, source, *flags) for source in sources))


def written(path, text):
    path.write_text(text)
    return path


def instructions(binary):
    return [int(address, 16) for address in
            re.findall(r"(?m)^(\w+):\s+(?!nop|int3)\w+",
                       run("llvm-objdump", "-d", "--no-show-raw-insn", "--no-leading-headers",
                           binary).partition(".text")[2])]


def address_of(binary, symbol):
    found = re.search(rf" {re.escape(symbol)} +(\w{{16}}) ", binary.with_suffix(".map").read_text())
    return int(found[1], 16)


def resolve_all(binary, *search_dirs, env=None):
    return Resolved(binary, instructions(binary), *search_dirs, env=env)


def lock_names(binary, addresses):
    output = run(TOOLS / "symbols_variables", binary,
                 stdin="".join(f"{address:x} 0\n" for address in addresses))
    return [line.split("\t")[0] for line in output.splitlines()]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain"), MAIN, OTHER)


@pytest.fixture(scope="module")
def cxx(tmp_path_factory):
    return build(tmp_path_factory.mktemp("cxx"), CXX)


@pytest.fixture
def moved(tmp_path):
    """A program whose PDB is no longer where the linker wrote it, and that PDB."""
    program = build(tmp_path, MAIN, OTHER, linker=[r"/pdbaltpath:C:\Build\a.pdb"])
    return program, (tmp_path / "a.pdb").rename(tmp_path / "moved")


def assert_is_read(resolved):
    assert resolved.warnings == []
    assert resolved.has_chain(("leaf", "in-leaf"), ("middle", "calls-leaf"),
                              ("outer", "calls-middle"))


def test_functions_lines_and_inlined_calls(plain):
    resolved = resolve_all(plain)
    assert_is_read(resolved)
    assert resolved.has_chain(("leaf", "in-leaf"), ("middle", "calls-leaf"),
                              ("other", "other-calls-middle"))
    assert resolved.has_chain(("twin", "in-twin"))
    assert resolved.has_chain(("twin", "in-other-twin"))
    assert [len(resolved.ids(name)) for name in ("leaf", "middle", "twin")] == [1, 1, 2]
    assert {(frame.home, frame.home_line) for frame in resolved.frames
            if frame.name == "leaf"} == {marked("leaf")}


@pytest.mark.parametrize("sources", [(MAIN, OTHER), (CXX,)])
def test_every_instruction_has_the_lines_that_dwarf_gives_it(tmp_path, sources):
    program = build(tmp_path, *sources, flags=PDB + DWARF)
    from_pdb = resolve_all(program).chains
    (tmp_path / "a.pdb").unlink()
    # clang gives CodeView no line 0, and no opening brace where a function has no prologue.
    from_dwarf = {address: chain for address, chain in resolve_all(program).chains.items()
                  if all(frame.line for frame in chain)
                  and linecache.getline(chain[0].file, chain[0].line) != "{\n"}
    assert sum(len(chain) > 1 for chain in from_dwarf.values()) > 5
    for address, chain in from_dwarf.items():
        assert [(frame.file, frame.line) for frame in from_pdb[address]] == [
            (frame.file, frame.line) for frame in chain], hex(address)


def test_a_pdb_and_dwarf_each_name_their_part(tmp_path):
    assert_is_read(resolved := resolve_all(link(tmp_path, compile_one(tmp_path, MAIN, *PDB),
                                                compile_one(tmp_path, OTHER, *DWARF))))
    assert resolved.has_chain(("leaf", "in-leaf"), ("middle", "calls-leaf"),
                              ("other", "other-calls-middle"))


def test_cxx_names(cxx):
    resolved = resolve_all(cxx)
    kept, inlined = (number for number, line in enumerate(CXX.read_text().splitlines(), 1)
                     if "[&]" in line)
    assert {(frame.name, frame.full_name) for frame in resolved.frames} >= {
        ("ns::Grid<int>::at", "ns::Grid<int>::at(int) const"),
        ("ns::Grid<int>::step", "ns::Grid<int>::step(double, char const*) const"),
        ("ns::scale", "ns::scale(int)"),
        ("ns::scale", "ns::scale(ns::Grid<int> const&, int (*)(int), ...)"),
        ("shy", "(anonymous namespace)::shy(unsigned __int64)")}
    assert {f"start::{{lambda:{kept}}}", f"start::{{lambda:{inlined}}}"} <= resolved.names
    assert len(resolved.ids("ns::scale")) == 2  # One of them has a body, and is inlined too.


def test_public_symbols_name_code_without_debug_information(tmp_path):
    resolved = resolve_all(build(tmp_path, CXX, flags=()))
    assert ("symbol", "ns::Grid<int>::step", "ns::Grid<int>::step(double, char const*) const") in {
        (frame.named_by, frame.name, frame.full_name) for frame in resolved.frames}


def test_a_static_function_does_not_get_the_name_of_the_public_before_it(tmp_path):
    source = written(tmp_path / "a.c", """volatile int sink;
        static __attribute__((noinline)) void shy(void) { sink = 2; }
        void first(void) { shy(); }""")
    program = build(tmp_path, source, flags=())
    first, shy = (address_of(program, name) for name in ("first", "shy"))
    assert first < shy
    assert [Resolved(program, [address]).names for address in (first, shy)] == [{"first"},
                                                                                {"[a.dll]"}]


@pytest.mark.parametrize("linkage", ["", "static"])
def test_folded_functions_share_a_name(tmp_path, linkage):
    source = written(tmp_path / "a.c", f"""volatile int sink;
        {linkage} __attribute__((noinline)) int _count(int x) {{ return x * sink; }}
        {linkage} __attribute__((noinline)) int sum(int x) {{ return x * sink; }}
        __declspec(dllexport) int both(int x) {{ return _count(x) + sum(sink); }}""")
    program = build(tmp_path, source, flags=(*PDB, "-ffunction-sections"), linker=["/opt:icf"])
    frames = {(frame.name, frame.line) for frame in resolve_all(program).frames}
    assert frames in ({("both", 4), ("sum or _count", 3)}, {("both", 4), ("_count or sum", 2)})


def test_code_has_its_bounds_and_its_source_a_checksum(plain):
    chase = address_of(plain, "chase")
    rows = [line.split("\t") for line in
            run(TOOLS / "symbols_code", plain, stdin=as_lines([chase + 4])).splitlines()]
    assert ["entry", f"{chase:x}", f"{chase:x}"] in rows
    assert ["checksum", hashlib.md5(MAIN.read_bytes()).hexdigest()] in rows
    code = [row for row in rows if row[0] == "instruction"]
    assert code[-1][3] == "return"
    assert marked("miss") in {(row[5], int(row[6])) for row in code if row[3] == "memory load"}


def test_paths_have_forward_slashes(tmp_path):
    objects = []
    for name, folder in ("a", r"c:\My Code\sub\.."), ("b", r"C:\my code"):
        source = written(tmp_path / f"{name}.c", f'#line 7 "A.c"\nint {name}() {{ return 1; }}')
        objects.append(compile_one(tmp_path, source, *PDB, f"-fdebug-compilation-dir={folder}"))
    resolved = resolve_all(link(tmp_path, *objects))
    assert {(frame.name, frame.file, frame.line) for frame in resolved.frames} == {
        ("a", "C:/My Code/A.c", 7), ("b", "C:/My Code/A.c", 7)}


def test_static_locks_are_named(cxx):
    table = re.findall(rb"(?s)(.{8})=([a-zC][][\w.:+]{4,})\0", cxx.read_bytes())
    assert len(table) == CXX.read_text().count('"=')
    assert lock_names(cxx, [struct.unpack("<Q", address)[0] for address, _ in table]) == [
        name.decode() for _, name in table]


def test_structs_of_one_name_are_not_mistaken_for_each_other(tmp_path):
    sources = [written(tmp_path / f"{name}.c",
                       f"struct part {{ void *{members}; }}; struct {{ struct part p; }} {name};")
               for name, members in (("a", "x"), ("b", "y, *z"))]
    program = build(tmp_path, *sources)
    a, b = (address_of(program, name) for name in "ab")
    # Only one `struct part` fits in `a`, but either fits in `b`.
    assert lock_names(program, [a, b + 8, 1]) == ["a.p.x", "b.p+0x8", ""]


@pytest.mark.parametrize("place", ["beside", "search dir", "store", "symbol path"])
def test_a_pdb_is_found(tmp_path, moved, place):
    program, pdb = moved
    unread = resolve_all(program)
    assert "outer" not in unread.names and unread.warnings == []
    store = tmp_path / "store"
    folder = {"beside": tmp_path, "search dir": store}.get(
        place, store / "a.pdb" / unread.build_id.upper())
    folder.mkdir(parents=True, exist_ok=True)
    pdb.rename(folder / "a.pdb")
    assert_is_read(resolve_all(program, *([store] if place in ("search dir", "store") else []),
                               env={"_NT_SYMBOL_PATH": f"srv*{store}" * (place == "symbol path")}))


def test_a_pdb_is_found_at_its_recorded_path(tmp_path, plain):
    assert_is_read(resolve_all(shutil.copy(plain, tmp_path)))


@pytest.mark.parametrize("reason", ["it is from another build", "it is cut short",
                                    "it is not a PDB of native code"])
def test_a_wrong_pdb_gets_one_warning(tmp_path, moved, cxx, reason):
    program, pdb = moved
    (tmp_path / "a.pdb").write_bytes(cxx.with_suffix(".pdb").read_bytes() if "another" in reason
                                     else pdb.read_bytes()[:-1] if "cut" in reason else b"BSJB")
    (store := tmp_path / "store").mkdir()
    shutil.copy(tmp_path / "a.pdb", store)
    resolved = resolve_all(program, store)
    assert resolved.warnings == [
        f"The debug file {tmp_path}/a.pdb was not used for {program}: {reason}."]
    assert {frame.named_by for frame in resolved.frames} <= {"unwind", "nothing"}
    pdb.rename(store / "a.pdb")
    assert_is_read(resolve_all(program, store))


def test_a_damaged_module_is_named_by_public_symbols(tmp_path, moved):
    program, pdb = moved
    data = bytearray(pdb.read_bytes())
    # The length of the record of a procedure, whose kind is 0x1110.
    start = re.search(rb"(?s)..\x10\x11.{35}outer\0", data).start()
    data[start:start + 2] = b"\xff\xff"
    (tmp_path / "a.pdb").write_bytes(data)
    resolved = resolve_all(program)
    assert len(resolved.warnings) == 1 and "a.pdb is damaged" in resolved.warnings[0]
    assert {(frame.name, frame.named_by) for frame in resolved.frames} >= {("outer", "symbol"),
                                                                           ("other", "debug")}
