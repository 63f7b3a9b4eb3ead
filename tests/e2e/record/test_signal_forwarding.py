"""Whoever starts hotwait gets what they would have had from the command itself."""
import os
import pty
import select
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from harness import error_line

PATIENCE_S = 20


@contextmanager
def started(hotwait, *command):
    with subprocess.Popen([*hotwait.as_user, hotwait.program, "record", "-q", *command],
                          cwd=hotwait.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          start_new_session=True, text=True) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


class Terminal:
    """A command as the leader of a session on a new terminal."""

    def __init__(self, hotwait, *command):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            os.chdir(hotwait.folder)
            words = [str(word) for word in (*hotwait.as_user, *command)]
            os.execvpe(words[0], words, {"PATH": os.environ["PATH"], "PS1": "$ ", "TERM": "dumb"})
        self.shown = ""

    def type(self, text):
        os.write(self.fd, text.encode())

    def expect(self, text):
        while text not in self.shown:
            assert select.select([self.fd], [], [], PATIENCE_S)[0], self.shown
            self.shown += os.read(self.fd, 4096).decode()
        before, _, self.shown = self.shown.partition(text)
        return before

    def hang_up(self):
        os.close(self.fd)
        for _ in range(PATIENCE_S * 100):
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            if pid:
                return os.waitstatus_to_exitcode(status)
            time.sleep(0.01)
        os.killpg(self.pid, signal.SIGKILL)
        pytest.fail("it outlived its terminal")


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to hotwait", "to the group"])
def test_a_signal_arrives_once(hotwait, workload, send):
    with started(hotwait, workload("signalled.c")) as process:
        assert process.stdout.readline() == "ready\n"
        send(process.pid, signal.SIGINT)
        assert process.communicate(timeout=PATIENCE_S)[0] == "1\n"


@pytest.mark.parallel
def test_an_unusual_signal_is_passed_on(hotwait, workload):
    with started(hotwait, workload("signalled.c")) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGALRM)
        assert process.wait(PATIENCE_S) == 128 + signal.SIGALRM


@pytest.mark.parallel
def test_closing_its_output_is_seen_while_it_runs(hotwait):
    with started(hotwait, "sh", "-c", "echo done; exec >&-; read reply; exit $reply") as process:
        assert process.stdout.read() == "done\n"
        process.stdin.write("7\n")
        process.stdin.close()
        assert process.wait(PATIENCE_S) == 7


@pytest.mark.parallel
def test_a_hangup_ends_the_command(hotwait, workload):
    terminal = Terminal(hotwait, hotwait.program, "-q", workload("signalled.c"))
    terminal.expect("ready")
    assert terminal.hang_up() == 128 + signal.SIGHUP


def test_ctrl_c_ends_a_shells_loop(hotwait):
    shell = Terminal(hotwait, "bash", "--norc", "-i")
    # Not sh, which catches the signal and can lose it at an exec.
    sleeper = "import signal, time; signal.signal(2, signal.SIG_DFL); print(6 * 7); time.sleep(9)"
    shell.type(f"for i in 1 2; do {hotwait.program} -q /usr/bin/python3 -c '{sleeper}'; "
               "echo $((7 * 8)); done\n")
    shell.expect("42\r")
    shell.type("\x03")
    before = shell.expect("$ ")
    shell.type("echo $(($? + 1000))\n")
    assert "56" not in before + shell.expect("1130")
    shell.hang_up()


@pytest.mark.parametrize("command", ["sh -c 'kill -TSTP $$; exit 7'",
                                     "bash --norc -ic 'suspend; exit 7'"])
@pytest.mark.parallel
def test_a_command_that_stops_itself_gives_the_terminal_back(hotwait, command):
    shell = Terminal(hotwait, "bash", "--norc", "-i")
    shell.type(f"{hotwait.program} -q {command}\n")
    shell.expect("Stopped")
    shell.type("fg; echo $(($? + 1000))\n")
    shell.expect("1007")
    shell.hang_up()


@pytest.mark.parametrize("limit", ["--memlock=8000000", "--as=30000000"])
@pytest.mark.parallel
def test_the_programs_limits_on_memory_are_its_own(hotwait, workload, limit):
    recording = hotwait.record("prlimit", limit, workload("signalled.c"), "lock")
    assert recording.run["exit_status"] == 0


def test_a_tiny_limit_on_file_size_is_one_clear_error(hotwait):
    done = hotwait.run("record", "true", under=["prlimit", "--fsize=100000"])
    assert "ulimit -f" in error_line(done, 125)
    assert os.listdir(hotwait.folder) == []


def test_a_shells_other_children_do_not_keep_the_recording_open(hotwait):
    recording = hotwait.record("true", under=["sh", "-c", 'sleep 3 >&- 2>&- & exec "$@"', "sh"])
    assert recording.run["elapsed"] < 1


@pytest.mark.parallel
def test_the_summary_says_when_the_command_itself_ended(hotwait):
    assert "The command itself ended after" in hotwait.record("sh", "-c", "sleep 0.5 &").stderr


def test_a_stop_that_hotwait_shares_is_not_a_short_wait(hotwait, workload):
    with started(hotwait, "-o", "stopped.hw", "sh", "-c",
                 "echo ready; while [ ! -e go ]; do :; done") as process:
        assert process.stdout.readline() == "ready\n"
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(0.5)
        (hotwait.folder / "go").touch()
        os.killpg(process.pid, signal.SIGCONT)
        assert process.wait(PATIENCE_S) == 0
    top = hotwait.output("report", "functions", "--format", "csv", "--limit", 1)
    assert "[short waits]" not in top
