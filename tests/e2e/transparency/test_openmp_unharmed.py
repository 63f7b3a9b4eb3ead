"""However an OpenMP runtime arrives, the program computes the same, and each region counts once."""
from collections import Counter
from pathlib import Path

import pytest

from harness import output_of, total

pytestmark = pytest.mark.parallel

RIGHT = "2222"
SERIAL = ("rest", "alone")
PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def regions_of(recording):
    counts = Counter()
    for row in recording.rows("regions"):
        if row["kind"] == "parallel":
            counts[row["region"]] += row["count"]
    return counts


@pytest.fixture(scope="module")
def folder(stage, sources):
    """A plugin for each runtime. `twin` has its own libgomp, as a Python wheel does."""
    folder = stage / "openmp-plugins"
    folder.mkdir()
    libgomp = Path(output_of("gcc", "-print-file-name=libgomp.so.1").strip()).read_bytes()
    (folder / "libtwin.so.1").write_bytes(libgomp.replace(b"libgomp.so.1\0", b"libtwin.so.1\0"))

    def build(name, compiler, *flags):
        output_of(compiler, "-O2", "-g", "-shared", "-fPIC", "-fopenmp", f"-DRUN={name}",
                  sources / "openmp_plugin.c", *flags, "-o", f"{name}.so", cwd=folder)

    build("gnu", "gcc")
    build("twin", "gcc", "./libtwin.so.1", f"-Wl,-rpath,{folder}")
    build("elk", "gcc")
    build("llvm", "clang")
    build("early", "gcc", "-DAT_LOAD")
    output_of("cc", "-shared", "-fPIC", sources / "openmp_tool.c", "-o", folder / "tool.so")
    return folder


@pytest.fixture
def host(hotwait, workload, folder):
    def record(script, **env):
        words = [folder / word if word.endswith(".so") else word for word in script.split()]
        return hotwait.record(workload("openmp_host.c", flags=["-ldl"]), *words,
                              env={**PASSIVE, **env})
    return record


def test_a_program_that_probes_for_a_runtime_finds_none(host):
    assert host("probe").stdout == "found 0\n"


@pytest.mark.parametrize("script", [
    "local gnu.so local twin.so local llvm.so call gnu call twin call llvm call gnu call twin",
    "global gnu.so local twin.so call twin call gnu",
    "local twin.so call twin global gnu.so call gnu call twin",
    "local twin.so call twin global libgomp.so.1 local tool.so close call alone call twin",
    "global llvm.so local gnu.so call gnu call llvm call gnu",
    "local gnu.so call gnu call rest close local gnu.so call gnu call rest close "
    "local twin.so call twin",
    "local llvm.so call llvm close local llvm.so call llvm",
    "local llvm.so call llvm fork call plain",
    "local gnu.so call gnu call rest fork call gnu",
], ids=["three runtimes", "a global one first", "a global one later",
        "a critical section ends where it began", "gcc on libomp", "libgomp reloaded",
        "libomp reloaded", "libomp forked", "libgomp forked"])
def test_runtimes_that_come_by_dlopen(host, script):
    words = script.split()
    calls = [name for word, name in zip(words, words[1:]) if word == "call"]
    recording = host(script)
    assert recording.stdout.split() == ["0" if name in SERIAL else RIGHT for name in calls]
    regions = Counter(name for name in calls if name not in SERIAL)
    assert regions_of(recording) == regions
    assert total(recording.rows("tasks"), "count") == 2 * sum(regions.values())


def test_libraries_that_share_an_address_keep_their_regions(hotwait, workload, folder):
    recording = hotwait.record(workload("openmp_swapper.c", flags=["-ldl"]), "50",
                               folder / "gnu.so", "gnu", folder / "elk.so", "elk", env=PASSIVE)
    names = [row["region"] for row in sorted(recording.rows("regions", "--group-by", "instance"),
                                             key=lambda row: row["begin"])
             if row["kind"] == "parallel"]
    assert names == ["gnu", "elk"] * 50


def test_a_region_in_a_constructor_does_not_wait_for_the_loader(host):
    recording = host("local twin.so local early.so call early")
    assert recording.stdout.split() == [RIGHT]
    assert sum(regions_of(recording).values()) == 2


@pytest.mark.parametrize("variable", ["LD_PRELOAD", "OMP_TOOL_LIBRARIES"])
def test_a_users_own_tool_keeps_working(host, folder, variable):
    recording = host("local llvm.so call llvm", **{variable: str(folder / "tool.so")})
    assert recording.stdout.split() == ["tool", RIGHT]


def test_a_linked_tool_keeps_working(hotwait, sources, folder):
    output_of("clang", "-fopenmp", "-DRUN=main", sources / "openmp_plugin.c", folder / "tool.so",
              "-o", folder / "with_tool")
    recording = hotwait.record(folder / "with_tool", env=PASSIVE, status=int(RIGHT) % 256)
    assert recording.stdout == "tool\n"


def test_the_rarer_entry_points_of_libgomp(hotwait, workload):
    recording = hotwait.record(workload("openmp_forms.c", flags=["-fopenmp"]),
                               env={**PASSIVE, "OMP_CANCELLATION": "true"})
    assert recording.stdout.split() == ["147", "31499", "42", "0", "1062"]
    assert regions_of(recording) == {"before_gcc_4_9": 1, "combined_loops": 2, "task_reduction": 1,
                                     "cancelled": 1, "odd_tasks": 1}
    assert total(recording.rows("tasks"), "count") == 5
