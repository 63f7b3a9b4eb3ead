"""Names, inlined functions and lines, in programs built in every way that users build."""
import json
import lzma
import os
import random
import re
from pathlib import Path

import pytest

from symbols import (LIBC, MAIN, OTHER, Resolved, WORKLOADS, addresses_of, as_lines,
                     assert_fully_named, assert_named_by_symbols, build, debug_path, disassemble,
                     marked, resolve_all, run, sections_of)

pytestmark = pytest.mark.parallel


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain"), "gcc -O2 -g -Wl,--build-id")


@pytest.mark.parametrize("command", [
    "gcc -O0 -g", "gcc -O1 -g", "gcc -O2 -g", "gcc -O3 -g3", "gcc -O2 -gdwarf-4",
    "gcc -O2 -gdwarf-2", "gcc -O2 -g -gdwarf64", "gcc -O2 -g -flto", "gcc -O2 -gdwarf-4 -flto",
    "gcc -O2 -g -fno-pie -no-pie", "gcc -O2 -g -fuse-ld=gold", "gcc -O2 -g -fuse-ld=lld",
    "gcc -O2 -g -fuse-ld=mold", "gcc -O2 -g -gz=zlib", "gcc -O2 -g -gz=zlib-gnu",
    "gcc -O2 -g -gsplit-dwarf", "gcc -O2 -gdwarf-4 -gsplit-dwarf",
    "clang -O0 -g", "clang -O2 -g", "clang -O3 -gdwarf-4", "clang -O2 -g -flto -fuse-ld=lld",
    "clang -O2 -g -flto=thin -fuse-ld=lld", "clang -O2 -g -fno-pie -no-pie -fuse-ld=mold",
    "clang -O2 -g -gsplit-dwarf", "clang -O2 -gdwarf-4 -gsplit-dwarf",
    "clang -O2 -g -gsplit-dwarf=single -ffunction-sections",
])
def test_names_inlines_and_lines(tmp_path, command):
    assert_fully_named(resolve_all(build(tmp_path, command)))


def test_units_of_different_compilers_and_versions(tmp_path):
    run("gcc", "-O2", "-gdwarf-4", "-c", MAIN, "-o", "main.o", cwd=tmp_path)
    run("clang", "-O2", "-gdwarf-5", "main.o", OTHER, "-o", "program", cwd=tmp_path)
    assert_fully_named(resolve_all(tmp_path / "program"))


def test_zstd_sections(tmp_path, plain):
    if "zstd" not in run("objcopy", "--help"):
        pytest.skip("objcopy cannot write zstd")
    run("objcopy", "--compress-debug-sections=zstd", plain, tmp_path / "program")
    assert "ZSTD" in run("readelf", "-tW", tmp_path / "program")
    assert_fully_named(resolve_all(tmp_path / "program"))


def test_paths_are_whole_and_normalized(tmp_path):
    (tmp_path / "a b").mkdir()
    sources = [os.path.relpath(source, tmp_path / "a b") for source in (MAIN, OTHER)]
    run("gcc", "-O2", "-g", *sources, "-o", "program", cwd=tmp_path / "a b")
    assert_fully_named(resolve_all(tmp_path / "a b/program"))


@pytest.mark.parametrize("compiler", ["gcc -gdwarf-5", "clang -gdwarf-4"])
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_discarded_code_names_nothing(tmp_path, compiler, linker):
    resolved = resolve_all(build(
        tmp_path, f"{compiler} -O2 -ffunction-sections -Wl,--gc-sections -fuse-ld={linker}"))
    assert_fully_named(resolved)
    assert "unused" not in resolved.names
    assert marked("unused") not in {(frame.file, frame.line) for frame in resolved.frames}


@pytest.mark.parametrize("flags", ["", "-flto -flto-partition=max", "-fuse-ld=gold",
                                   "-fuse-ld=lld -fvisibility=hidden", "-fuse-ld=mold"])
