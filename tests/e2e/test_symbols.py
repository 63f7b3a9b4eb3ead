"""The symbols layer, through its two drivers, on programs built in every way that users build."""
import collections
import hashlib
import http.server
import json
import lzma
import os
import random
import re
import shutil
import struct
import subprocess
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("HOTWAIT_TOOLS", ROOT / "build/tools")).resolve()
WORKLOADS = ROOT / "tests/workloads"
MAIN, OTHER, SHARED = (WORKLOADS / f"symbols_{name}" for name in ("main.c", "other.c", "shared.h"))
LIBC = Path("/lib/x86_64-linux-gnu/libc.so.6")

Frame = collections.namedtuple("Frame", "id named_by name full_name home home_line file line")
Instruction = collections.namedtuple("Instruction", "text kind blamed place")


def run(*command, cwd=None, stdin="", env=None):
    """Returns the output. A user's own debuginfod servers are never asked."""
    if not shutil.which(command[0]):
        assert TOOLS not in Path(command[0]).parents, f"{command[0]} has not been built"
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True,
                          errors="replace", timeout=60,
                          env={**os.environ, "DEBUGINFOD_URLS": "", **(env or {})})
    assert done.returncode == 0, done.stderr
    return done.stdout


def build(folder, command, name="program"):
    compiler, *flags = command.split()
    for flag in flags:
        if flag.startswith("-fuse-ld="):
            run("ld." + flag.partition("=")[2], "--version")
    objects = [f"{name}-{source.stem}.o" for source in (MAIN, OTHER)]
    for source, target in zip((MAIN, OTHER), objects):
        run(compiler, "-w", *flags, "-c", source, "-o", target, cwd=folder)
    run(compiler, "-w", *flags, *objects, "-o", name, cwd=folder)
    return folder / name


def marked(mark):
    """The file and line that have the comment `at: MARK`."""
    return next((str(path), number) for path in (MAIN, OTHER, SHARED)
                for number, line in enumerate(path.read_text().splitlines(), 1)
                if f"/* at: {mark} */" in line)


def disassemble(binary, *options):
    """Each label that objdump shows, with the addresses of its instructions."""
    blocks = []
    for line in run("objdump", "-d", "--no-show-raw-insn", *options, binary).splitlines():
        if label := re.fullmatch(r"\w+ <(.*)>:", line):
            blocks.append((label[1], []))
        elif (code := re.match(r" *(\w+):\t(.*)", line)) and not re.search(
                r"nop|int3|xchg +%ax", code[2]):
            blocks[-1][1].append(int(code[1], 16))
    return blocks


def addresses_of(binary, label=".*"):
    return [address for name, addresses in disassemble(binary) if re.fullmatch(label, name)
            for address in addresses]


def sections_of(binary):
    """Name -> address, file offset and size."""
    found = re.findall(r"\] (\S+) +\w+ +(\w{16}) (\w+) (\w+)", run("readelf", "-SW", binary))
    return {name: tuple(int(number, 16) for number in numbers) for name, *numbers in found}


def debug_path(binary):
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", binary))[1]
    return Path(".build-id", build_id[:2], build_id[2:] + ".debug")


def as_lines(addresses):
    return "".join(f"{address:#x}\n" for address in addresses)


class Resolved:
    def __init__(self, binary, addresses, *search_dirs, env=None):
        self.chains = collections.defaultdict(list)
        self.warnings = []
        output = run(TOOLS / "symbols_resolve", binary, *search_dirs, stdin=as_lines(addresses),
                     env=env)
        for kind, *fields in (line.split("\t") for line in output.split("\n")):
            if kind == "frame":
                frame = Frame(*fields[1:])
                self.chains[int(fields[0], 16)].append(
                    frame._replace(home_line=int(frame.home_line), line=int(frame.line)))
            elif kind == "warning":
                self.warnings.append(fields[0])
            elif kind == "build-id":
                self.build_id = fields[0]
        assert set(self.chains) == set(addresses)
        self.frames = [frame for chain in self.chains.values() for frame in chain]
        self.names = {frame.name for frame in self.frames}

    def ids(self, name):
        return {frame.id for frame in self.frames if frame.name == name}

    def has_chain(self, *steps):
        wanted = [(name, *marked(mark)) for name, mark in steps]
        return any([(frame.name, frame.file, frame.line) for frame in chain] == wanted
                   for chain in self.chains.values())


