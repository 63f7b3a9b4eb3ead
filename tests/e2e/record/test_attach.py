"""`record --pid` records a running process, and leaves it as it was."""
import os
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import (IS_ROOT, TIMEOUT_S, Recording, Running, error_line, only, outcome, succeeded,
                     total)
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
        assert "attached" in Running.next_line(self.recorder.stderr)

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


@pytest.mark.parametrize("obstacle", ["No perf events", "not dumpable"])
def test_without_samples_the_threads_times_remain(server, deny_perf, obstacle):
    if obstacle == "not dumpable":
        server.tell("hide")
    server.attach(launcher=deny_perf() if obstacle == "No perf events" else [])
    server.tell("everywhere")
    server.finish()
    recording = server.recording()
    threads = recording.rows("threads")
    for span in parse_spans(server.printed):
        if span.name in WORK:
            assert only(threads, tid=span.tid)["cpu"] == pytest.approx(span.cpu, abs=0.02)
    assert only(threads, thread="veteran")["wait"] > 0.09
    if obstacle == "No perf events":
        assert only(recording.rows("waits"), function="serve")["wait"] > 0.09
    check_warned(recording, obstacle, "no samples")
    recording.check_wall_adds_up()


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
    assert "not dumpable" in refusal(server.pid, "--engine", "perf")
    assert os.listdir(hotwait.folder) == []


@pytest.mark.parallel
def test_the_command_is_whole_despite_an_empty_argument(hotwait, workload):
    with ExitStack() as stack:
        server = Server(hotwait, workload("server.c"), stack, "", "last")
        server.attach("--duration", "50ms")
        assert server.recording().run["command"].endswith("/server '' last")
