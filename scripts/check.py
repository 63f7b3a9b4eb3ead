"""Runs the linters, the builds and the tests, and counts them all in one last line."""
import argparse
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable
from xml.etree import ElementTree

import layers
from itt_static import itt_prefix

ROOT = Path(__file__).resolve().parent.parent
UNIT_TIMEOUT_S = 120


def files(folders: list[str], suffixes: list[str]) -> list[str]:
    return sorted(str(path) for folder in folders for path in Path(folder).rglob("*")
                  if path.suffix in suffixes)


def formatted_files() -> list[str]:
    return files(["src", "include", "tests", "examples", "bench"], [".c", ".h", ".cc", ".cpp"])


def capture(command: list[str], timeout_s: float | None = None) -> tuple[bool, str]:
    """Whether the command succeeded, and all that it printed."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=timeout_s, errors="replace")
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, f"{error}\n"
    return done.returncode == 0, done.stdout


class Checks:
    def __init__(self, build: Path, jobs: int) -> None:
        self.build = build
        self.sanitize = build / "sanitize"
        self.jobs = jobs
        self.passed = 0
        self.skipped = 0
        self.failed: list[str] = []

    def count(self, name: str, ok: bool, output: str = "") -> bool:
        if ok:
            self.passed += 1
        else:
            self.failed.append(name)
            print(output, end="", flush=True)
        return ok

    def skip(self, name: str) -> None:
        if os.environ.get("CI"):
            self.failed.append(f"{name} (skipped, which CI does not allow)")
        else:
            self.skipped += 1

    def step(self, title: str, action: Callable[[], object]) -> bool:
        start, failures = time.monotonic(), len(self.failed)
        action()
        ok = len(self.failed) == failures
        print(f"{'ok' if ok else 'FAILED':6} {title} ({time.monotonic() - start:.0f} s)",
              flush=True)
        return ok

    def command(self, title: str, *commands: list[str]) -> bool:
        """One check, which passes if each command in turn does."""
        def action() -> None:
            for command in commands:
                ok, output = capture(command)
                if not ok:
                    break
            self.count(title, ok, output)
        return self.step(title, action)

    def configure_sanitize(self) -> list[str]:
        return ["cmake", "-S", ".", "-B", str(self.sanitize), "-DHW_WERROR=ON", "-DHW_TESTS=ON",
                "-DHW_SANITIZE=ON"]

    def compile(self, folder: Path, *options: str) -> list[str]:
        return ["cmake", "--build", str(folder), "--parallel", str(self.jobs), *options]

    def layers(self) -> None:
        found = layers.violations(Path("src"))
        self.count("layers", not found, "".join(f"{line}\n" for line in found))

    def clang_tidy(self) -> None:
        configured, output = capture(self.configure_sanitize())
        if not configured:
            self.count("clang-tidy", False, output)
            return
        commands = [["clang-tidy", "--quiet", "-p", str(self.sanitize), path]
                    for path in files(["src", "tests/unit", "tests/tools"], [".c"])]
        itt = itt_prefix(self.build)
        flags = ["-std=gnu11", "-Wall", "-Iinclude", f"-isystem{itt}/include"]
        for path in files(["examples", "bench", "tests/workloads"], [".c"]):
            if itt or not re.search("ittnotify|itt_cases|jitprofiling", Path(path).read_text()):
                commands.append(["clang-tidy", "--quiet", path, "--", *flags])
            else:
                self.skip(f"clang-tidy of {path}, for want of ITT's headers")
        with ThreadPoolExecutor(self.jobs) as pool:
            complaints = [text for ok, text in pool.map(capture, commands) if not ok]
        self.count("clang-tidy", not complaints, "".join(complaints))

    def unit_tests(self) -> None:
        os.environ["CMOCKA_MESSAGE_OUTPUT"] = "TAP"
        for source in sorted(Path("tests/unit").glob("*.c")):
            ok, output = capture([str(self.sanitize / "unit" / source.stem)], UNIT_TIMEOUT_S)
            failures = len(self.failed)
            cases = [line for line in output.splitlines() if line.startswith(("ok ", "not ok "))]
            for case in cases:
                name = f"{source.stem}: {case.split()[-1]}"
                if "# SKIP" in case:
                    self.skip(name)
                else:
                    self.count(name, case.startswith("ok "))
            if len(self.failed) > failures:
                print(output, end="")
            elif not ok or not cases:  # A sanitizer ended it, or found a leak at exit.
                self.count(source.stem, False, output)

    def pytest(self, name: str, *options: str) -> None:
        results = self.build / f"e2e-{name}.xml"
        results.unlink(missing_ok=True)
        env = dict(os.environ, HOTWAIT_BUILD=str(self.build),
                   HOTWAIT_TOOLS=str(self.sanitize / "tools"))
        status = subprocess.call([sys.executable, "-m", "pytest", "-q", "--durations=5",
                                  f"--junitxml={results}", *options, "tests/e2e"], env=env)
        failures = len(self.failed)
        for case in ElementTree.parse(results).iter("testcase") if results.exists() else []:
            name = f"{case.get('classname')}: {case.get('name')}"
            outcomes = {child.tag for child in case}
            if "skipped" in outcomes:
                self.skip(name)
            else:
                self.count(name, not outcomes & {"failure", "error"})
        if status != 0 and len(self.failed) == failures:
            self.count(f"pytest (exit status {status})", False)

    def lint(self) -> None:
        python = [sys.executable, "-m"]
        self.command("clang-format", ["clang-format", "--dry-run", "--Werror", *formatted_files()])
        self.command("flake8", [*python, "flake8", *files(["scripts", "tests"], [".py"])])
        self.command("mypy", [*python, "mypy", "--strict", f"--cache-dir={self.build}/mypy",
                              *files(["scripts"], [".py"])])
        self.step("layers", self.layers)
        self.step("clang-tidy", self.clang_tidy)

    def test(self) -> None:
        self.lint()
        built = self.command("build with -Werror",
                             ["cmake", "-S", ".", "-B", str(self.build), "-DHW_WERROR=ON"],
                             self.compile(self.build))
        if self.command("build with ASan and UBSan", self.configure_sanitize(),
                        self.compile(self.sanitize, "--target", "unit", "tools")):
            self.step("unit tests", self.unit_tests)
        if built:
            self.step("parallel end-to-end tests", lambda: self.pytest(
                "parallel", "-m", "parallel", f"-n{self.jobs}", "--dist=loadfile"))
            self.step("serial end-to-end tests",
                      lambda: self.pytest("serial", "-m", "not parallel"))

    def conclude(self) -> int:
        for name in self.failed:
            print(f"failed: {name}")
        if self.skipped:
            print(f"{self.skipped} skipped")
        print(f"{self.passed} passed, {len(self.failed)} failed")
        return 1 if self.failed else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["format", "lint", "test"])
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    checks = Checks(args.build.resolve(), args.jobs)
    os.chdir(ROOT)
    if args.action == "format":
        return subprocess.call(["clang-format", "-i", *formatted_files()])
    if args.action == "lint":
        checks.lint()
    else:
        checks.test()
    return checks.conclude()


if __name__ == "__main__":
    sys.exit(main())