def test_symbol_table_alone(tmp_path, flags):
    program = build(tmp_path, f"gcc -O2 {flags}")
    assert re.search(r"outer\S*\.cold", run("nm", program))
    resolved = resolve_all(program)
    assert_named_by_symbols(resolved)
    assert not [frame for frame in resolved.frames
                if frame.named_by == "symbol" and "." in frame.name]
    assert (len(resolved.ids("outer")), len(resolved.ids("twin"))) == (1, 2)


@pytest.mark.parametrize("tool", [["strip"], ["strip", "-x", "-g"]])
def test_stripped_code_is_not_given_a_neighbours_name(tmp_path, tool):
    program = build(tmp_path, "gcc -O2 -rdynamic")
    blocks = [block for block in disassemble(program) if block[0] in ("twin", "outer")]
    run(*tool, program)
    resolved = Resolved(program, [address for _, addresses in blocks for address in addresses])
    for label, addresses in blocks:
        wanted = "outer" if label == "outer" else f"program+{addresses[0]:#x}"
        assert {resolved.chains[address][0].name for address in addresses} == {wanted}


def test_code_that_no_table_covers(tmp_path):
    program = build(tmp_path, "gcc -O2 -rdynamic -fno-asynchronous-unwind-tables")
    addresses = addresses_of(program, "twin")
    run("strip", program)
    assert Resolved(program, addresses + [0, 2**64 - 1]).names == {"[program]"}


def test_no_section_headers(tmp_path, plain):
    contents = bytearray(plain.read_bytes())
    contents[40:48], contents[60:64] = bytes(8), bytes(4)
    (tmp_path / "program").write_bytes(contents)
    addresses = addresses_of(plain, "main")
    resolved = Resolved(tmp_path / "program", addresses)
    assert resolved.names == {f"program+{addresses[0]:#x}"}
    assert resolved.build_id == "".join(debug_path(plain).with_suffix("").parts[1:])


def test_compressed_symbol_table(tmp_path, plain):
    run("objcopy", "--only-keep-debug", plain, "symbols", cwd=tmp_path)
    run("strip", "-g", "symbols", cwd=tmp_path)
    (tmp_path / "xz").write_bytes(lzma.compress((tmp_path / "symbols").read_bytes()))
    run("objcopy", "-S", "--add-section", ".gnu_debugdata=xz", plain, "program", cwd=tmp_path)
    assert_named_by_symbols(resolve_all(tmp_path / "program", like=plain))


@pytest.mark.parametrize("flags", ["", "-Wl,-z,now", "-fcf-protection -Wl,-z,ibtplt",
                                   "-fuse-ld=gold", "-fuse-ld=lld", "-fuse-ld=mold"])
def test_stubs(tmp_path, flags):
    program = build(tmp_path, f"gcc -O2 -fno-builtin {flags}")
    calls = re.findall(r"call +(\w+) <(memcpy|puts|strlen|__cxa_finalize)[@$]plt",
                       run("objdump", "-d", program))
    assert len(calls) >= 3
    run("strip", program)
    resolved = Resolved(program, {int(address, 16) for address, _ in calls})
    for address, name in calls:
        assert resolved.chains[int(address, 16)][0].name == f"{name}@plt"


def test_stubs_of_ifuncs_in_a_static_program(tmp_path):
    program = build(tmp_path, "gcc -O2 -fno-builtin -static")
    start, _, size = sections_of(program)[".plt"]
    names = Resolved(program, range(start, start + size, 8)).names
    assert {"memcpy@plt", "strlen@plt", "strchr@plt"} <= names


@pytest.mark.parametrize("with_debug_file", [True, False])
def test_aliases_in_libc(tmp_path, with_debug_file):
    library = LIBC
    if not with_debug_file:
        library = tmp_path / "libc.so.6"
        run("objcopy", "-R", ".note.gnu.build-id", "-R", ".gnu_debuglink", LIBC, library)
    elif not (Path("/usr/lib/debug") / debug_path(LIBC)).exists():
        pytest.skip("libc6-dbg is not installed")
    wanted = {int(address, 16): name for address, name in re.findall(
        r"(\w+) . (poll|malloc|free|calloc|read|write|open|puts|fopen|select|nanosleep|_exit|"
        r"pthread_mutex_lock|pthread_cond_wait|pthread_join|__libc_start_main)@@",
        run("nm", "-D", LIBC))}
    assert len(wanted) == 16
    resolved = Resolved(library, wanted)
    assert {address: chain[-1].name for address, chain in resolved.chains.items()} == wanted
    assert {frame.named_by for frame in resolved.frames} == {
        "debug" if with_debug_file else "symbol"}


