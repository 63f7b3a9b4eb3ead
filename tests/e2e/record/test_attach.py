"""`record --pid` records a running process, and leaves it as it was."""
import errno
import os
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import (IS_ROOT, TIMEOUT_S, Recording, Running, error_line, execute, only, outcome,
                     succeeded, total)
from markup import check_warned
from truth import Truth, assert_close, parse_spans

WORK = ["on_main", "on_old_thread", "on_new_thread", "in_old_child", "in_new_child"]


class Server:
    """workloads/record/server.c, and hotwait's attachments to it."""

    def __init__(self, hotwait, program, stack, *arguments):
        self.hotwait = hotwait
        self.stack = stack
        self.process = stack.enter_context(hotwait.spawn(program, *arguments))
        self.pid = self.process.pid
        self.printed = ""
        self.tell("ready")

    def tell(self, line):
        print(line, file=self.process.stdin, flush=True)
        while (answer := self.process.stdout.readline()) != f"{line}\n":
            assert answer, "it has ended"
            self.printed += answer

    def attach(self, *options, launcher=()):
        self.recorder = self.stack.enter_context(self.hotwait.spawn(
            *launcher, self.hotwait.program, "record", "--pid", self.pid, "-o", "attached.hw",
            *options))
        self.told = ""
        while "attached" not in (line := self.recorder.stderr.readline()):
            assert line, self.told
            self.told += line.strip() + " "

    def recording(self):
        return Recording(self.hotwait, self.hotwait.folder / "attached.hw",
                         succeeded(outcome(self.recorder)))

    def finish(self):
        self.printed += self.process.communicate(timeout=TIMEOUT_S)[0]
        assert self.process.returncode == 7

    def state(self):
        folder = Path(f"/proc/{self.pid}")
        kept = [line for line in (folder / "status").read_text().splitlines()
                if line.startswith(("Sig", "Shd", "Tracer", "Cpus", "Threads"))
                and not line.startswith("SigQ")]
        return kept, (folder / "maps").read_text(), sorted(os.listdir(folder / "fd"))


@pytest.fixture
def server(hotwait, workload):
    with ExitStack() as stack:
        yield Server(hotwait, workload("server.c"), stack)


def test_old_and_new_threads_and_children_are_recorded_until_the_exit(server):
    server.attach()
    server.tell("everywhere")
    server.finish()
    recording = server.recording()
    truth = Truth(parse_spans(server.printed))
    for name in WORK:
        truth.check(recording.function(name), name, ["cpu", "wall_self"])
    assert "before" not in [row["function"] for row in recording.functions]
    assert_close(recording.run["cpu_total"], sum(truth.of(name)["cpu"] for name in WORK))
    assert only(recording.rows("waits"), function="serve")["wait"] > 0.09
    threads = recording.rows("threads")
    assert len(threads) == 5 and only(threads, thread="veteran")["process"] == "server"
    assert recording.run["command"].endswith("/server") and recording.run["exit_status"] is None
    assert "ran on" not in recording.stderr
    recording.check_wall_adds_up()
    recording.check_nothing_is_missing()


def test_without_samples_the_threads_times_and_waits_remain(server, deny_perf):
    server.attach(launcher=deny_perf())
    assert "no samples" in server.told and "--cap-add PERFMON" in server.told
    server.tell("everywhere")
    server.finish()
    recording = server.recording()
    threads = recording.rows("threads")
    for span in parse_spans(server.printed):
        if span.name in WORK:
            assert only(threads, tid=span.tid)["cpu"] == pytest.approx(span.cpu, abs=0.02)
    assert only(threads, thread="veteran")["wait"] > 0.09
    assert only(recording.rows("waits"), function="serve")["wait"] > 0.09
    check_warned(recording, "No perf events", "no samples")
    recording.check_wall_adds_up()


