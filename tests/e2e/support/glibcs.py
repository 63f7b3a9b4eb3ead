"""Builds programs for conda-forge's copies of glibc, and makes them run on those."""
import shutil

import pytest

from conda_forge import sysroot, sysroot_flags
from harness import BUILD, made_once

LIBRARIES = ("ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1")


def root_of(stage, version):
    def fetch(mark):
        sysroot(BUILD, version)
        mark.touch()

    made_once(stage / f"glibc-{version}-fetched", fetch)
    return sysroot(BUILD, version) \
        or pytest.skip("other versions of glibc are needed: install micromamba")


def to_run_on(stage, version):
    """The flags that make a program run on that glibc, copied to where any user can read it."""
    root = root_of(stage, version)

    def copy(folder):
        folder.mkdir()
        for name in LIBRARIES:
            shutil.copy(root / "lib64" / name, folder)

    folder = made_once(stage / f"glibc-{version}", copy)
    return [f"-Wl,--dynamic-linker={folder}/{LIBRARIES[0]}",
            f"-Wl,--disable-new-dtags,-rpath,{folder}"]


def to_build_for(stage, version):
    """Also with its headers and its symbols' versions. "own" is the system's glibc."""
    if version == "own":
        return []
    return [*sysroot_flags(root_of(stage, version)), "-idirafter", "/usr/include", "-idirafter",
            "/usr/include/x86_64-linux-gnu", *to_run_on(stage, version)]