@pytest.mark.parametrize("command", ["g++ -g", "g++ -g -flto", "g++ -g0", "clang++ -g",
                                     "clang++ -g0", "clang++ -gline-tables-only"])
def test_cxx(tmp_path, command):
    source = WORKLOADS / "symbols_names.cpp"
    run(*command.split(), "-O2", "-DSECOND", "-c", source, "-o", "second.o", cwd=tmp_path)
    run(*command.split(), "-O2", source, "second.o", "-o", "program", cwd=tmp_path)
    resolved = resolve_all(tmp_path / "program")
    assert {"main", "ns::local", "hidden", "ns::Grid<int>::Grid"} <= resolved.names
    assert {"ns::Grid<int>::step(double) const", "overloaded(int)", "overloaded(char const*)"} <= {
        frame.full_name for frame in resolved.frames}
    assert len(resolved.ids("ns::Grid<int>::step")) == 1
    assert len(resolved.ids("overloaded")) == 2
    lambdas = {frame for frame in resolved.frames
               if re.fullmatch(r"main::\{lambda[#:]\d+\}", frame.name)}
    assert len({frame.name for frame in lambdas}) == 2
    if "-g" in command.split():
        assert len(resolved.ids("ns::Grid<int>::touch")) == 1
        assert {frame.home for frame in lambdas} == {str(source)}


@pytest.mark.parametrize("mangling", [[], ["-Csymbol-mangling-version=v0"]])
def test_rust(tmp_path, mangling):
    source = WORKLOADS / "symbols_names.rs"
    run("rustc", "-O", "-g", "-Cprefer-dynamic", *mangling, source, "-o", tmp_path / "program")
    chains = resolve_all(tmp_path / "program").chains.values()
    touch, step = next(chain[-2:] for chain in chains
                       if any(frame.name == "symbols_names::grid::touch" for frame in chain))
    assert re.fullmatch(r"<?symbols_names::grid::Grid>?::step", step.name)
    assert re.search(r"[0-9a-f]{12}", step.full_name)
    assert (touch.file, touch.line, step.line) == (str(source), 4, 12)


@pytest.mark.parametrize("flag, names", [
    ("-g", {"solver::relax", "solver::relax::inner", "plain", "demo"}), ("-g0", {"solver::relax"})])
def test_fortran(tmp_path, flag, names):
    run("gfortran", flag, WORKLOADS / "symbols_names.f90", "-o", "program", cwd=tmp_path)
    assert names <= resolve_all(tmp_path / "program").names


def test_python_agrees_with_llvm_symbolizer():
    python = Path("/usr/bin/python3").resolve()
    if not (Path("/usr/lib/debug") / debug_path(python)).exists():
        pytest.skip("python3-dbg is not installed")
    start, _, size = sections_of(python)[".text"]
    addresses = random.Random(1).sample(range(start, start + size), 1000)
    resolved = Resolved(python, addresses)
    output = run("llvm-symbolizer", "--output-style=JSON", "--functions=short", "--obj", python,
                 stdin=as_lines(addresses))
    compared = 0
    for address, line in zip(addresses, output.splitlines()):
        theirs = [(frame["FunctionName"], os.path.normpath(frame["FileName"]), frame["Line"])
                  for frame in json.loads(line)["Symbol"]]
        ours = [(frame.name if frame.named_by == "debug" else "", os.path.normpath(frame.file),
                 frame.line) for frame in resolved.chains[address]]
        assert ours == theirs, hex(address)
        compared += bool(theirs[-1][0])
    assert compared > 950 and resolved.warnings == []
