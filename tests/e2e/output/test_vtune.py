"""VTune's command line: what scripts parse, and that its figures are those of our own views."""
import csv
import io
import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from harness import Running, error_line, execute, only, outcome, output_of, succeeded, total
from pytest import approx
from truth import parse_spans

parallel = pytest.mark.parallel
TIMES = ["CPU Time", "CPU Time:Effective Time", "CPU Time:Spin Time", "CPU Time:Overhead Time"]
DETAILS = ["Module", "Function (Full)", "Source File", "Start Address"]
COMMAS = ("-format", "csv", "-csv-delimiter", "comma")


def same(seconds):
    """Each of a few dozen rows is rounded to a microsecond."""
    return approx(seconds, abs=3e-5)


def column(rows, title):
    return [float(row[title]) for row in rows]


class Sums(Counter):
    def __eq__(self, other):
        return all(self[name] == same(other[name]) for name in {*self, *other})


def sums(rows, key, amount):
    found = Sums()
    for row in rows:
        found[str(row[key])] += float(row[amount])
    return found


def metrics(summary):
    return dict(re.findall(r"^( *[A-Z][\w ]+): (.*)$", summary, re.MULTILINE))


def collected(hotwait, analysis, program):
    done = succeeded(hotwait.run("-collect", analysis, "-r", "r1", "--", program))

    def text(report, *options):
        return hotwait.output("-report", report, "-r", "r1", *options)

    def ours(view, *options):
        return json.loads(hotwait.output("report", view, "r1", "--format=json", *options))

    return SimpleNamespace(
        hotwait=hotwait, done=done, text=text, run=ours("threads")["run"],
        ours=lambda *words: ours(*words)["rows"],
        rows=lambda *words: list(csv.DictReader(io.StringIO(text(*words, *COMMAS)))))


@pytest.fixture(scope="module")
def app(workload):
    return workload("two_callers.c")


@pytest.fixture(scope="module")
def hotspots(new_hotwait, app):
    return collected(new_hotwait(), "hotspots", app)


@pytest.fixture(scope="module")
def threading(new_hotwait, app):
    return collected(new_hotwait(), "threading", app)


def test_a_script_gets_what_the_program_measured(hotspots):
    spans = parse_spans("\n".join(re.findall(r"^\{.*", hotspots.done.stdout, re.MULTILINE)))
    rows = hotspots.rows("hotspots")
    assert rows[0]["Function"] == "leaf"
    measured = sum(span.cpu for span in spans if span.name == "leaf")
    assert float(rows[0]["CPU Time"]) == approx(measured, rel=0.1)


@parallel
def test_hotspots_are_our_functions(hotspots, app):
    rows = hotspots.rows("hotspots")
    assert list(rows[0]) == ["Function", *TIMES, *DETAILS]
    assert column(rows, "CPU Time") == sorted(column(rows, "CPU Time"), reverse=True)
    assert all(re.fullmatch(r"0\.0|\d+\.\d{6}", row[title]) for row in rows for title in TIMES)
    assert sums(rows, "Function", TIMES[1]) == sums(hotspots.ours("functions"), "function",
                                                    "cpu_self")
    threads = hotspots.ours("threads")
    assert sum(column(rows, TIMES[2])) == same(total(threads, "spin")) != 0
    assert sum(column(rows, "CPU Time")) == same(total(threads, "cpu", "spin"))
    address = re.search(r"^0*(\w+) t leaf$", output_of("nm", app), re.MULTILINE)[1]
    assert [only(rows, Function="leaf")[title] for title in DETAILS] == \
        ["two_callers", "leaf", "two_callers.c", f"0x{address}"]


@parallel
def test_collection_prints_status_lines_and_the_summary(hotspots):
    assert hotspots.done.stderr.splitlines()[:3] == [
        "vtune: Collection started.", "vtune: Collection stopped.",
        f"vtune: Using result path `{hotspots.hotwait.folder}/r1'"]
    summary = hotspots.text("summary")
    assert hotspots.done.stdout.endswith(summary)
    found, threads = metrics(summary), hotspots.ours("threads")
    assert found["Elapsed Time"] == f"{hotspots.run['elapsed']:.3f}s"
    assert found["    CPU Time"] == f"{total(threads, 'cpu', 'spin'):.3f}s"
    assert found["        Spin Time"] == f"{total(threads, 'spin'):.3f}s"
    assert (found["    Total Thread Count"], found["    Paused Time"]) == ("2", "0s")
    assert re.search(r"Top Hotspots\nFunction +Module +CPU Time  % of CPU Time\(%\)\n[- ]+\nleaf ",
                     summary)
    assert "\n | " in summary
    assert "\n | " not in hotspots.text("summary", "-report-knob", "show-issues=false")


