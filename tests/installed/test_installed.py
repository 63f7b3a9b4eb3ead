"""Each way to install hotwait, done for real: `make test-install`."""
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, IS_ROOT, ROOT, execute, output_of
from packages import check_installed, make_packages


def run(*command):
    """With the caller's PATH, which dpkg needs, and no time limit."""
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True)


@pytest.fixture(scope="module")
def deb(stage):
    return make_packages(stage / "packages")[1] or pytest.skip("a .deb needs dpkg-dev")


@pytest.fixture
def itt_program(workload, itt):
    return workload("itt_trees.c", flags=itt.flags)


def test_lintian_finds_no_fault(deb):
    run("lintian", "--fail-on", "error,warning", deb)


def test_the_deb_installs_and_goes_again(deb, stage, itt_program):
    if not IS_ROOT:
        pytest.skip("dpkg needs root")
    if execute(["dpkg", "--status", "hotwait"]).returncode == 0:
        pytest.skip("hotwait is installed, and this test would remove it")
    try:
        run("dpkg", "--install", deb)
        check_installed(Path("/usr"), stage, itt_program)
        assert output_of("pkg-config", "--exists", "hotwait") == ""
    finally:
        run("dpkg", "--purge", "hotwait")
    assert not list(Path("/usr").glob("*/hotwait*"))


def test_a_clone_installs_and_is_not_needed_afterwards(stage, itt_program):
    clone, root = stage / "clone", stage / "from-clone"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone)
    run("make", "-C", clone, "install", "package", "BUILD=build", f"PREFIX={root}")
    run("tar", "-xpf", next(clone.glob("build/packages/*.tar.gz")), "-C", clone)
    moved = next(clone.glob("hotwait-*")).rename(stage / "moved with a space")
    shutil.rmtree(clone)
    check_installed(root, stage, itt_program)
    check_installed(moved, stage, itt_program)


def test_libraries_built_by_clang_work_too(stage, itt_program):
    root, build = stage / "with-clang", stage / "clang-build"
    run("cmake", "--install", BUILD, "--prefix", root)
    run("cmake", "-S", ROOT, "-B", build, "-DCMAKE_C_COMPILER=clang")
    run("cmake", "--build", build, "--target", "hotwait-runtime", "hotwait-itt", "hotwait-jit")
    shutil.copytree(build / "lib", root / "lib", dirs_exist_ok=True)
    check_installed(root, stage, itt_program)
