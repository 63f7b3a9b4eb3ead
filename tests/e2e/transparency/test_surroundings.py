"""Namespaces, shifted clocks and libraries that pass the wrappers by change nothing in a result.
Where something does go missing, one warning names the cause."""
import errno

import pytest

from harness import error_line, execute, only
from markup import check_warned
from truth import assert_close, check_time, spent

USER = ["unshare", "--map-root-user"]
PIDS = [*USER, "--pid", "--fork"]
TIME = [*USER, "--time", "--fork", "--monotonic"]
FAKED = ["faketime", "2020-01-01 00:00:00"]
CLOCK_SOURCE = "/sys/devices/system/clocksource/clocksource0/current_clocksource"


def after(script):
    """Runs a script in a mount namespace, and then a command."""
    return [*USER, "--mount", "sh", "-c", f'{script} && exec "$@"', "sh"]


# What hotwait runs under, and what it is told to run the program under.
SURROUNDINGS = {
    "users": ([], USER),
    "pids": ([], PIDS),
    "pids and their proc": ([], [*PIDS, "--mount-proc"]),
    "pids in pids": ([], [*PIDS, "--mount-proc", "unshare", "--pid", "--fork"]),
    "mounts": ([], after("mount -t tmpfs none /dev/shm")),
    "both a day ahead": ([*TIME, "86400"], []),
    "both behind": ([*TIME, "-5"], []),
    "program ahead, with no cycle counter": (after(f"mount --bind /dev/null {CLOCK_SOURCE}"),
                                             [*TIME, "86400"]),
    "program under faketime": ([], FAKED),
    "both under faketime": (FAKED, []),
}


def need(hotwait, *launcher):
    if "unshare" in launcher and execute([*hotwait.as_user, *launcher, "true"]).returncode:
        pytest.skip("such namespaces are refused")


@pytest.fixture(scope="module")
def ledger(workload, header):
    return workload("ledger.c", flags=header)


def check_samples(recording, engine):
    for name in "post_entries", "audit":
        burnt = sum(span.cpu for span in recording.spans if span.name == name)
        assert_close(recording.function(name)["cpu"], burnt, name, engine.slack)


@pytest.mark.parametrize("case", SURROUNDINGS)
def test_the_result_is_the_same(engine, ledger, case):
    outside, inside = SURROUNDINGS[case]
    hotwait = engine.hotwait()
    need(hotwait, *outside, *inside)
    hotwait.as_user += outside
    recording = hotwait.record(*inside, ledger, options=["-q"])
    check_samples(recording, engine)
    lock = only(recording.rows("locks", "--group-by", "holder"), lock="ledger_lock")
    assert (lock["holder"], lock["wait_count"]) == ("post_entries", 4)
    check_time(lock["waited"], spent(recording, "read_balance"), engine.slack)
    check_time(recording.function("settle")["wait"], spent(recording, "settle"), engine.slack)
    tasks = recording.json("tasks")
    check_time(only(tasks["rows"], task="auditing")["total"], spent(recording, "audit"))
    check_time(tasks["run"]["paused"], spent(recording, "paused"))
    assert not [warning for warning in tasks["run"]["warnings"] if "unseen" in warning]


@pytest.mark.parallel
def test_brief_lives_in_two_pid_namespaces_keep_their_tasks(engine, workload, header):
    hotwait = engine.hotwait()
    need(hotwait, *PIDS, "--mount-proc")
    recording = hotwait.record("sh", "-c", '"$@" & "$@"; wait', "sh", *PIDS, "--mount-proc",
                               workload("mayflies.c", flags=header), options=["-q"])
    tasks = recording.rows("tasks")
    assert [only(tasks, task=name)["count"] for name in ("in_thread", "in_process")] == [80, 80]
    # Each lives once, beside the shell and two each of unshare and of its child.
    assert len(recording.rows("threads", "--expand")) == 160 + 5


@pytest.mark.parametrize("ending", [[], ["close"]])
def test_a_library_that_goes_past_the_wrappers_is_sampled_and_named(
        engine, workload, header, ending):
    library = workload("ledger.c", flags=[*header, "-shared", "-fPIC"], name="libledger.so")
    recording = engine.hotwait().record(workload("deep_binder.c"), library, *ending, options=["-q"])
    check_samples(recording, engine)
    check_warned(recording, "libledger.so calls libc past", "who held its locks")


@pytest.mark.parametrize("launcher, cause", [
    ([*USER, "--net"], "network namespace"),
    (after("mount -t tmpfs none /proc"), "no /proc"),
    (after('mount -t tmpfs none "${LD_PRELOAD%/*}"'), "hides hotwait's runtime")])
def test_a_sandbox_that_keeps_the_runtime_out_is_named(engine, launcher, cause):
    hotwait = engine.hotwait()
    need(hotwait, *USER, "--net", "--mount")
    recording = hotwait.record(*launcher, "sleep", "0.25", options=["-q"])
    check_warned(recording, "went unseen")
    check_warned(recording, cause)


@pytest.mark.parallel
def test_a_stranger_is_not_given_the_shared_memory(hotwait):
    knock = ("import socket, sys; s = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET);"
             "s.connect('\\0hotwait-door-' + sys.argv[1][::-1]);"
             "print(len(socket.recv_fds(s, 1, 1)[1]), flush=True)")
    script = ('name=$(echo $HOTWAIT_CHANNEL | cut -d: -f1); echo $name; python3 -c "$0" $name;'
              "read line")
    with hotwait.spawn(hotwait.program, "record", "sh", "-c", script, knock) as recorder:
        name, given_to_its_own = (recorder.stdout.readline().strip() for _ in range(2))
        stranger = execute([*hotwait.as_user, "python3", "-c", knock, name])
    assert (given_to_its_own, stranger.stdout) == ("1", "0\n")


@pytest.mark.parallel
def test_a_kernel_like_gvisors_is_refused(new_hotwait, deny_perf):
    """It has no perf events, and its /proc has neither `schedstat` nor `syscall`."""
    launcher = [*after("mount -t tmpfs none /proc && mkdir /proc/self"), *deny_perf(errno.ENODEV)]
    need(new_hotwait(), *launcher)
    hotwait = new_hotwait(launcher=launcher)
    assert "gVisor" in error_line(hotwait.run("record", "touch", "ran"), 125)
    assert "gVisor" in hotwait.output("doctor")
    assert not list(hotwait.folder.iterdir())


@pytest.mark.parallel
def test_the_proc_of_another_pid_namespace_is_refused(hotwait):
    need(hotwait, *PIDS)
    hotwait.as_user += PIDS
    assert "--mount-proc" in error_line(hotwait.run("record", "true"), 125)
