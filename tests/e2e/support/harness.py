"""Runs an installed hotwait as an ordinary user, and reads its reports."""
import csv
import fcntl
import io
import json
import os
import pty
import pwd
import re
import select
import shutil
import signal
import struct
import subprocess
import tempfile
import termios
import tty
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from truth import parse_spans

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("HOTWAIT_BUILD", ROOT / "build")).resolve()
# Where `make test-findings` gathers a result of each command that a test records.
KEPT = os.environ.get("HOTWAIT_KEEP")
IS_ROOT = os.geteuid() == 0
TIMEOUT_S = 60
# The same for every user, and free of tool chains in a home folder that `nobody` cannot enter.
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TERM": "xterm"}
# With no signal to queue, no timer moves kernel time onto functions.
NO_TIMER = ["prlimit", "--sigpending=0"]
VIEWS = ("summary", "functions", "tree", "callers", "threads", "modules", "waits")


def wait_for(process):
    """Popen.wait polls if it has a timeout, and so returns up to 50 ms late."""
    with open(os.pidfd_open(process.pid), "rb", buffering=0) as ended:
        if not select.select([ended], [], [], TIMEOUT_S)[0]:
            raise subprocess.TimeoutExpired(process.args, TIMEOUT_S)
    process.wait()


def execute(command, cwd=None, env=None, stdin="", stdout=None, stderr=None):
    """Runs a command to its end, and then ends whatever it left behind.

    Output goes to files, since a child that outlives the command would keep a pipe open."""
    command = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as given, \
            tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as out, \
            tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as err:
        given.write(stdin)
        given.seek(0)
        process = subprocess.Popen(command, cwd=cwd, env={**ENVIRONMENT, **(env or {})},
                                   stdin=given, stdout=stdout or out, stderr=stderr or err,
                                   start_new_session=True)
        try:
            wait_for(process)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(command, process.returncode, out.read(), err.read())


def outcome(process):
    """Closes the input of a process on pipes, and waits for the end of its output."""
    out, err = process.communicate(timeout=TIMEOUT_S)
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def succeeded(done, status=0):
    assert done.returncode == status, \
        f"{' '.join(done.args)}: exit status {done.returncode}\n{done.stderr}"
    return done


def made_once(path, make):
    """Calls make(path), unless this or another process that shares the stage has."""
    path.parent.mkdir(exist_ok=True)
    with open(path.with_name(f".{path.name}.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            make(path)
    return path


def output_of(*command, **how):
    return succeeded(execute(command, **how)).stdout


def error_line(done, status):
    """Asserts that a command failed with this status and one line on stderr, and returns it."""
    succeeded(done, status)
    assert done.stdout == ""
    assert done.stderr.endswith("\n") and done.stderr.count("\n") == 1, done.stderr
    return done.stderr


def total(rows, *columns):
    return sum(row[column] or 0 for row in rows for column in columns)


def only(rows, **wanted):
    """The one row with these values."""
    found = [row for row in rows if all(row[key] == value for key, value in wanted.items())]
    assert len(found) == 1, \
        f"{len(found)} rows have {wanted}: {[[row[key] for key in wanted] for row in rows[:40]]}"
    return found[0]


def chains(rows):
    """Each row of a tree, with the rows from it up to its root."""
    by_id = {row["id"]: row for row in rows}
    for row in rows:
        chain = [row]
        while chain[-1]["parent"] is not None:
            chain.append(by_id[chain[-1]["parent"]])
        yield row, chain


class Hotwait:
    """An installed hotwait and a fresh folder to run it in. Root hides permission faults, so it
    runs as `nobody` unless `privileged`. `launcher` is a command that it always runs under."""

    def __init__(self, program, parent, privileged=False, launcher=()):
        self.program = program
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        self.as_user = []
        if IS_ROOT and not privileged:
            user = pwd.getpwnam("nobody")
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            self.as_user = ["setpriv", f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}",
                            "--clear-groups", "--"]
        self.as_user += launcher

    def run(self, *args, under=(), env=None, **how):
        """`under` is a command that starts hotwait, before privilege is dropped."""
        return execute([*under, *self.as_user, self.program, *args], cwd=self.folder,
                       env={"HOME": str(self.folder), **(env or {})}, **how)

    def output(self, *args, **how):
        return succeeded(self.run(*args, **how)).stdout

    def on_terminal(self, *args, stream="stdout", columns=100, **how):
        """What a successful command writes to a terminal on that stream."""
        ours, theirs = pty.openpty()
        tty.setraw(theirs)  # So that every carriage return is hotwait's own.
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))

        def read_all():
            shown = b""
            with suppress(OSError):  # EIO is a terminal's end of file.
                while data := os.read(ours, 65536):
                    shown += data
            os.close(ours)
            return shown.decode()

        with ThreadPoolExecutor(1) as pool:
            shown = pool.submit(read_all)
            try:
                succeeded(self.run(*args, **{stream: theirs}, **how))
            finally:
                os.close(theirs)
            return shown.result()

    def record(self, *command, options=(), status=0, **how):
        path = self.folder / f"run-{len(list(self.folder.glob('run-*.hw'))) + 1}.hw"
        done = succeeded(self.run("record", "-o", path, *options, "--", *command, **how), status)
        return Recording(self, path, done)

    @contextmanager
    def spawn(self, *command, under=()):
        """Starts any command as the user, on pipes, and in the end kills what is left of it."""
        with subprocess.Popen([str(word) for word in (*under, *self.as_user, *command)],
                              cwd=self.folder, text=True,
                              env={**ENVIRONMENT, "HOME": str(self.folder)}, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                              start_new_session=True) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    @contextmanager
    def start(self, *command, options=()):
        """Records a program that answers each line of its input, such as echo_commands.c."""
        path = self.folder / "live.hw"
        with self.spawn(self.program, "record", "-o", path, *options, "--", *command) as process:
            yield Running(self, path, process)