def resolve_all(binary, *search_dirs, like=None, env=None):
    return Resolved(binary, addresses_of(like or binary), *search_dirs, env=env)


def assert_fully_named(resolved):
    assert resolved.warnings == []
    assert resolved.has_chain(("leaf", "in-leaf"), ("middle", "calls-leaf"),
                              ("outer", "calls-middle"))
    assert resolved.has_chain(("leaf", "in-leaf"), ("middle", "calls-leaf"),
                              ("other", "other-calls-middle"))
    assert resolved.has_chain(("twin", "in-twin"))
    assert resolved.has_chain(("twin", "in-other-twin"))
    assert resolved.has_chain(("outer", "cold"))
    for name, count in ("leaf", 1), ("middle", 1), ("outer", 1), ("cloned", 1), ("twin", 2):
        assert len(resolved.ids(name)) == count, name
    homes = {(frame.home, frame.home_line) for frame in resolved.frames
             if frame.name in ("twin", "leaf")}
    assert homes == {marked("twin"), marked("other-twin"), marked("leaf")}


def assert_named_by_symbols(resolved):
    assert {"main", "outer", "other", "twin", "cloned"} <= resolved.names
    assert "leaf" not in resolved.names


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


def separate(program, debug_file, stripped, link=True):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug_file)
    run("objcopy", "-S", *[f"--add-gnu-debuglink={debug_file}"] * link, program, stripped)
    return stripped


@pytest.mark.parametrize("place", ["app.dbg", ".debug/app.dbg", "searched/app.dbg"])
def test_debug_link(tmp_path, plain, place):
    program = separate(plain, tmp_path / place, tmp_path / "program")
    assert_fully_named(resolve_all(program, tmp_path / "searched", like=plain))


def test_build_id_folder(tmp_path, plain):
    program = separate(plain, tmp_path / "d" / debug_path(plain), tmp_path / "program", link=False)
    assert "outer" not in resolve_all(program, like=plain).names
    assert_fully_named(resolve_all(program, tmp_path / "d", like=plain))


@pytest.mark.parametrize("build_id, reason", [("sha1", "build id"), ("none", "CRC")])
def test_debug_file_of_another_build(tmp_path, build_id, reason):
    first = build(tmp_path, f"gcc -O2 -g -Wl,--build-id={build_id}", "first")
    second = build(tmp_path, f"gcc -O0 -g -Wl,--build-id={build_id}", "second")
    program = separate(first, tmp_path / "app.dbg", tmp_path / "program")
    assert_fully_named(resolve_all(program, like=first))
    run("objcopy", "--only-keep-debug", second, tmp_path / "app.dbg")
    resolved = resolve_all(program, like=first)
    assert "outer" not in resolved.names
    [warning] = resolved.warnings
    assert "app.dbg" in warning and "another build" in warning and reason in warning


@pytest.mark.parametrize("spoil", [os.mkfifo, lambda path: path.write_text("not ELF")])
def test_debug_link_to_something_else(tmp_path, plain, spoil):
    program = separate(plain, tmp_path / "app.dbg", tmp_path / "program")
    (tmp_path / "app.dbg").unlink()
    spoil(tmp_path / "app.dbg")
    [warning] = resolve_all(program, like=plain).warnings
    assert "app.dbg is not" in warning


@pytest.mark.parametrize("command, packer", [
    ("gcc -gdwarf-4", "dwp"), ("clang -gdwarf-4", "llvm-dwp"), ("clang -gdwarf-5", "llvm-dwp")])
def test_dwarf_package(tmp_path, command, packer):
    program = build(tmp_path, f"{command} -O2 -gsplit-dwarf -ffunction-sections")
    pieces = sorted(tmp_path.glob("*.dwo"))
    run(packer, *pieces, "-o", "program.dwp", cwd=tmp_path)
    for piece in pieces:
        piece.unlink()
    assert_fully_named(resolve_all(program))


