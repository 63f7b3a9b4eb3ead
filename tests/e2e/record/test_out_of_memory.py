"""With too little memory hotwait drops what is dear, keeps the samples and waits for the end."""
import re
from pathlib import Path

import pytest

from harness import IS_ROOT, Recording, error_line, execute, output_of, succeeded

parallel = pytest.mark.parallel
MIB = 1 << 20
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


@pytest.fixture(scope="module")
def flood(workload, header):
    return workload("event_flood.c", flags=header)


@pytest.fixture(scope="module")
def refusing(workload):
    """refusing(FROM=9, COUNT=1) is an environment in which those of hotwait's allocations fail."""
    library = workload("refuse_memory.c", flags=["-shared", "-fPIC"], name="refuse_memory.so")
    return lambda **how: {"LD_PRELOAD": str(library),
                          **{f"REFUSE_{name}": str(value) for name, value in how.items()}}


def record(hotwait, *command, options=(), **how):
    done = hotwait.run("record", "-o", "run.hw", *options, "--", *command, **how)
    return Recording(hotwait, hotwait.folder / "run.hw", succeeded(done, 7))


def dropped(recording):
    return re.findall(r"dropped all (\w+)|(ended the recording)",
                      " ".join(recording.run["warnings"]))


@pytest.mark.parametrize("limit", ["as", "data"])
def test_lock_events_go_and_the_samples_stay(engine, flood, limit):
    recording = record(engine.hotwait(), flood, "locks", 1000000, options=["--lock-stats"],
                       under=["prlimit", f"--{limit}={90 * MIB}"])
    assert dropped(recording) == [("lock", "")]
    assert (recording.run["exit_status"], recording.run["truncated"]) == (7, False)
    assert recording.function("after_the_flood")["cpu"] > 0.05
    assert "Contended locks   not known" in recording.stderr
    assert "No thread waited" not in recording.text("locks")
    assert all(row["acquired"] is None for row in recording.rows("locks"))


def test_tasks_go_when_it_is_they_that_are_dear(engine, flood):
    recording = record(engine.hotwait(), flood, "tasks", 400000,
                       under=["prlimit", f"--as={90 * MIB}"])
    assert dropped(recording) == [("tasks", "")]
    assert recording.run["exit_status"] == 7
    assert recording.rows("tasks") == [], "the first of them would pass for all"
    assert "Not known" in recording.text("tasks")


@parallel
def test_nothing_goes_while_there_is_room(hotwait, flood):
    recording = record(hotwait, flood, "locks", 20000, under=["prlimit", f"--as={90 * MIB}"])
    assert dropped(recording) == []
    assert "none to speak of" in recording.stderr


CGROUPS = {
    "0::": "echo {0} >memory.max; echo 0 >memory.swap.max; "
           "printf 'anon {1}\\nfile {0}\\n' >memory.stat",
    ":memory:": "mkdir memory; cd memory; echo {0} | tee memory.limit_in_bytes "
                ">memory.memsw.limit_in_bytes; printf 'rss 0\\ntotal_rss {1}\\n' >memory.stat",
}


def in_cgroup(version, room):
    """A launcher under which /sys/fs/cgroup is a private fake, with so much room below a limit."""
    launcher = ["unshare", "--mount", *([] if IS_ROOT else ["--map-root-user"])]
    if version not in Path("/proc/self/cgroup").read_text():
        pytest.skip("this system does not use that version of cgroups")
    if execute([*launcher, "mount", "-t", "tmpfs", "none", "/sys/fs/cgroup"]).returncode:
        pytest.skip("mount namespaces are not allowed here")
    files = CGROUPS[version].format(256 * MIB, 252 * MIB - room)
    return [*launcher, "sh", "-ec", "mount -t tmpfs none /sys/fs/cgroup; "
            f'(cd /sys/fs/cgroup; {files}); exec "$@"', "sh"]


@pytest.mark.parametrize("version", CGROUPS)
def test_a_cgroups_limit_counts_and_hotwait_is_the_one_to_be_killed(hotwait, flood, version):
    script = f"cat /proc/$PPID/oom_score_adj /proc/$$/oom_score_adj; {flood} locks 600000"
    recording = record(hotwait, "sh", "-c", script, under=in_cgroup(version, 24 * MIB))
    assert dropped(recording) == [("lock", "")]
    assert recording.stdout == "1000\n" + Path("/proc/self/oom_score_adj").read_text()


@parallel
def test_under_a_cgroups_limit_on_tasks_hotwait_takes_few(hotwait):
    program = ("import os, threading, time\n"
               "for _ in range(200): threading.Thread(target=time.sleep, args=[9], "
               "daemon=True).start()\n"
               "time.sleep(0.2); print(len(os.listdir(f'/proc/{os.getppid()}/task')))")
    launcher = in_cgroup("0::", 200 * MIB)
    limited = [*launcher[:-2], launcher[-2].replace("echo 0 >", "echo 512 >pids.max; echo 0 >"),
               "sh"]
    free, few = (int(hotwait.record("python3", "-c", program, under=under).stdout)
                 for under in (launcher, limited))
    assert few <= 4 < free


