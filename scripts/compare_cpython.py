"""Runs some of CPython's own tests without hotwait and under each engine, and compares."""
import argparse
import errno
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from staging import AS_USER, ROOT, install

SUITES = ["test_threading", "test_signal", "test_subprocess", "test_os", "test_asyncio",
          "test_gc", "test_multiprocessing_fork"]


def run_suite(folder: Path, launcher: list[str], suite: str, log: Path) -> dict[str, str]:
    """The outcome of each test, and of the whole."""
    report = folder / "outcomes.xml"
    report.unlink(missing_ok=True)
    with open(log, "w") as output:
        status = subprocess.run(
            [*AS_USER, *launcher, "/usr/bin/python3", "-m", "test",
             "--timeout", "600", "-v", "--junit-xml", str(report), suite],
            cwd=folder, env={"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(folder)},
            stdin=subprocess.DEVNULL, stdout=output, stderr=output).returncode
    outcomes = {"exit status": str(status)}
    for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
        kinds = {child.tag for child in case} & {"failure", "error", "skipped"}
        outcomes[case.attrib["name"]] = " ".join(sorted(kinds)) or "passed"
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("suites", nargs="*", default=SUITES)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    differences = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["cc", ROOT / "tests/workloads/support/deny_perf.c", "-o",
                        folder / "deny_perf"], check=True)
        record = [install(build, folder), "record", "--force", "-o", "suite.hw", "--"]
        engines = {"perf": record, "timer": [str(folder / "deny_perf"), str(errno.EPERM), *record]}
        for suite in arguments.suites:
            plain = run_suite(folder, [], suite, build / f"cpython-{suite}-plain.log")
            passed = list(plain.values()).count("passed")
            if not passed:
                sys.exit(f"No test of {suite} passes: install libpython3.11-testsuite.")
            print(f"{suite}: {passed} of {len(plain) - 1} pass without hotwait", flush=True)
            for engine, launcher in engines.items():
                log = build / f"cpython-{suite}-{engine}.log"
                ours = run_suite(folder, launcher, suite, log)
                changed = [test for test in {**plain, **ours} if plain.get(test) != ours.get(test)]
                differences += len(changed)
                print(f"  {engine}: " + (f"{len(changed)} differ; see {log}" if changed
                                         else "the same"), flush=True)
                for test in changed[:20]:
                    print(f"    {test}: {plain.get(test)}, now {ours.get(test)}")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