def test_split_files_moved_missing_or_stale(tmp_path):
    program = build(tmp_path, "gcc -O2 -g -gsplit-dwarf")
    (tmp_path / "moved").mkdir()
    for piece in list(tmp_path.glob("*.dwo")):
        piece.rename(tmp_path / "moved" / piece.name)
    assert_fully_named(resolve_all(program, tmp_path / "moved"))

    missing = resolve_all(program)
    assert_named_by_symbols(missing)
    assert missing.has_chain(("twin", "in-twin"))
    assert len(missing.warnings) == 1 and ".dwo was not found" in missing.warnings[0]

    kept = program.rename(tmp_path / "kept")
    build(tmp_path, "gcc -O0 -g -gsplit-dwarf")
    stale = resolve_all(kept)
    assert_named_by_symbols(stale)
    assert len(stale.warnings) == 1 and "another build" in stale.warnings[0]


@pytest.mark.parametrize("options", [[], ["--dwarf-5"]])
def test_dwz(tmp_path, plain, options):
    program, sibling = (shutil.copy(plain, tmp_path / name) for name in ("program", "sibling"))
    run("dwz", *options, "-m", "common.debug", "-r", program, sibling, cwd=tmp_path)
    assert_fully_named(resolve_all(program, like=plain))
    (tmp_path / "common.debug").unlink()
    resolved = resolve_all(program, like=plain)
    assert {"main", "outer", "twin"} <= resolved.names
    assert len(resolved.warnings) == 1 and "common.debug was not found" in resolved.warnings[0]