@parallel
def test_the_summary_as_csv(hotspots):
    rows = list(csv.reader(io.StringIO(hotspots.text("summary", "-limit", "1", *COMMAS))))
    assert rows[0] == ["Hierarchy Level", "Metric Name", "Metric Value"]
    assert rows[1] == ["0", "Elapsed Time", f"{hotspots.run['elapsed']:.6f}"]
    leaf, others = [row for row in rows if row[1] in ("leaf", "[Others]")]
    assert others[2] == "N/A" and float(leaf[3]) + float(others[3]) == same(float(rows[2][2]))


@parallel
def test_threading_shows_waits(threading):
    waits = threading.ours("waits")
    rows = threading.rows("hotspots")
    assert sums(rows, "Function", "Wait Time") == sums(waits, "function", "wait")
    assert sum(column(rows, "Wait Count")) == total(waits, "wait_count")
    summary, cpus = threading.text("summary"), threading.run["cpus"]
    found = metrics(summary)
    poor = sum(total(threading.ours("threads", "--working", str(count)), "wait")
               for count in range(min(cpus // 2, 2) + 1))
    assert found["    Wait Time with poor CPU Utilization"].startswith(f"{poor:.3f}s (")
    used = total(threading.ours("threads"), "cpu") / threading.run["elapsed"]
    assert found["Effective CPU Utilization"] == \
        f"{100 * used / cpus:.1f}% ({used:.3f} out of {cpus} logical CPUs)"
    assert re.search(r"Top Waiting Objects\nSync Object .*\n(.+\n)+sleep ", summary)


@parallel
@pytest.mark.parametrize("key, title, view, ours", [
    ("thread-id", "TID", "threads", "tid"), ("process", "Process", "threads", "process"),
    ("process-id", "PID", "threads", "pid"), ("module", "Module", "modules", "module"),
    ("function-only", "Function", "functions", "function"),
])
def test_grouping(hotspots, key, title, view, ours):
    rows = hotspots.rows("hotspots", "-group-by", key)
    assert list(rows[0])[:2] == [title, "CPU Time"]
    assert sums(rows, title, TIMES[1]) == \
        sums(hotspots.ours(view), ours, "cpu" if view == "threads" else "cpu_self")


@parallel
def test_a_filter_selects_own_time(hotspots):
    every = hotspots.rows("hotspots")
    assert hotspots.rows("hotspots", "-filter=function=outer", "-filter", "function=hold",
                         "-filter", "function=never_ran") == \
        [row for row in every if row["Function"] in ("outer", "hold")]
    assert hotspots.rows("hotspots", "-filter", "function!=outer") == \
        [row for row in every if row["Function"] != "outer"]
    helper = only(hotspots.ours("functions", "--thread", "helper*", "--group-by", "thread"),
                  function="leaf")
    row, = hotspots.rows("hotspots", "-filter", f"thread-id={helper['tid']}", "-filter",
                         "function=leaf", "-group-by", "thread,function")
    assert row["Thread"] == f"{helper['thread']} (TID: {helper['tid']})"
    assert float(row["CPU Time"]) == same(helper["cpu_self"])
    assert sums(hotspots.rows("hotspots", "-time-filter", "0.1:0.2"), "Function", TIMES[1]) == \
        sums(hotspots.ours("functions", "--time", "0.1:0.2"), "function", "cpu_self")


@parallel
def test_top_down_suits_flame_graph_converters(hotspots):
    hotspots.text("top-down", "-call-stack-mode", "all", "-column=CPU Time:Self,Module",
                  "-report-out", "tree", "-filter", "Function Stack", *COMMAS)
    header, *lines = (hotspots.hotwait.folder / "tree.csv").read_text().splitlines()
    assert header == "Function Stack,CPU Time:Self,Module" and lines[0] == "Total,0.0,"
    stack, by_caller = [], {}
    for name, seconds, _ in csv.reader(lines):
        stack[len(name) - len(name.lstrip()):] = [name.lstrip()]
        if stack[-1] == "leaf":
            by_caller[stack[-2]] = float(seconds)
    tree = hotspots.ours("tree", "--system-frames")
    assert by_caller == {tree[row["parent"]]["function"]: same(row["cpu_self"])
                         for row in tree if row["function"] == "leaf"}
    shares = {row["Function Stack"].strip(): float(row["CPU Time:Total"])
              for row in hotspots.rows("top-down")}
    whole = total(hotspots.ours("threads"), "cpu", "spin")
    assert shares["Total"] == 100
    assert shares["outer"] == same(100 * only(tree, function="outer")["cpu"] / whole)


@parallel
def test_callstacks_give_each_stack_its_time(hotspots):
    rows = hotspots.rows("callstacks", "-filter", "function=leaf")
    assert list(rows[0])[:3] == ["Function", "Function Stack", "CPU Time"]
    assert [row["Function"] for row in rows] == ["leaf"] + [""] * (len(rows) - 1)
    assert set(+sums(rows[1:], "Function Stack", "CPU Time")) == {"helper", "outer"}
    assert sum(column(rows[1:], "CPU Time")) == same(float(rows[0]["CPU Time"]))
    callers = [row["Function Stack"] for row in rows]
    assert callers[callers.index("outer") + 1] == "main"


@parallel
def test_modes_move_time_between_rows(hotspots):
    whole = sum(column(hotspots.rows("hotspots"), "CPU Time"))
    rows = hotspots.rows("hotspots", "-call-stack-mode", "user-only")
    assert sum(column(rows, "CPU Time")) == same(whole)
    assert float(only(rows, Function="helper")[TIMES[2]]) == same(sum(column(rows, TIMES[2])))
    assert sums(hotspots.rows("hotspots", "-inline-mode", "off"), "Function", TIMES[1]) == \
        sums(hotspots.ours("functions", "--merge-inlines"), "function", "cpu_self")


@parallel
@pytest.mark.parametrize("key, options", [
    ("function=outer", []), ("function=outer", ["-group-by", "address"]),
    ("source-file=two_callers.c", []),
])
def test_a_source_object_adds_up_to_its_own_time(hotspots, key, options):
    rows = hotspots.rows("hotspots", "-source-object", key, *options)
    own = hotspots.rows("hotspots", "-filter", key)
    assert sum(column(rows, "CPU Time")) == same(sum(column(own, "CPU Time")))
    hottest = max(rows, key=lambda row: float(row["CPU Time"]))
    assert hottest["Address"].startswith("0x") if options else "BURN" in hottest["Source"]


@parallel
def test_layout_options(hotspots):
    assert hotspots.text("hotspots", "-format=csv", "-column", "Module", "-limit=1") == \
        "Function\tModule\nleaf\ttwo_callers\n"
    assert hotspots.text("hotspots", "--form", "csv", "-csv-d", "_", "-column=module",
                         "-limit", "1") == 'Function_Module\nleaf_"two_callers"\n'
    assert re.fullmatch(r"Function  CPU Time  Module\n-{8}  -{8}  -{11}\nleaf {8}0\.\d{3}s  "
                        r"two_callers\n",
                        hotspots.text("hotspots", "-column=CPU Time:Self,Module", "-limit", "1"))
    assert hotspots.rows("hotspots", "-s", "CPU Time")[-1]["Function"] == "leaf"
    names = [row["Function"] for row in hotspots.rows("hotspots", "-sort-desc", "Function")]
    assert names.index("outer") < names.index("leaf") < names.index("hold")
    assert hotspots.text("hotspots", "-column=?").splitlines() == ["Function", *TIMES, *DETAILS]
    assert "thread-id" in hotspots.text("hotspots", "-group-by", "?").splitlines()


@parallel
def test_results_are_numbered(hotwait):
    for analysis in "hotspots", "threading":
        done = succeeded(hotwait.run("-q", "-c", analysis, "-no-summary", "true"))
        assert done.stdout + done.stderr == ""
    assert sorted(path.name for path in hotwait.folder.iterdir()) == ["r000hs", "r001tr"]
    assert "Top Waiting Objects" in hotwait.output("-R", "summary")
    assert "r001tr" in hotwait.output("list")
    assert "not an empty" in error_line(hotwait.run("-c", "hotspots", "-r", "r000hs/", "true"), 2)
    for _ in range(2):
        hotwait.output("--collect=hotspots", "-user-data-dir", "a/b", "-r=x@@_{at}", "true")
    assert "a/b/x01_hs'" in succeeded(hotwait.run("-finalize", "-r", "a/b/x@@_{at}")).stderr


@parallel
def test_the_target_and_its_status(hotwait):
    fails = ["sh", "-c", "pwd; exit 7"]
    done = succeeded(hotwait.run("-c", "hotspots", "-app-working-dir", "/usr", *fails))
    assert done.stdout.startswith("/usr\nElapsed Time: ") and "status was 7" in done.stderr
    succeeded(hotwait.run("-c", "hotspots", "-return-app-exitcode", *fails), 7)
    assert "cannot run" in succeeded(hotwait.run("-c", "hotspots", "./absent"), 4).stderr
    assert sorted(path.name for path in hotwait.folder.iterdir()) == ["r000hs", "r001hs"]


@parallel
def test_knobs_apply(hotwait):
    done = succeeded(hotwait.run(
        "-c", "hotspots", "-r", "r", "-k", "sampling-interval=20", "-knob=stack-size=0", "-quiet",
        "-k", "enable-stack-collection=true", "-target-duration-type", "veryshort", "true"))
    assert done.stderr == ""
    assert json.loads(hotwait.output("report", "r", "--format=json"))["run"]["rate"] == 50


@parallel
def test_lines_as_people_keep_them(engine, workload, sources):
    hotwait = engine.hotwait()
    done = execute([*hotwait.as_user, "sh", sources / "vtune_lines.sh", hotwait.program, "true"],
                   cwd=hotwait.folder)
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["ok"] * 10, done.stdout


@parallel
@pytest.mark.parametrize("option", ["-knob=sampling-mode=hw", "-run-pass-thru=--no-altstack"])
def test_without_perf_events_the_timer_takes_over(new_hotwait, deny_perf, option):
    hotwait = new_hotwait(launcher=deny_perf())
    done = succeeded(hotwait.run("-c", "hotspot", option, "-duration", "8h", "true"))
    assert re.search("Warning: .*timer", done.stderr) and "unsampled" not in done.stderr
    assert json.loads(hotwait.output("report", "--format=json"))["run"]["engine"] == "timer"


@parallel
@pytest.mark.parametrize("words", ["-c hotspots -q -search-dir . -search-dir absent true",
                                   "record -q --search-dir . --search-dir absent true",
                                   "report --search-dir . --search-dir absent"])
def test_a_search_dir_that_is_missing_gets_a_warning(hotwait, words):
    hotwait.record("true")
    assert re.findall(r"search-dir (\S+) is not a folder",
                      succeeded(hotwait.run(*words.split())).stderr) == ["absent"]


@parallel
def test_grouping_by_task_and_frame(engine, workload, header):
    run = collected(engine.hotwait(), "threading", workload("task_frames.c", flags=header))

    def ours(key, outside, *options):
        return sums([{**row, key: row[key] or outside}
                     for row in run.ours("threads", "--group-by", key, *options)], key, "wait")

    by_task = run.rows("hotspots", "-group-by", "task")
    assert sums(by_task, "Task Type", "Wait Time") == ours("task", "[Outside any task]")
    assert "play" in [row["Task Type"] for row in by_task]
    frames = run.rows("hotspots", "-group-by", "frame", "-filter", "frame-domain=screen")
    assert {row["Frame Domain"] for row in frames} == {"screen"}
    assert sums(frames, "Frame", "Wait Time") == ours("instance", None, "--region", "screen")
    assert sums(run.rows("hotspots", "-group-by", "frame-domain"), "Frame Domain", "Wait Time") == \
        ours("region", "[Outside any frame]")


@parallel
@pytest.mark.parametrize("limit, ends", [(1, True), (0, False), (100, False)])
def test_a_data_limit_ends_the_collection_but_not_the_program(hotwait, workload, header, limit,
                                                              ends):
    program = workload("echo_commands.c", flags=header)
    with hotwait.spawn(hotwait.program, "-c", "hotspots", "-q", "-no-summary", "-r", "r",
                       f"-data-limit={limit}", "-return-app-exitcode", program) as vtune:
        print("chatter", file=vtune.stdin, flush=True)
        assert vtune.stdout.readline() == "chatter\n"
        if ends:
            assert "reached its limit of size" in Running.next_line(vtune.stderr)
        print("first", file=vtune.stdin, flush=True)
        assert succeeded(outcome(vtune), 7).stdout.startswith("first\n")
    rows = json.loads(hotwait.output("report", "functions", "r", "--format=json"))["rows"]
    assert any(row["function"] == "first" for row in rows) != ends


@parallel
def test_no_altstack_leaves_the_program_without_ours(hotwait, workload, header):
    def run(*options):
        return succeeded(hotwait.run("-c", "hotspots", "-q", "-no-summary", *options,
                                     workload("echo_commands.c", flags=header),
                                     stdin="alt_stack\n"))
    if run().stdout.startswith("none"):
        pytest.skip("kernel time needs no timer here")
    done = run("-run-pass-thru=--no-altstack")
    assert done.stdout.startswith("none") and "stays in [kernel]" in done.stderr


@parallel
def test_commands_steer_a_collection(hotwait, workload, header):
    program = workload("echo_commands.c", flags=header)
    with hotwait.spawn(hotwait.program, "-collect", "hotspots", "-start-paused", program) as vtune:
        assert vtune.stderr.readline() == "vtune: Collection started.\n"
        assert hotwait.output("-command", "status").startswith("paused")
        for case, command in ("first", "resume"), ("second", "mark"), ("ready", "stop"):
            print(case, file=vtune.stdin, flush=True)
            assert vtune.stdout.readline() == f"{case}\n"
            assert hotwait.output("-r", "r000hs", "-command", command) == ""
        summary = succeeded(outcome(vtune)).stdout
    assert "\nsecond " in summary and "\nfirst " not in summary
    assert "mark" in hotwait.output("report", "markers", "-r", "r000hs")


def rank_of(job, rank):
    """The test plays the launcher."""
    return ["env", f"OMPI_COMM_WORLD_RANK={rank}", "OMPI_COMM_WORLD_SIZE=3",
            f"PMIX_NAMESPACE={job}"]


@parallel
def test_the_ranks_of_a_job_share_one_folder(hotwait):
    def launch(job, *options):
        with ThreadPoolExecutor(3) as pool:
            return list(pool.map(lambda rank: hotwait.run(
                "-collect", "threading", "-trace-mpi", *options, "sleep", "0.01",
                under=rank_of(job, rank)), range(3)))

    hotwait.output("-collect", "threading", "true")
    for job, options in enumerate([[], [], ["-r", "res"]]):
        printed = "".join(succeeded(done).stdout for done in launch(job, *options))
        assert printed.count("Top Waiting Objects") == 1 and "Total Thread Count: 3" in printed
    for name in "res", "r000tr":
        assert all("not an empty" in error_line(done, 2) for done in launch(9, "-r", name))
    assert {path.name: len(list(path.glob("*.hw"))) for path in hotwait.folder.iterdir()} == \
        {"r000tr": 1, "r001tr": 3, "r002tr": 3, "res": 3}
    rows = hotwait.output("-R", "hotspots", "-r", "res", "-group-by", "process", *COMMAS, "-filter",
                          "process=sleep", "-filter", "process!=sleep (rank 1)", "-s", "Process")
    assert [row.split(",")[0] for row in rows.splitlines()[1:]] == \
        ["sleep (rank 0)", "sleep (rank 2)"]


@parallel
def test_a_command_reaches_every_rank(hotwait):
    with ExitStack() as stack:
        ranks = [stack.enter_context(hotwait.spawn(hotwait.program, "-c", "hotspots", "cat",
                                                   under=rank_of(1, rank))) for rank in range(3)]
        for rank in ranks:
            print("up", file=rank.stdin, flush=True)
            assert rank.stdout.readline() == "up\n"
        hotwait.output("-command", "pause")
        for rank in range(3):
            assert "paused" in hotwait.output("control", "status", f"r000hs/rank-{rank}.hw")
        assert hotwait.output("control", "status").endswith("(3 of 3 ranks)\n")


@parallel
def test_attaching_by_name(hotwait):
    sleeper = hotwait.folder / f"z{hotwait.folder.name}"
    sleeper.symlink_to("/bin/cat")
    with hotwait.spawn(sleeper) as target:
        print("up", file=target.stdin, flush=True)
        target.stdout.readline()
        summary = hotwait.output("-collect", "threading", "-target-process", sleeper.name,
                                 "-duration", "0.1")
        assert target.poll() is None
    assert metrics(summary)["    Application Command Line"] == str(sleeper)


@parallel
@pytest.mark.parametrize("words, named", [
    ("-collect memory-access true", "memory-access"), ("-collect hotspots", "system-wide"),
    ("-c hotspots -cpu-mask 1 true", "-cpu-mask"), ("-c hotspots -no-follow-child true", "-no-f"),
    ("-c hotspots -k event-config=X true", "event-config"), ("-c hotspots -res x true", "resume"),
    ("-c hotspots -k sampling-interval=0.01 true", "from 0.05"), ("-c hotspots -r", "-result-dir"),
    ("-c hotspots -k enable-characterization-insights=true true", "insights true"),
    ("-c hotspots -k enable-stack-collection=false true", "enable-stack-collection=false"),
    ("-c hotspots -k stack-size=2048 true", "stack-size=2048"),
    ("-c hotspots -target-duration-type long true", "-target-duration-type=long"),
    ("-c hotspots -run-pass-thru=-v true", "-run-pass-thru"),
    ("-c hotspots -analyze-system true", "-analyze-system"), ("-c hotspots -d 5d true", "8h"),
    ("-c hotspots -slow-frames-threshold=x true", "-slow-frames-threshold"),
    ("-R top-down -group-by frame", "frame"),
    ("-finalize -search-dir a", "-search-dir"),
    ("-c hotspots -duration nan true", "-duration"), ("-c hotspots -format csv true", "-format"),
    ("-c hotspots -target-pid 1.5", "whole"), ("-c hotspots -R summary", "not both"),
    ("-R gprof-cc", "gprof-cc"), ("-R summary -format xml", "xml"), ("-R summary r1", "'r1'"),
    ("-R hotspots -group-by cpuid", "cpuid"), ("-R hotspots -group-by address", "address"),
    ("-R hotspots -r a -r b", "one -result-dir"), ("-R top-down -group-by thread,module", "one"),
    ("-R summary -filter module=a", "-filter"), ("-R hotspots -filter module", "KEY=VALUE"),
    ("-R hotspots -colunm x", "did you mean -column"), ("-command cancel", "cancel"),
])
def test_what_is_not_supported_is_refused_by_name(hotwait, words, named):
    line = error_line(hotwait.run(*words.split()), 1)
    assert line.startswith("vtune: Error: ") and named in line
    assert not list(hotwait.folder.iterdir())


@parallel
@pytest.mark.parametrize("options, named", [
    ("-filter function=lef", "did you mean leaf"), ("-column CPI", "'CPI'"), ("-S CPI", "'CPI'"),
    ("-report-output r1/result.hw", "is a result"),
])
def test_what_a_result_lacks_is_an_error(hotspots, options, named):
    done = hotspots.hotwait.run("-R", "hotspots", "-q", "-r", "r1", *options.split())
    assert named in succeeded(done, 2).stderr.splitlines()[-1] and not done.stdout


@parallel
def test_a_link_named_vtune(hotwait):
    version = hotwait.output("--version")
    (hotwait.folder / "vtune").symlink_to(hotwait.program)
    hotwait.program = hotwait.folder / "vtune"
    assert hotwait.output("--version") == version
    assert "-knob" in hotwait.output("-h", "collect", "hotspots")
    assert "-collect-with" in error_line(hotwait.run("-collect-with", "runsa", "true"), 1)
    done = succeeded(hotwait.run("-collect", "hotspots", "env"))
    assert "libhotwait-runtime.so" in done.stdout and "Top Hotspots" in done.stdout


@parallel
def test_our_own_command_line_is_undisturbed(hotwait):
    assert hotwait.output("-q", "-F", "500", "-o", "x", "echo", "-collect") == "-collect\n"
    assert hotwait.output("-q", "--label", "-report", "sh", "-c", "echo -R") == "-R\n"
    assert hotwait.output("--duration", "9", "-q", "sh", "-c", "echo") == "\n"
    assert hotwait.output("-h") == hotwait.output("--help") != hotwait.output("-help")
    assert hotwait.output("-R", "summary", "-r", "x").startswith("Elapsed Time: ")
