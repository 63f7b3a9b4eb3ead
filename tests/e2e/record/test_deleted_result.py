"""A result that the program deletes, moves or replaces while it is being recorded."""
import json
import re
import stat

import pytest

from harness import succeeded

pytestmark = pytest.mark.parallel


def record(hotwait, script, *options, env=None):
    """Returns what hotwait printed. Whatever happens to the result, the status is the script's."""
    env = {"TMPDIR": str(hotwait.folder), **(env or {})}
    return succeeded(hotwait.run("record", *options, "--", "sh", "-c", f"{script}; exit 3",
                                 env=env), 3).stderr


def check_whole(hotwait, path):
    run = json.loads(hotwait.output("report", "threads", "--format", "json", "-r", path))["run"]
    assert (run["exit_status"], run["truncated"]) == (3, False)
    return run


def make_folder(hotwait, name):
    with hotwait.spawn("mkdir", name) as process:
        assert process.wait() == 0
    return hotwait.folder / name


def test_it_is_saved_again_and_summed_up(engine):
    hotwait = engine.hotwait()
    printed = record(hotwait, "rm hotwait-*.hw")
    assert "hotwait-001.hw was removed during the run" in printed
    assert "Saved hotwait-001.hw." in printed
    check_whole(hotwait, "hotwait-001.hw")
    assert stat.S_IMODE((hotwait.folder / "hotwait-001.hw").stat().st_mode) == 0o600


@pytest.mark.parametrize("script, saved_as", [
    ("rm out/a.hw", "out/a.hw"),
    ("mv out/a.hw b.hw", "b.hw"),
    ("mv out old; mkdir out", "old/a.hw"),
    ("ln out/a.hw kept; rm out/a.hw", "out/a.hw"),
    ("rm -r out; mkdir out", "out/a.hw"),
    ("rm -r out", "a.hw"),
    ("rm out/a.hw; chmod a-w out", "a.hw"),
    ("rm out/a.hw; ln -s elsewhere out/a.hw", "out/a-2.hw"),
])
def test_even_a_quiet_recording_says_where_it_is(engine, script, saved_as):
    hotwait = engine.hotwait()
    make_folder(hotwait, "out")
    printed = record(hotwait, script, "-q", "-o", "out/a.hw")
    told = re.fullmatch(r"hotwait: out/a.hw was \w+ during the run, .* (\S+)\.\n", printed)
    assert told and hotwait.folder / told[1] == hotwait.folder / saved_as
    check_whole(hotwait, saved_as)


def test_the_programs_file_of_that_name_is_kept(engine):
    hotwait = engine.hotwait()
    printed = record(hotwait, "rm a.hw; echo mine >a.hw; echo too >a-2.hw", "-o", "a.hw")
    assert "a.hw was replaced during the run" in printed and "Saved a-3.hw." in printed
    assert [(hotwait.folder / name).read_text() for name in ("a.hw", "a-2.hw")] == \
        ["mine\n", "too\n"]
    check_whole(hotwait, "a-3.hw")


def test_what_the_program_writes_into_the_file_itself_is_kept(hotwait):
    script = "until [ $(wc -c <a.hw) -gt 64 ]; do :; done; echo mine >a.hw"
    done = hotwait.run("record", "-o", "a.hw", "--", "sh", "-c", script)
    assert "another program wrote into it" in succeeded(done, 125).stderr
    assert (hotwait.folder / "a.hw").read_text() == "mine\n"


@pytest.mark.parametrize("script, folder", [('rm -r "$PWD"', "spare"),
                                            ('rm -r "$PWD"; mkdir "$PWD"', "work")])
def test_the_working_directory_is_gone(engine, script, folder):
    hotwait = engine.hotwait()
    work, spare = make_folder(hotwait, "work"), make_folder(hotwait, "spare")
    done = hotwait.run("sh", "-c", f"{script}; exit 3", under=["env", "-C", work],
                       env={"TMPDIR": str(spare)})
    path = hotwait.folder / folder / "hotwait-001.hw"
    assert f"saved again as {path}." in succeeded(done, 3).stderr
    check_whole(hotwait, path)


@pytest.mark.parametrize("script, folder", [("rm -r run", "run"), ("rm run/*", "run"),
                                            ("mv run moved", "moved"),
                                            ("rm -r run; echo mine >run", "run-2")])
def test_the_ranks_of_a_job_meet_again(hotwait, script, folder):
    def rank(number):
        return hotwait.spawn(
            "env", f"OMPI_COMM_WORLD_RANK={number}", "OMPI_COMM_WORLD_SIZE=2", "PMIX_NAMESPACE=j",
            hotwait.program, "record", "-o", "run", "sh", "-c", "echo; read x; exit 3")
    with rank(0) as first, rank(1) as second:
        first.stdout.readline(), second.stdout.readline()
        with hotwait.spawn("sh", "-c", script) as cleaner:
            assert cleaner.wait() == 0
        printed = first.communicate()[1] + second.communicate()[1]
    assert "on 2 ranks" in printed and f"{folder}/rank-1.hw." in printed
    assert check_whole(hotwait, folder)["ranks"] == 2


@pytest.mark.parametrize("script, path", [("rm -r r000hs", "r000hs"), ("mv r000hs old", "old")])
def test_a_folder_in_vtunes_style(hotwait, script, path):
    done = succeeded(hotwait.run("-collect", "hotspots", "--", "sh", "-c", f"{script}; exit 3"))
    assert re.search(f"^vtune: Warning: .* during the run, .*/{path}/result.hw", done.stderr, re.M)
    assert "Elapsed Time" in done.stdout
    check_whole(hotwait, path)


@pytest.mark.parametrize("named", [(), ("-r", "live.hw")])
def test_it_can_still_be_steered(engine, workload, header, named):
    hotwait = engine.hotwait()
    with hotwait.start(workload("echo_commands.c", flags=header)) as running:
        running.path.unlink()
        assert running.control("status", *named).startswith("recording")
        assert running.control("stop", *named).endswith(f"saved as {running.path}\n")
        assert running.path.exists()
