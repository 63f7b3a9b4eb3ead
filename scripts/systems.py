"""Tests the tarball, and `make demo`, in other releases of Debian. It needs root.

Each release is kept in BUILD/systems with its own build of the source, so only the first run is
long."""
from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from itt_static import MISSING, itt_prefix
from staging import AS_USER, NOBODY, ROOT

SUITES = {"11": "bullseye", "13": "trixie"}
SOURCE = "home/hotwait"
# The mounts are in a namespace of their own, so they end with the command.
ENTER = """set -e; for name in proc sys dev; do mount --rbind /$name "$0/$name"; done
exec chroot "$0" "$@" """
ENVIRONMENT = ["PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8", f"HOME=/{SOURCE}",
               "HOTWAIT_PREFIX=/opt/hotwait", "ITT=/opt/itt", "PYTHONDONTWRITEBYTECODE=1",
               "PYTHONPATH=scripts:tests/e2e/support:tests/e2e/support/noise"]
TESTS = [["tests/systems"],
         ["tests/e2e/transparency/test_glibcs.py", "tests/e2e/transparency/test_other_libraries.py",
          "-k", "own or one_signal or static_programs or each_wrapper_is or host"]]


def inside(root: Path, *command: str) -> list[str]:
    return ["unshare", "--mount", "sh", "-c", ENTER, str(root), "env", "-i", "-C", f"/{SOURCE}",
            *ENVIRONMENT, *command]


def bootstrap(root: Path, suite: str) -> None:
    if root.exists():
        return
    partial = root.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    print(f"Installing Debian {suite} in {root}", flush=True)
    subprocess.run(["unshare", "--mount", "debootstrap", "--variant=minbase",
                    "--include=gcc,libc6-dev,make,python3-pytest", suite, partial],
                   stdout=subprocess.DEVNULL, check=True)
    partial.rename(root)


def source_files(top: Path) -> set[Path]:
    """Not those of a build."""
    entries = [entry for entry in top.iterdir()
               if entry.name != "build" and not entry.name.startswith(".")
               and not (entry / "CMakeCache.txt").exists()]
    return {path.relative_to(top) for entry in entries for path in (entry, *entry.rglob("*"))
            if path.is_file() and "__pycache__" not in path.parts}


def copy_source(copy: Path) -> None:
    """Only what has changed, so that only that is built again."""
    copy.mkdir(exist_ok=True)
    shutil.chown(copy, NOBODY)
    files = source_files(ROOT)
    for stale in source_files(copy) - files:
        (copy / stale).unlink()
    for file in files:
        if not (copy / file).exists() or (copy / file).read_bytes() != (ROOT / file).read_bytes():
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            (copy / file).write_bytes((ROOT / file).read_bytes())
            (copy / file).chmod(0o755 if os.access(ROOT / file, os.X_OK) else 0o644)


def test_tarball(root: Path, build: Path) -> bool:
    itt = itt_prefix(build) or sys.exit(MISSING)
    shutil.copytree(itt, root / "opt/itt", dirs_exist_ok=True)
    prefix = root / "opt/hotwait"
    shutil.rmtree(prefix, ignore_errors=True)
    prefix.mkdir()
    tarball, = build.glob("dist/*.tar.gz")
    subprocess.run(["tar", "-xf", tarball, "--strip-components=1", "-C", prefix], check=True)
    return not any([subprocess.call(inside(root, "python3", "-m", "pytest", "-q", *tests))
                    for tests in TESTS])


def test_demo(root: Path, build: Path) -> bool:
    subprocess.run(inside(root, "scripts/install-packages", "build"), stdout=subprocess.DEVNULL,
                   check=True)
    done = subprocess.run(inside(root, *AS_USER, "make", "demo"), stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True)
    print(done.stderr, end="", flush=True)
    return done.returncode == 0 and "build_palette (mandelbrot.c:" in done.stderr


def main() -> int:
    steps = {"tarball": test_tarball, "demo": test_demo}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--releases", nargs="*", choices=SUITES)
    parser.add_argument("--steps", nargs="*", choices=steps, default=list(steps))
    arguments = parser.parse_args()
    if os.geteuid() != 0:
        sys.exit("debootstrap and chroot need root. The tests themselves run as an ordinary user.")
    os.umask(0o022)
    build = arguments.build.resolve()
    outcomes = {}
    for release in arguments.releases or SUITES:
        root = build / f"systems/debian-{release}"
        bootstrap(root, SUITES[release])
        copy_source(root / SOURCE)
        for step in arguments.steps:
            outcomes[f"{step} on Debian {release}"] = steps[step](root, build)
    for name, is_ok in outcomes.items():
        print(f"{'ok' if is_ok else 'FAILED':6} {name}")
    return 0 if all(outcomes.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
