"""Static locks get the names that their programs' sources give them."""
import collections
import random
import re

import pytest

from symbols import LIBC, TOOLS, WORKLOADS, debug_path, run, sections_of

pytestmark = pytest.mark.parallel

Lock = collections.namedtuple("Lock", "address hint name")
Answer = collections.namedtuple("Answer", "name file line")
SOURCE = WORKLOADS / "static_locks.c"


def build(folder, command):
    compiler, *flags = command.split()
    source = SOURCE.with_suffix(".cpp" if "++" in compiler else ".c")
    run(compiler, *flags, "-c", source, "-o", "main.o", cwd=folder)
    run(compiler, *flags, "-c", source, "-DOTHER", "-o", "other.o", cwd=folder)
    run(compiler, *flags, "main.o", "other.o", "-o", "program", cwd=folder)
    return folder / "program"


def locks_of(program):
    rows = (line.split(" ", 2) for line in run(program).splitlines())
    return [Lock(int(address, 16), int(hint, 16), name) for address, hint, name in rows]


def ask(binary, locks, hints=False):
    queries = "".join(f"{lock.address:x} {lock.hint * hints:x}\n" for lock in locks)
    output = run(TOOLS / "symbols_variables", binary, stdin=queries)
    return [Answer(*line.rsplit("\t", 2)) for line in output.split("\n")[:-1]]


def assert_named(program, **how):
    locks = locks_of(program)
    assert len(locks) > 5
    assert [answer.name for answer in ask(program, locks, **how)] == [lock.name for lock in locks]


def symbols_of(binary):
    return {name: (int(address, 16), int(size, 16)) for address, size, name
            in re.findall(r"(?m)^(\w+) (\w+) [bBdDV] (\S+)$", run("nm", "-S", binary))}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain"), "gcc -g")


@pytest.mark.parametrize("command", [
    "gcc -gdwarf-2 -gstrict-dwarf -no-pie",
    "clang -g -fdebug-types-section", "clang -gdwarf-4 -gsplit-dwarf",
    "g++ -std=c++17 -gdwarf-4 -fdebug-types-section", "clang++ -std=c++17 -g",
])
def test_members_and_indexes(tmp_path, command):
    assert_named(build(tmp_path, command))


def assert_hints_are_enough(program):
    """Only a search past the hinted unit would find the pool's definition."""
    assert_named(program, hints=True)
    pool = [lock for lock in locks_of(program) if lock.name == "shared_pool.guard"]
    assert ask(program, pool, hints=True)[0][1] == str(SOURCE.with_suffix(".h"))


def test_a_hint_leads_to_the_unit_that_lto_took_it_from(tmp_path):
    program = build(tmp_path, "gcc -O1 -g -flto -flto-partition=1to1 -fno-inline")
    assert_hints_are_enough(program)


def test_rust(tmp_path):
    run("rustc", "-g", SOURCE.with_suffix(".rs"), "-o", "program", cwd=tmp_path)
    assert_named(tmp_path / "program")


def test_entries_that_dwz_moved(tmp_path, plain):
    for name in "one", "two":
        run("cp", plain, tmp_path / name)
    run("dwz", "-m", tmp_path / "common", "one", "two", cwd=tmp_path)
    assert_hints_are_enough(tmp_path / "one")


def test_no_more_is_read_if_the_hint_is_enough(plain):
    assert_named(plain, hints=True)
    pool = [lock for lock in locks_of(plain) if lock.name == "shared_pool.guard"]
    for source, text, hints in ((SOURCE.with_suffix(".h"), "extern struct pool shared_pool;", True),
                                (SOURCE, "struct pool shared_pool;", False)):
        line = str(source.read_text().splitlines().index(text) + 1)
        asked = pool if hints else locks_of(plain)[-1:] + pool
        assert ask(plain, asked, hints=hints)[-1] == ("shared_pool.guard", str(source), line)


def test_a_library_variable_copied_into_the_program(tmp_path):
    run("gcc", "-shared", "-fPIC", "-DOTHER", SOURCE, "-o", tmp_path / "other.so")
    run("gcc", "-g", SOURCE, tmp_path / "other.so", "-o", tmp_path / "program")
    pool = [lock for lock in locks_of(tmp_path / "program") if lock.name == "shared_pool.guard"]
    assert ask(tmp_path / "program", pool)[0].name == "shared_pool.guard"


def test_symbols_alone(tmp_path, plain):
    locks = locks_of(plain)
    run("strip", "-g", plain, "-o", tmp_path / "symbols")
    names = {answer.name for answer in ask(tmp_path / "symbols", locks)}
    assert {"db_lock", "db_lock+0x8", "cache+0xb8", "local+0x8"} <= names
    assert ask(plain, [Lock(locks[0].hint, 0, "code")]) == [("", "", "0")]
    run("strip", plain, "-o", tmp_path / "bare")
    assert set(ask(tmp_path / "bare", locks)) == {("", "", "0")}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_openmp_critical_section(tmp_path, compiler):
    run(compiler, "-g", "-fopenmp", "-shared", "-fPIC", "-nostdlib", "-xc", "-c", "-", "-o", "a.o",
        cwd=tmp_path, stdin="void f(int *n) {\n#pragma omp critical(tally)\n++*n; }")
    run("gcc", "-shared", "a.o", "-o", "a.so", cwd=tmp_path)
    address, = (at for name, (at, _) in symbols_of(tmp_path / "a.so").items() if "tally" in name)
    answers = ask(tmp_path / "a.so", [Lock(address, 0, ""), Lock(address + 4, 0, "")])
    assert [answer.name for answer in answers] == [".gomp_critical_user_tally"] * 2


def test_malloc_arena():
    debug = "/usr/lib/debug" / debug_path(LIBC)
    if not debug.exists():
        pytest.skip("libc6-dbg is not installed")
    answer, = ask(LIBC, [Lock(symbols_of(debug)["main_arena"][0], 0, "")])
    assert answer.name == "main_arena.mutex" and answer.file.endswith("malloc.c")


def test_damage_leaves_the_symbol(tmp_path, plain):
    locks = locks_of(plain)
    regions = [sections_of(plain)[name][1:] for name in (".debug_info", ".debug_abbrev")]
    for seed in range(6):
        generator = random.Random(seed)
        contents = bytearray(plain.read_bytes())
        for offset, size in generator.choices(regions, weights=(9, 1), k=12):
            contents[offset + generator.randrange(size)] = generator.randrange(256)
        (tmp_path / "program").write_bytes(contents)
        assert ask(tmp_path / "program", locks, hints=True)[2].name.startswith("cache"), seed
