"""Fixtures: the unpacked zip, Wine, and workloads that are built for Windows.

HOTWAIT_WINDOWS names a build's folder to test in place of the zip. HOTWAIT_WINE names a prefix to
keep, with its server, from one run to the next."""
import os
import runpy
import shutil
import zipfile
from pathlib import Path

import pytest

SHARED = runpy.run_path(str(Path(__file__).resolve().parents[1] / "e2e/conftest.py"))
pytest_configure, stage, terminal_signals, hotwait, record = (
    SHARED[name] for name in ("pytest_configure", "stage", "terminal_signals", "hotwait", "record"))

from harness import BUILD, IS_ROOT, ROOT, Hotwait, made_once, output_of  # noqa: E402
from wine import WineHotwait, compiler_command, running_server  # noqa: E402


@pytest.fixture(scope="session")
def package(stage):
    """The folder of hotwait.exe."""
    def copy_build(folder):
        shutil.copytree(ROOT / "include", folder / "include")
        for pattern in "hotwait*.exe", "hotwait*.dll":
            for path in Path(os.environ["HOTWAIT_WINDOWS"]).glob(pattern):
                shutil.copy(path, folder)

    def unpack(folder):
        archives = list(BUILD.glob("dist/hotwait-*-windows-x86_64.zip"))
        assert len(archives) == 1, "`make dist-windows` makes the zip"
        zipfile.ZipFile(archives[0]).extractall(stage)
        (stage / archives[0].stem).rename(folder)

    return made_once(stage / "Program Files ü",
                     copy_build if "HOTWAIT_WINDOWS" in os.environ else unpack)


@pytest.fixture(scope="session")
def wine_prefix(stage):
    prefix = Path(os.environ.get("HOTWAIT_WINE", stage / "wine"))
    prefix.mkdir(exist_ok=True)
    if IS_ROOT:
        shutil.chown(prefix, "nobody")
    with running_server(WineHotwait(None, stage, prefix), stays="HOTWAIT_WINE" in os.environ):
        yield prefix


@pytest.fixture(scope="session")
def new_hotwait(stage, package, wine_prefix):
    return lambda: WineHotwait(package / "hotwait.exe", stage, wine_prefix)


@pytest.fixture(scope="session")
def on_linux(stage):
    """Linux's hotwait, which can only read results."""
    shutil.copy(BUILD / "hotwait", stage / "hotwait")
    return Hotwait(stage / "hotwait", stage)


@pytest.fixture(scope="session")
def sources(stage):
    """A readable copy of tests/workloads/windows."""
    return made_once(stage / "windows-sources",
                     lambda folder: shutil.copytree(ROOT / "tests/workloads/windows", folder))


@pytest.fixture(scope="session")
def workload(stage, sources):
    """Builds a program once, and gives its path. A `name` that ends in .dll makes a library, and
    other flags need another name. All that one compiler builds is in one folder."""
    def build(*files, compiler="gcc", flags=(), name=None):
        first = Path(files[0])
        return made_once(stage / compiler / (name or f"{first.stem}.exe"), lambda path: output_of(
            *compiler_command(compiler, path, is_cpp=first.suffix == ".cpp"),
            *(["-shared"] if path.suffix == ".dll" else []), f"-I{sources}", f"-I{ROOT}/include",
            *(sources / file for file in files), *flags))
    return build


@pytest.fixture(scope="session", params=["gcc", "clang"])
def compiler(request):
    """Runs a test with DWARF, and with a PDB."""
    return request.param