class Running:
    """A recording under way. `process` is the recorder."""

    def __init__(self, hotwait, path, process):
        self.hotwait = hotwait
        self.path = path
        self.process = process
        self.tell("ready")

    @staticmethod
    def next_line(stream):
        assert select.select([stream], [], [], TIMEOUT_S)[0], "nothing was printed"
        return stream.readline()

    def tell(self, *lines):
        for line in lines:
            print(line, file=self.process.stdin, flush=True)
            assert self.next_line(self.process.stdout) == f"{line}\n"

    def control(self, *words):
        return self.hotwait.output("control", *words)

    def finish(self, status):
        return Recording(self.hotwait, self.path, succeeded(outcome(self.process), status))


def keep(path, command):
    """One result stands for all whose commands differ only in their folders and numbers."""
    words = [Path(str(word)).name for word in command]
    line = re.sub(r"\b\d[\d.]*\b", "N", " ".join(words).rpartition(" -- ")[2])
    name = f"{re.sub(r'[^a-zA-Z0-9]+', '-', line)[:60]}-{zlib.crc32(os.fsencode(line)):08x}.hw"
    with suppress(FileNotFoundError, FileExistsError):
        (shutil.copytree if Path(path).is_dir() else shutil.copy)(path, Path(KEPT, name))


class Recording:
    """A result, and what was printed while it was made."""

    made = 0

    def __init__(self, hotwait, path, done):
        Recording.made += 1
        self.hotwait = hotwait
        self.path = path
        self.stdout = done.stdout
        self.stderr = done.stderr
        self.args = done.args
        if KEPT:
            keep(path, self.args)

    @cached_property
    def spans(self):
        assert "PYTEST_XDIST_WORKER" not in os.environ, \
            "a test that compares times with the truth must not be marked parallel"
        return parse_spans(self.stdout)

    @cached_property
    def run(self):
        return self.json("threads")["run"]

    @property
    def complaints(self):
        """The warnings, but for the one about brief threads. That is given once they have run for
        10 ms in all, which on a busy machine any few may."""
        return [text for text in self.run["warnings"] if "sampling periods" not in text]

    @cached_property
    def functions(self):
        return self.rows("functions")

    def function(self, name, **wanted):
        return only(self.functions, function=name, **wanted)

    def report(self, view, *options):
        """The finished process, whatever its status."""
        return self.hotwait.run("report", view, "-r", self.path, *options)

    def text(self, view, *options):
        return succeeded(self.report(view, *options)).stdout

    def json(self, view, *options):
        return json.loads(self.text(view, "--format", "json", *options))

    def rows(self, view, *options):
        return self.json(view, *options)["rows"]

    def csv(self, view, *options):
        """The header, then the rows."""
        return list(csv.reader(io.StringIO(self.text(view, "--format", "csv", *options))))

    def stacks(self, name):
        """Each path by which the function was reached, as names from it outwards."""
        return [[link["function"] for link in chain]
                for row, chain in chains(self.rows("tree")) if row["function"] == name]

    def check_wall_adds_up(self):
        wall, elapsed = total(self.functions, "wall_self"), self.run["elapsed"]
        recorded = elapsed - self.run["paused"]
        assert abs(wall - recorded) <= 0.005 * recorded, f"wall_self sums to {wall} of {recorded} s"

    def check_cpu_adds_up(self):
        cpu, counted = total(self.rows("threads"), "cpu", "spin"), self.run["cpu_total"]
        assert abs(cpu - counted) <= 0.03 * counted, f"cpu and spin sum to {cpu} of {counted} s"

    def check_nothing_is_missing(self):
        assert self.run["lost"] == 0
        assert self.run["complete_stacks"] >= 0.99
        assert self.run["truncated"] is False
