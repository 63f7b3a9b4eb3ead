"""Debug information that is in another file, of another build, or damaged."""
import http.server
import os
import random
import re
import shutil
import struct
import subprocess
import threading

import pytest

from symbols import (Resolved, TOOLS, addresses_of, as_lines, assert_fully_named,
                     assert_named_by_symbols, build, debug_path, disassemble, resolve_all, run,
                     sections_of)

pytestmark = pytest.mark.parallel


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain"), "gcc -O2 -g -Wl,--build-id")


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
