"""Builds programs for the tests of the symbols layer, and runs its drivers on them."""
import collections
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ROOT

TOOLS = Path(os.environ.get("HOTWAIT_TOOLS", ROOT / "build/tools")).resolve()
WORKLOADS = ROOT / "tests/workloads/symbols"
MAIN, OTHER, SHARED = (WORKLOADS / f"symbols_{name}" for name in ("main.c", "other.c", "shared.h"))
LIBC = Path("/lib/x86_64-linux-gnu/libc.so.6")

Frame = collections.namedtuple("Frame", "id named_by name full_name home home_line file line")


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
