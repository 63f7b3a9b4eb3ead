"""The commands, options, exit statuses and columns that users' scripts rely on.

Add to these lists freely. To remove or respell anything in them breaks those scripts.
"""
import csv
import io
import json

import pytest

import helps
from harness import succeeded

pytestmark = pytest.mark.parallel

FILTERS = """-r= --function= --module= --thread= --process= --rank= --exclude-function=
    --exclude-module= --exclude-thread= --task= --domain= --region= --lock= --instance= --time=
    --working= --serial --full-names --merge-templates --system-frames --search-dir=
    --source-map= --memory="""
TABLES = f"{FILTERS} --format= -o= --group-by= --sort= --columns= --limit= --all"
OPTIONS = {
    "record": """--pid= -o= --force -q --label= -F= --rate= --engine= --start-paused --resume-after=
        --duration= --pause-scope= --lock-stats --no-source --keep-arguments --repeat=""",
    "report": f"""{TABLES} --file= --no-skid-correction --stacks --expand --faster= --faster-self=
        --without-lock= --without-wait= --balanced= --cores= --curve""",
    "diff": f"{TABLES} --fail-above=",
    "compare": f"{TABLES} --fail-above= --max-runs= --max-time= --force --engine=",
    "open": "-r= --no-source",
    "export": "-r= --format= -o= --no-source",
    "control": "-r=",
    "list": "",
    "doctor": "",
}

FUNCTIONS = """function module file line via wall wall_self elapsed critical threads thread_mean
    thread_min thread_max thread_dev cpu cpu_self cpu_kernel spin ready wait samples language"""
CHANGES = "old new change significant"
COLUMNS = {
    "report summary": "kind name seconds text command",
    "report functions": FUNCTIONS,
    "report tree": f"id parent depth {FUNCTIONS}",
    "report callers": f"id parent depth {FUNCTIONS}",
    "report threads": """thread tid process pid begin end wall cpu cpu_kernel spin ready wait
        switches""",
    "report processes": "process pid parent command begin end exit_status wall critical cpu wait",
    "report modules": "module path wall wall_self cpu cpu_self",
    "report waits": "function file line via kind object wait_count wait wall waker asked_by",
    "report lines": """file line source status why wall wall_self cpu cpu_self cpu_kernel wait
        samples margin at_most moved_to callees language""",
    "report asm --function hold": "address instruction file line cpu_self samples",
    "report tasks": """id parent depth task domain count total self mean min max p50 p99 threads
        wall cpu wait""",
    "report tasks --group-by instance": "instance begin duration thread parent_instance metadata",
    "report locks": """lock kind named_by address created_at idle wait_count waited max_waited
        critical acquired held max_held""",
    "report locks --group-by function,holder": "function holder",
    "report locks --stacks": "creation_stack waiter_stack holder_stack",
    "report regions": """region kind file line count total mean stddev min max threads barrier_wait
        imbalance functions outliers""",
    "report regions --group-by instance":
        "instance begin duration imbalance outlier slowest_thread",
    "report critical-path": "function module critical critical_self",
    "report what-if": "change kind name predicted low high saves",
    "report markers": "time name thread duration",
    "report counters": "counter count min mean max last",
    "report functions --group-by thread,pool,process,rank,task,region,instance,lock":
        "thread pool process rank task region instance lock begin duration",
    "report threads --group-by module,function": "module function",
    "diff functions": f"function module {CHANGES}",
    "diff tasks": f"task domain {CHANGES}",
    "diff locks": f"lock kind {CHANGES}",
    "diff regions": f"region kind {CHANGES}",
}
RUN = """command label started host cpus exit_status elapsed paused cpu_total engine rate samples
    lost complete_stacks truncated warnings"""


@pytest.fixture(scope="module")
def folder(new_hotwait, workload, header):
    """Holds a result with next to nothing in it, and then one of a real run."""
    hotwait = new_hotwait()
    hotwait.output("-q", "true")
    hotwait.output("record", "--lock-stats", "--",
                   workload("versions.c", flags=header, name="version-1"), "contend")
    return hotwait


@pytest.mark.parametrize("command", OPTIONS)
def test_options(hotwait, command):
    """One that ends in = takes a value. Help is printed only once all of them have been read."""
    words = OPTIONS[command].replace("=", " 1").split()
    assert hotwait.output(command, *words, "--help") == helps.help_of(command)


@pytest.mark.parametrize("words", COLUMNS)
def test_columns(folder, words):
    header = next(csv.reader(io.StringIO(folder.output(*words.split(), "--format", "csv"))))
    assert set(COLUMNS[words].split()) <= set(header)
    report = json.loads(folder.output(*words.split(), "--format", "json"))
    assert report["view"] == words.split()[1]
    assert set(RUN.split()) <= report["run"].keys()
    assert all(list(row) == header for row in report["rows"])


def test_the_defaults(folder):
    assert sorted(path.name for path in folder.folder.glob("*.hw")) == [
        "hotwait-001.hw", "hotwait-002.hw"]
    assert folder.output("report") == folder.output("report", "summary", "hotwait-002.hw") == \
        folder.output("report", "--format", "text", "-r", "hotwait-002.hw")
    assert folder.output("diff") == \
        folder.output("diff", "functions", "hotwait-001.hw", "hotwait-002.hw")


@pytest.mark.parametrize("words, status", [
    (["sh", "-c", "exit 7"], 7),
    (["record", "sh", "-c", "kill -TERM $$"], 128 + 15),
    (["--", "diff", "/dev/null", "/etc/passwd"], 1),
    (["record", "no-such-program"], 127),
    (["record", "/etc/passwd"], 126),
    (["record", "-o", "absent/out.hw", "true"], 125),
    *((["record", "--engine", engine, "true"], 0) for engine in ("auto", "perf", "timer")),
    *((["record", "--pause-scope", scope, "true"], 0) for scope in ("process", "thread")),
    *(([command], 1) for command in ("report", "open", "diff")),
    *((["control", *action.split()], 1)
      for action in ("pause", "resume", "stop", "status", "mark m")),
    ("compare true true --max-runs 2 --format html -o out".split(), 0),
    *(([command, "--no-such-option"], 2) for command in OPTIONS if command != "record"),
], ids=str)
def test_exit_statuses_with_no_result_at_hand(hotwait, words, status):
    succeeded(hotwait.run(*words), status)


@pytest.mark.parametrize("words, status", [
    ("list", 0), ("doctor", 0), ("open", 0), ("--version", 0),
    *((f"export --format {name} -o out", 0) for name in ("html", "pprof", "folded", "perfetto")),
    ("report functions --function no-such-function", 1),
    ("diff tasks --fail-above 10", 3),
    ("diff --format html -o out", 0), ("diff tasks --format html --fail-above 10", 3),
])
def test_exit_statuses(folder, words, status):
    succeeded(folder.run(*words.split()), status)