@pytest.fixture
def server(tmp_path):
    """Serves tmp_path/served on the loopback address, and lists what was asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=str(tmp_path / "served"))

        def log_request(self, *args):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        thread = threading.Thread(target=httpd.serve_forever, args=(0.01,))
        thread.start()
        yield f"http://127.0.0.1:{httpd.server_port}", asked
        httpd.shutdown()
        thread.join()


def test_debuginfod(tmp_path, plain, server):
    if "libdebuginfod.so.1" not in run("/sbin/ldconfig", "-p"):
        pytest.skip("libdebuginfod is not installed")
    url, asked = server
    path = "/buildid/" + "".join(debug_path(plain).with_suffix("").parts[1:]) + "/debuginfo"
    program = separate(plain, tmp_path / f"served{path}", tmp_path / "program", link=False)
    env = {"DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache"), "no_proxy": "127.0.0.1"}
    assert "outer" not in resolve_all(program, like=plain, env=env).names
    assert not asked and not (tmp_path / "cache").exists()
    assert_fully_named(resolve_all(program, like=plain, env={**env, "DEBUGINFOD_URLS": url}))
    assert asked == [path]


@pytest.mark.parametrize("section", ["info", "abbrev", "line", "str", "rnglists"])
@pytest.mark.parametrize("compression", ["none", "zlib"])
def test_damage_costs_only_lines(tmp_path, plain, section, compression):
    program = tmp_path / "program"
    run("objcopy", f"--compress-debug-sections={compression}", plain, program)
    _, offset, size = sections_of(program)[f".debug_{section}"]
    contents = bytearray(program.read_bytes())
    contents[offset + size // 8:offset + size] = b"\xff" * (size - size // 8)
    program.write_bytes(contents)
    resolved = resolve_all(program, like=plain)
    for label, addresses in disassemble(plain, "-j", ".text"):
        assert {resolved.chains[address][-1].name for address in addresses} == {
            label.partition(".")[0]}
    assert len(resolved.warnings) == 1 and "damaged" in resolved.warnings[0]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_random_damage_is_survived(tmp_path, compiler):
    program = build(tmp_path, f"{compiler} -O2 -g")
    addresses = [address for _, addresses in disassemble(program) for address in addresses[:20]]
    original = program.read_bytes()
    regions = [(offset, size) for name, (_, offset, size) in sections_of(program).items()
               if re.search("debug|sym|str|eh_frame|plt", name) and size]
    headers, = struct.unpack_from("<Q", original, 40)
    regions.append((headers, len(original) - headers))
    for seed in range(25):
        generator = random.Random(seed)
        contents = bytearray(original)
        for offset, size in generator.choices(regions, k=12):
            contents[offset + generator.randrange(size)] = generator.randrange(256)
        program.write_bytes(contents)
        assert len(Resolved(program, addresses).chains) == len(addresses)
        run(TOOLS / "symbols_code", program, stdin=as_lines(addresses[::20]))


@pytest.mark.parametrize("renamed", [b"", b"niam"])
def test_binary_truncated_or_overwritten_while_open(tmp_path, plain, renamed):
    program = shutil.copy(plain, tmp_path / "program")
    with subprocess.Popen([TOOLS / "symbols_resolve", program], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as driver:
        assert driver.stdout.readline().startswith("build-id")
        program.write_bytes(renamed and plain.read_bytes().replace(b"main", renamed))
        os.utime(program, (1, 1))
        output, _ = driver.communicate(as_lines(addresses_of(plain, "main")), timeout=60)
    assert driver.returncode == 0
    assert "[program]" in output and "overwritten" in output and "niam" not in output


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


class Code:
    def __init__(self, binary, *addresses):
        self.rows = collections.defaultdict(list)
        for line in run(TOOLS / "symbols_code", binary, stdin=as_lines(addresses)).splitlines():
            kind, *fields = line.split("\t")
            self.rows[kind].append(fields)
        self.instructions = {
            int(address, 16): Instruction(text, kind, int(blamed, 16), (file, int(line)))
            for address, text, kind, blamed, file, line in self.rows["instruction"]}


@pytest.mark.parametrize("flag", ["-g", "-g0"])
def test_a_function_includes_its_cold_part(tmp_path, flag):
    program = build(tmp_path, f"gcc -O2 {flag}")
    hot, cold = addresses_of(program, "outer"), addresses_of(program, r"outer\.cold")
    for address in hot[-1], cold[-1]:
        code = Code(program, address)
        assert code.rows["entry"] == [[f"{hot[0]:x}"] * 2]
        assert len(code.rows["range"]) == 2
        assert {address for address, instruction in code.instructions.items()
                if instruction.kind != "padding"} == {*hot, *cold}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_samples_move_back_to_the_load(tmp_path, compiler):
    program = build(tmp_path, f"{compiler} -O2 -g")
    instructions = Code(program, addresses_of(program, "chase")[0]).instructions
    loads = [address for address, instruction in instructions.items()
             if instruction.place == marked("miss") and instruction.kind == "memory load"]
    after = [instructions[min(later for later in instructions if later > load)] for load in loads]
    assert marked("after-miss") in {instruction.place for instruction in after}
    assert [instruction.blamed for instruction in after] == loads


def test_folded_lines_and_variables(plain):
    code = Code(plain, addresses_of(plain, "chase")[0])
    folded = {(file, int(line)): (into_file, int(into))
              for file, line, into_file, into in code.rows["folded"]}
    assert folded[marked("no-code")] == marked("after-miss")
    assert not {marked("miss"), marked("after-miss"), marked("inlined-call")} & set(folded)
    assert ["never_used", str(marked("never-used")[1]), "gone"] in code.rows["variable"]
    assert [state for name, _, state in code.rows["variable"] if name == "sum"] == ["kept"]


@pytest.mark.parametrize("version, wanted", [
    (5, [[hashlib.md5(MAIN.read_bytes()).hexdigest()]]), (4, [])])
def test_source_checksum(tmp_path, version, wanted):
    program = build(tmp_path, f"clang -O2 -gdwarf-{version}")
    assert Code(program, addresses_of(program, "chase")[0]).rows["md5"] == wanted


def test_instruction_starts_in_libc_agree_with_objdump():
    """Its string functions use AVX-512 instructions that Capstone 4 does not know."""
    listing = run("objdump", "-d", "--no-show-raw-insn", "-j", ".text", LIBC)
    theirs = {int(address, 16): text for address, text in re.findall(r" +(\w+):\t(.*)", listing)}
    newest = [address for address, text in theirs.items() if re.search(r"%k\d|%zmm", text)]
    code = Code(LIBC, *newest[::25])
    covered = {address for start, size in code.rows["range"]
               for address in range(int(start, 16), int(start, 16) + int(size, 16))}
    assert len(code.instructions) > 1000
    assert set(code.instructions) == covered & set(theirs)
