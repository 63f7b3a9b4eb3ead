"""The packages, unpacked into a temporary folder. tests/installed installs them for real."""
import re
import shutil

import pytest
from harness import ROOT, Hotwait, execute, output_of
from packages import check_installed, make_packages

pytestmark = pytest.mark.parallel
CLIENT = """#include <hotwait.h>
int main(void) { HOTWAIT_TASK("found"); return 0; }
"""
PROJECT = """cmake_minimum_required(VERSION 3.18)
project(client C)
find_package(hotwait ${WANTED} REQUIRED)
add_executable(client client.c)
target_link_libraries(client PRIVATE hotwait::hotwait)
"""


@pytest.fixture(scope="module")
def packages(stage):
    return make_packages(stage / "packages")


@pytest.fixture(scope="module")
def moved(stage, packages):
    """The tarball's tree, under another name."""
    output_of("tar", "-xpf", packages[0], "-C", stage)
    return (stage / packages[0].name.removesuffix(".tar.gz")).rename(stage / "from-tarball")


@pytest.fixture
def deb(packages):
    return packages[1] or pytest.skip("a .deb needs dpkg-dev")


@pytest.fixture
def itt_program(workload, itt):
    return workload("itt_trees.c", flags=itt.flags)


@pytest.fixture
def user(moved, stage):
    hotwait = Hotwait(moved / "bin/hotwait", stage)
    (hotwait.folder / "client.c").write_text(CLIENT)
    return hotwait


def version_of(hotwait):
    return re.fullmatch(r"hotwait (\d+\.\d+\.\d+)\n", hotwait.output("--version"))[1]


def check_client(user, program):
    assert [row["task"] for row in user.record(program).rows("tasks")] == ["found"]


def test_the_tarball_works_when_moved(moved, stage, itt_program):
    check_installed(moved, stage, itt_program)


def test_the_deb_works_when_unpacked(deb, stage, itt_program):
    output_of("dpkg-deb", "--extract", deb, stage / "from-deb")
    check_installed(stage / "from-deb/usr", stage, itt_program)


def test_the_deb_depends_on_each_library_that_it_links(deb, moved, user):
    assert output_of("dpkg-deb", "--field", deb, "Version").strip() == version_of(user)
    linked = set(re.findall(r"NEEDED.*\[(.*)\]", output_of("readelf", "-d", moved / "bin/hotwait")))
    depends = re.sub(r"\(.*?\)|,", "", output_of("dpkg-deb", "--field", deb, "Depends")).split()
    ours = [f"{name}:{output_of('dpkg', '--print-architecture').strip()}" for name in depends]
    provided = {path.rpartition("/")[2] for path in output_of("dpkg", "-L", *ours).split()}
    assert linked and linked <= provided


def test_pkg_config_finds_the_moved_header(moved, user):
    env = {"PKG_CONFIG_LIBDIR": str(moved / "share/pkgconfig")}
    assert output_of("pkg-config", "--modversion", "hotwait", env=env).strip() == version_of(user)
    flags = output_of("pkg-config", "--cflags", "--libs", "hotwait", env=env).split()
    assert flags[0].startswith(f"-I{moved}/")
    output_of("cc", "client.c", *flags, "-o", "client", cwd=user.folder)
    check_client(user, user.folder / "client")


def test_cmake_finds_the_moved_header(moved, user):
    (user.folder / "CMakeLists.txt").write_text(PROJECT)
    cmake, build = shutil.which("cmake"), user.folder / "build"
    configure = [cmake, "-S", user.folder, "-B", build, f"-DCMAKE_PREFIX_PATH={moved}"]
    output_of(*configure, f"-DWANTED={version_of(user)}")
    assert f"{moved}/include" in output_of(cmake, "--build", build, "--verbose")
    check_client(user, build / "client")
    assert "version" in execute([*configure, "-DWANTED=99"]).stderr


def test_what_is_missing_is_installed_with_dnf_where_there_is_no_apt(tmp_path):
    """With stand-ins for a system that has all but Capstone."""
    for name, script in (("dnf", 'echo dnf "$@"'), ("rpm", '[ "$3" != capstone-devel ]'),
                         ("id", "echo 0")):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    for name in ("dirname", "sed"):
        (tmp_path / name).symlink_to(shutil.which(name))
    printed = output_of(ROOT / "scripts/install-packages", "build", env={"PATH": str(tmp_path)})
    assert printed == "Installing: capstone-devel\ndnf install -y capstone-devel\n"