@pytest.mark.parallel
@pytest.mark.skipif(not IS_ROOT, reason="only root can mount")
def test_as_on_stock_ubuntu_it_refuses_at_once_with_the_remedy(server, hotwait, deny_perf):
    if execute(["unshare", "--mount", "true"]).returncode:
        pytest.skip("mount namespaces are refused")
    pretend = ("mount -t tmpfs none /proc/sys/kernel && (cd /proc/sys/kernel && mkdir yama && "
               "echo 4 > perf_event_paranoid && echo 1 > yama/ptrace_scope && "
               f"install -m 0 /dev/null no && mount --bind no /proc/{server.pid}/syscall) && "
               'exec "$@"')
    under = ["unshare", "--mount", "sh", "-c", pretend, "sh", *deny_perf(errno.EACCES)]
    line = error_line(hotwait.run("record", "--pid", server.pid, under=under), 125)
    assert "perf_event_paranoid is 4" in line and "ptrace_scope is 1" in line
    assert "`sudo sysctl kernel.perf_event_paranoid=2`" in line
    assert os.listdir(hotwait.folder) == []
    check_warned(hotwait.record("true", under=under), "No perf events", "paranoid is 4",
                 "`sudo sysctl kernel.perf_event_paranoid=2`")


@pytest.mark.parallel
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "stop", "duration", "SIGKILL"])
def test_the_process_is_left_as_it_was(server, hotwait, ending):
    before = server.state()
    server.attach(*["--duration", "50ms"] * (ending == "duration"))
    if ending == "stop":
        assert "whole" in hotwait.output("control", "stop")
    elif ending != "duration":
        server.recorder.send_signal(getattr(signal, ending))
    server.recorder.wait(TIMEOUT_S)
    assert server.state() == before
    if ending != "SIGKILL":
        recording = server.recording()
        assert "the program ran on" in " ".join(recording.stderr.split())
        assert recording.run["truncated"] is False and len(recording.rows("threads")) == 3
    server.tell("ready")


@pytest.mark.parallel
def test_threads_that_start_while_it_attaches_count_once(server):
    server.tell("churn")
    server.attach()
    server.tell("await_successors")
    server.recorder.terminate()
    recording = server.recording()
    threads = recording.rows("threads")
    tids = [row["tid"] for row in threads]
    assert len(tids) == len(set(tids)) >= 3 + 200 + 20
    assert total(threads, "cpu") < recording.run["elapsed"]


@pytest.mark.parallel
def test_a_process_whose_main_thread_has_left(server):
    server.tell("leave_main")
    server.attach()
    server.tell("on_main")
    server.finish()
    assert all("obey" in stack for stack in server.recording().stacks("on_main"))


@pytest.mark.parallel
def test_a_jit_that_named_its_code_long_ago(hotwait):
    script = ("function hot() { let x = 1; for (let i = 0; i < 1e6; i++) x = x * 3 | 1; return x }"
              "for (let i = 0; i < 50; i++) hot();"
              "setTimeout(() => { console.log('warm'); setInterval(hot, 0) }, 100)")
    with hotwait.spawn("node", "--perf-basic-prof", "-e", script) as node:
        try:
            assert Running.next_line(node.stdout) == "warm\n"
            hotwait.output("record", "--pid", node.pid, "--duration", "200ms")
        finally:
            os.unlink(f"/tmp/perf-{node.pid}.map")
    assert "JS:*hot" in hotwait.output("report", "functions")


@pytest.mark.parallel
def test_what_cannot_be_attached_to_is_one_clear_error(server, hotwait):
    def refusal(*words):
        return error_line(hotwait.run("record", "--pid", *words), 125)

    thread = max(map(int, os.listdir(f"/proc/{server.pid}/task")), key=server.pid.__ne__)
    assert f"--pid {server.pid}" in refusal(thread)
    assert "no process" in refusal(2**31 - 1)
    assert "not both" in refusal(server.pid, "true")
    assert "--pid" in refusal("server")
    if IS_ROOT:
        assert "another user's" in refusal(os.getpid())
    server.tell("hide")
    for engine in "auto", "perf":
        assert "is not dumpable" in refusal(server.pid, "--engine", engine)
    assert os.listdir(hotwait.folder) == []


@pytest.mark.parallel
def test_the_command_is_whole_despite_an_empty_argument(hotwait, workload):
    with ExitStack() as stack:
        server = Server(hotwait, workload("server.c"), stack, "", "last")
        server.attach("--duration", "50ms")
        assert server.recording().run["command"].endswith("/server '' last")
