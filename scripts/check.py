"""Runs the linters, the builds and the tests, and counts them all in one last line."""
import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable
from xml.etree import ElementTree

import layers
from itt_static import itt_prefix
from staging import ROOT

UNIT_TIMEOUT_S = 120
# clang-tidy takes longer to start than to check a small file.
FILES_PER_TIDY = 8
# About two seconds of each.
FUZZ_RUNS = {"cli_result": 500, "symbols_binary": 500, "symbols_pe_file": 1000,
             "symbols_pdb": 500, "unwind_pe_codes": 1000}
USUAL_FUZZ_RUNS = 3000


def files(folders: list[str], suffixes: list[str]) -> list[str]:
    return sorted(str(path) for folder in folders for path in Path(folder).rglob("*")
                  if path.suffix in suffixes)


def is_for_windows(path: str) -> bool:
    """Whether only Windows builds it. Every system builds all of profile."""
    return "/windows/" in path and not path.startswith("src/profile/")


def linux_sources(folders: list[str]) -> list[str]:
    return [path for path in files(folders, [".c"]) if not is_for_windows(path)]


def formatted_files() -> list[str]:
    return files(["src", "include", "tests", "examples", "bench"], [".c", ".h", ".cc", ".cpp"])


def capture(command: list[str], timeout_s: float | None = None,
            **variables: str) -> tuple[bool, str]:
    """Whether the command succeeded, and all that it printed."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=timeout_s, errors="replace",
                              env={**os.environ, **variables})
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, f"{error}\n"
    return done.returncode == 0, done.stdout


def batches(paths: list[str]) -> list[list[str]]:
    return [paths[at:at + FILES_PER_TIDY] for at in range(0, len(paths), FILES_PER_TIDY)]


def stems(folder: str) -> list[str]:
    return [Path(path).stem for path in files([folder], [".c"])]


class Checks:
    def __init__(self, build: Path, jobs: int) -> None:
        self.build = build
        self.sanitize = build / "sanitized"
        self.races = build / "races"
        self.jobs = jobs
        self.passed = 0
        self.skipped = 0
        self.repeated_recordings = 0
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

    def configure(self, folder: Path, *options: str) -> list[str]:
        """A folder that `make` has configured must keep its generator."""
        generator = [] if (folder / "CMakeCache.txt").exists() else ["-GNinja"]
        return ["cmake", "-S", ".", "-B", str(folder), *generator, "-DHW_WERROR=ON", *options]

    def configure_sanitized(self, folder: Path, *options: str) -> list[str]:
        return self.configure(folder, "-DCMAKE_C_COMPILER=clang", "-DHW_TESTS=ON",
                              "-DHW_SANITIZE=ON", "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld",
                              *options)

    def configure_for_races(self) -> list[str]:
        return self.configure_sanitized(self.races, "-DHW_SANITIZE=OFF",
                                        "-DHW_SANITIZE_THREADS=ON")

    def compile(self, folder: Path, *options: str) -> list[str]:
        return ["cmake", "--build", str(folder), "--parallel", str(self.jobs), *options]

    def layers(self) -> None:
        found = layers.check(Path())
        self.count("layers", not found, "".join(f"{line}\n" for line in found))

    def clang_tidy(self) -> None:
        commands = [["-p", str(self.sanitize), *paths] for paths in
                    batches(linux_sources(["src", "tests/unit", "tests/tools", "tests/fuzz",
                                           "bench/inside"]))]
        itt = itt_prefix(self.build)
        programs = []
        for path in linux_sources(["examples", "bench", "tests/workloads"]):
            if path.startswith("bench/inside"):
                continue
            if itt or not re.search("ittnotify|itt_cases|jitprofiling", Path(path).read_text()):
                programs.append(path)
            else:
                self.skip(f"clang-tidy of {path}, for want of ITT's headers")
        flags = ["-std=gnu11", "-Wall", "-Iinclude", "-Itests/workloads/support",
                 "-Itests/workloads/annotations", f"-isystem{itt}/include",
                 "-isystem/usr/lib/x86_64-linux-gnu/openmpi/include"]
        self.tidy(commands + [[*paths, "--", *flags] for paths in batches(programs)])

    def clang_tidy_for_windows(self) -> None:
        sources, programs = ([path for path in files([folder], [".c"]) if is_for_windows(path)]
                             for folder in ("src", "tests/workloads"))
        flags = ["--target=x86_64-w64-mingw32", "-std=gnu11", "-Wall", "-Iinclude",
                 "-Itests/workloads/windows"]
        # That check takes a header that another has included for one of the file's own.
        unsound = "--checks=-readability-duplicate-include"
        self.tidy([*([unsound, "-p", str(self.build / "windows"), *paths]
                     for paths in batches(sources)),
                   *([unsound, *paths, "--", *flags] for paths in batches(programs))])

    def tidy(self, arguments: list[list[str]]) -> None:
        commands = [["nice", "clang-tidy", "--quiet", *words] for words in arguments]
        with ThreadPoolExecutor(self.jobs) as pool:
            complaints = [text for ok, text in pool.map(capture, commands) if not ok]
        self.count("clang-tidy", not complaints, "".join(complaints))

    def unit_tests(self, folder: Path) -> None:
        def run(program: str) -> tuple[str, bool, str]:
            path = folder / "unit" / program
            return str(path.relative_to(self.build)), *capture([str(path)], UNIT_TIMEOUT_S,
                                                               CMOCKA_MESSAGE_OUTPUT="TAP")

        with ThreadPoolExecutor(self.jobs) as pool:
            outcomes = list(pool.map(run, stems("tests/unit")))
        for program, ok, output in outcomes:
            failures = len(self.failed)
            cases = [line for line in output.splitlines() if line.startswith(("ok ", "not ok "))]
            for case in cases:
                name = f"{program}: {case.split()[-1]}"
                if "# SKIP" in case:
                    self.skip(name)
                else:
                    self.count(name, case.startswith("ok "))
            if len(self.failed) > failures:
                print(output, end="")
            elif not ok or not cases:  # A sanitizer ended it, or found a leak or a race.
                self.count(program, False, output)

    def page_tests(self) -> None:
        for path in files(["tests/unit"], [".mjs"]):
            ok, output = capture(["node", path], UNIT_TIMEOUT_S)
            self.passed += len(re.findall("^ok ", output, re.MULTILINE)) - ok
            self.count(path, ok and "\nok " in output, output)

    def fuzzers(self, folder: Path, targets: list[str], how_long: Callable[[str], str],
                *options: str) -> None:
        """An input that fails is saved in `folder`, and the output says where."""
        # Pointers serve as hash keys, so a seed repeats a run only at the same addresses.
        fixed = ["setarch", "-R"] if capture(["setarch", "-R", "true"])[0] else []

        def run(target: str) -> tuple[bool, str]:
            corpus = folder / "corpus" / target
            corpus.mkdir(parents=True, exist_ok=True)
            return capture([*fixed, str(folder / "fuzz" / target), str(corpus), how_long(target),
                            *options, "-timeout=20", "-close_fd_mask=3", "-verbosity=0",
                            "-print_funcs=0",
                            "-entropic=0",  # Its upkeep costs more than these targets do.
                            f"-artifact_prefix={folder}/{target}-"],
                           HOTWAIT_SEEDS=str(corpus), CMOCKA_TEST_ABORT="1")

        with ThreadPoolExecutor(self.jobs) as pool:
            for target, outcome in zip(targets, pool.map(run, targets)):
                self.count(f"fuzzing {target}", *outcome)

    def brief_fuzzers(self) -> None:
        shutil.rmtree(self.sanitize / "corpus", ignore_errors=True)
        self.fuzzers(self.sanitize, stems("tests/fuzz"),
                     lambda target: f"-runs={FUZZ_RUNS.get(target, USUAL_FUZZ_RUNS)}",
                     "-seed=1", "-reload=0")

    def pytest(self, name: str, *arguments: str) -> None:
        results = self.build / f"e2e-{name}.xml"
        results.unlink(missing_ok=True)
        env = dict(os.environ, HOTWAIT_BUILD=str(self.build),
                   HOTWAIT_TOOLS=str(self.sanitize / "tools"))
        status = subprocess.call([sys.executable, "-m", "pytest", "-q", "--durations=5",
                                  f"--junitxml={results}", *arguments], env=env)
        failures = len(self.failed)
        for case in ElementTree.parse(results).iter("testcase") if results.exists() else []:
            name = f"{case.get('classname')}: {case.get('name')}"
            outcomes = {child.tag for child in case}
            if "skipped" in outcomes:
                self.skip(name)
            else:
                self.count(name, not outcomes & {"failure", "error"})
        for fact in ElementTree.parse(results).iter("property") if results.exists() else []:
            if fact.get("name") == "repeated_recordings":
                self.repeated_recordings += int(fact.get("value", 0))
        if status != 0 and len(self.failed) == failures:
            self.count(f"pytest (exit status {status})", False)

    def prepare(self) -> bool:
        itt_prefix(self.build)  # Before several want it at once.
        return self.command("configure", self.configure_sanitized(self.sanitize))

    def lint(self) -> None:
        python = [sys.executable, "-m"]
        self.command("clang-format", ["clang-format", "--dry-run", "--Werror", *formatted_files()])
        self.command("flake8", [*python, "flake8", *files(["bench", "scripts", "tests"], [".py"])])
        self.command("mypy", [*python, "mypy", "--strict", f"--cache-dir={self.build}/mypy",
                              *files(["scripts"], [".py"])])
        self.command("tsc", ["tsc", "-p", "src/html/page"])
        # Only Debian's own Node looks for modules where Debian's ESLint has them.
        self.command("eslint", ["env", "NODE_PATH=/usr/share/nodejs", "eslint", "--format=unix",
                                "--config=src/html/page/.eslintrc.json", "src/html/page",
                                *files(["tests/unit"], [".mjs"])])
        self.step("layers", self.layers)
        self.step("clang-tidy", self.clang_tidy)

    def test_in_parallel(self) -> bool:
        """Returns whether hotwait was built."""
        built = self.command("build with -Werror", self.configure(self.build),
                             self.compile(self.build))
        if self.command("build with ASan, UBSan and libFuzzer",
                        self.compile(self.sanitize, "--target", "unit", "tools", "fuzz")):
            self.step("unit tests", lambda: self.unit_tests(self.sanitize))
            self.step("fuzzers", self.brief_fuzzers)
        if self.command("build with ThreadSanitizer", self.configure_for_races(),
                        self.compile(self.races, "--target", "unit")):
            self.step("unit tests under ThreadSanitizer", lambda: self.unit_tests(self.races))
        self.step("unit tests of the page", self.page_tests)
        if built:  # One more than the cores, since some tests mostly sleep.
            self.step("parallel end-to-end tests", lambda: self.pytest(
                "parallel", "-m", "parallel", f"-n{self.jobs + 1}", "--dist=loadfile",
                "tests/e2e"))
        return built

    def test(self) -> None:
        linters = Checks(self.build, self.jobs)  # So that a step sees only its own failures.
        with ThreadPoolExecutor(1) as pool:
            linting = pool.submit(linters.lint)
            built = self.test_in_parallel()
            linting.result()
        self.passed += linters.passed
        self.skipped += linters.skipped
        self.failed += linters.failed
        if built:
            self.step("serial end-to-end tests",
                      lambda: self.pytest("serial", "-m", "not parallel", "tests/e2e"))
            print(f"{self.repeated_recordings} recordings repeated after the host stopped a CPU")

    def windows(self) -> None:
        if self.command("build the zip with -Werror",
                        [sys.executable, "scripts/dist_windows.py", f"--build={self.build}",
                         f"--jobs={self.jobs}", "--werror"]) \
                and self.command("build for Linux, to compare with", self.configure(self.build),
                                 self.compile(self.build, "--target", "hotwait")):
            self.step("clang-tidy", self.clang_tidy_for_windows)
            self.step("tests under Wine", lambda: self.pytest("windows", "tests/windows"))

    def fuzz(self, targets: list[str], seconds: int) -> None:
        """The corpus is kept, so each run goes on from the last."""
        folder = self.build / "fuzzing"
        flags = "-DHW_SANITIZE_FLAGS=-O1;-fsanitize-coverage=trace-cmp"
        if self.command("build", self.configure_sanitized(folder, flags),
                        self.compile(folder, "--target", *targets)):
            self.step("fuzzers",
                      lambda: self.fuzzers(folder, targets, lambda _: f"-max_total_time={seconds}"))

    def conclude(self) -> int:
        for name in self.failed:
            print(f"failed: {name}")
        if self.skipped:
            print(f"{self.skipped} skipped")
        print(f"{self.passed} passed, {len(self.failed)} failed")
        return 1 if self.failed else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["format", "fuzz", "lint", "test", "windows"])
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--seconds", type=int, default=300, help="to fuzz each target for")
    parser.add_argument("--targets", nargs="*", help="to fuzz; by default all")
    args = parser.parse_args()
    checks = Checks(args.build.resolve(), args.jobs)
    os.chdir(ROOT)
    if args.action == "format":
        return subprocess.call(["clang-format", "-i", *formatted_files()])
    if args.action == "fuzz":
        checks.fuzz(args.targets or stems("tests/fuzz"), args.seconds)
    elif args.action == "windows":
        checks.windows()
    elif checks.prepare():
        if args.action == "lint":
            checks.lint()
        else:
            with tempfile.TemporaryDirectory(prefix="hotwait-test-", dir="/tmp") as stage:
                os.environ["HOTWAIT_STAGE"] = stage
                checks.test()
    return checks.conclude()


if __name__ == "__main__":
    sys.exit(main())