@parallel
def test_with_no_room_left_it_stops_and_waits(engine):
    script = (f"prlimit --pid $PPID --data=$(($(awk '/VmData/ {{print $2}}' /proc/$PPID/status) "
              f"* 1024 + {2 * MIB})):; sleep 0.3; prlimit --pid $PPID --data={90 * MIB}:; "
              "echo last words >&2; exit 7")
    recording = record(engine.hotwait(), "sh", "-c", script,
                       under=["prlimit", f"--data={90 * MIB}"])
    assert dropped(recording) == [("", "ended the recording")]
    assert recording.stderr.startswith("last words\n") and "Saved run.hw." in recording.stderr


@parallel
def test_too_little_to_begin_with_is_refused(hotwait):
    limits = ["prlimit", f"--data={14 * MIB}", f"--stack={8 * MIB}"]
    done = hotwait.run("touch", "ran", under=limits)
    assert "too little memory to record; raise `ulimit -d`\n" in error_line(done, 125)
    assert list(hotwait.folder.iterdir()) == []


@parallel
@pytest.mark.parametrize("count", [1, 1 << 40], ids=["once", "for good"])
def test_any_allocation_may_fail(engine, refusing, count):
    command = ["record", "-o", "run.hw", "--", "sh", "-c", "sleep 0.02; : >ended; exit 7"]
    total = int(engine.hotwait().run(*command, env=refusing()).stderr.split()[-1])
    told = ""
    for first in sorted({round(total ** (0.4 + 0.05 * step)) for step in range(12)}):
        hotwait = engine.hotwait()
        done = hotwait.run(*command, env=refusing(FROM=first, COUNT=count))
        if done.returncode == 125:
            assert list(hotwait.folder.iterdir()) == [], "it gave up after the start"
            continue
        assert "Saved run.hw." in succeeded(done, 7).stderr
        assert (hotwait.folder / "ended").exists()
        assert "damaged" not in done.stderr + hotwait.output("report", "functions")
        told += done.stderr
    assert "memory" in told


@parallel
@pytest.mark.parametrize("options", [(), ("--duration", "1ms")])
def test_a_summary_that_fails_keeps_the_status(engine, refusing, options):
    recording = record(engine.hotwait(), "sh", "-c", "sleep 0.2; echo ended >&2; exit 7",
                       options=options, env=refusing(READING=1))
    assert recording.stderr == "ended\nhotwait: too little memory for a summary. Saved run.hw.\n"
    assert not recording.run["truncated"]


@parallel
@pytest.mark.parametrize("switch, status", [("-no-return-app-exitcode", 0),
                                            ("-return-app-exitcode", 7)])
def test_likewise_in_vtunes_style(hotwait, refusing, switch, status):
    done = hotwait.run("-collect", "hotspots", switch, "--", "sh", "-c", "exit 7",
                       env=refusing(READING=1))
    assert re.search("^vtune: Warning: too little memory .*/r000hs/result.hw.$",
                     succeeded(done, status).stderr, re.M)


@parallel
def test_a_summary_that_cannot_read_the_result_keeps_the_status(hotwait):
    done = hotwait.run("record", "-o", "run.hw", "--", "sh", "-c", "chmod 200 run.hw; exit 7")
    assert "the result is saved as run.hw" in error_line(done, 7)


@parallel
@pytest.mark.parametrize("compression", ["none", "zlib", "zstd"])
def test_debug_data_without_room_is_not_called_damaged(hotwait, flood, refusing, compression):
    program, strings = hotwait.folder / "program", hotwait.folder / "strings"
    output_of("objcopy", f"--dump-section=.debug_str={strings}", flood, program)
    with strings.open("ab") as more:
        more.write(b"".join(b"%d\0" % number for number in range(20000)) + bytes(16 * MIB))
    output_of("objcopy", f"--update-section=.debug_str={strings}", program)
    if execute(["objcopy", f"--compress-debug-sections={compression}", program]).returncode:
        pytest.skip(f"objcopy lacks {compression}")
    recording = record(hotwait, program, "locks", 0, env=refusing(SIZE=16 * MIB))
    warnings = " ".join(recording.run["warnings"])
    assert f"too little memory for the debug data in {program}" in warnings
    assert "damaged" not in warnings


@parallel
def test_a_result_that_does_not_fit_says_what_it_needs(hotwait, flood):
    record(hotwait, flood, "locks", 1000000)
    line = error_line(hotwait.run("report", "-r", "run.hw", "--format", "csv",
                                  under=["prlimit", f"--as={60 * MIB}"]), 1)
    need, = re.findall(r"^hotwait: too little memory for run.hw, which needs over (\d+) MB; ", line)
    peak_kb = succeeded(hotwait.run("report", "-r", "run.hw", under=["python3", "-c", PEAK])).stdout
    assert 60 < int(need) <= int(peak_kb) / 1000 < 3 * int(need)
