"""What holds for every command: help, hints, the forms of options, pipes and locales."""
import json
import os
import re
import shlex

import pytest

import helps
from harness import error_line, execute, output_of, succeeded

pytestmark = pytest.mark.parallel


@pytest.fixture(scope="module")
def folder(new_hotwait, workload, header):
    """Holds two results."""
    hotwait = new_hotwait()
    program = workload("versions.c", flags=header, name="version-1")
    for _ in range(2):
        hotwait.record(program, "contend")
    return hotwait


def slip(word):
    return word[:-3] + word[-2] + word[-3] + word[-1]


def usage_status(command):
    return 125 if command == "record" else 2


def test_every_command_and_view_has_an_example_that_parses(hotwait):
    assert len(helps.topics()) >= 27
    for topic in helps.topics():
        (example,) = re.findall(r"^Example: hotwait (.*)", helps.help_of(*topic), re.M)
        words = shlex.split(example.split("|")[0])
        assert tuple(words[:len(topic)]) == topic
        # There is no result here, and no such program.
        assert hotwait.run(*words).returncode in (0, 1, 127), example


def test_the_ways_to_ask_for_help(hotwait):
    for words in ["help", "diff", "locks"], ["diff", "-h", "locks"], ["--help", "diff", "locks"]:
        assert hotwait.output(*words) == helps.help_of("diff", "locks")
    assert hotwait.output("help", "locks") == helps.help_of("report", "locks")
    assert hotwait.output("help") == succeeded(hotwait.run(), 2).stderr == helps.help_of()
    assert "export" in error_line(hotwait.run("help", "exprot"), 2)


def test_help_explains_every_column(folder):
    for command, view in (topic for topic in helps.topics() if topic[1:]):
        keys = ["--group-by", "thread,process"] if view not in ("summary", "what-if") else []
        stacks = ["--stacks"] if (command, view) == ("report", "locks") else []
        header = folder.output(command, view, "--format=csv", "--function=hold", *keys, *stacks)
        explained = helps.entries(helps.help_of(command, view), "Columns")
        assert set(header.splitlines()[0].split(",")) <= explained.keys(), view
    titles = folder.output("list").splitlines()[0].split()
    assert set(titles) <= helps.entries(helps.help_of("list"), "Columns").keys()


def test_a_mistyped_command_view_or_option_gets_the_nearest(hotwait):
    for command in helps.commands():
        assert f"hotwait {command}`" in error_line(hotwait.run(slip(command)), 127)
        for view in helps.views(command):
            assert f"mean {view}?" in error_line(hotwait.run(command, slip(view)), 2)
        option = max(helps.options(command), key=len)
        assert f"mean {option}?" in error_line(hotwait.run(command, slip(option)),
                                               usage_status(command))


@pytest.mark.parametrize("words, nearest", [
    ("dif", "hotwait diff"), ("--verison", "hotwait --version"), ("control puase", "pause"),
    ("report func", "functions"), ("report --group thread", "--group-by"),
    ("report threads --sort swtiches", "switches"),
    ("report locks --columns lock,watied", "waited"),
    ("report tree --group-by thraed", "thread"), ("diff --sort chnage", "change"),
    ("diff --metric cpu-self", "cpu_self"), ("export --format ppro", "pprof"),
    ("report --format JSON", "json"), ("record --engine pref true", "perf")])
def test_other_slips(hotwait, words, nearest):
    assert re.search(f"did you mean `?{nearest}`?\\?\n$", hotwait.run(*words.split()).stderr)


def test_every_option_takes_both_forms(hotwait):
    """Help is printed only after all the options have been read."""
    for command in helps.commands():
        valued = [name for name, value in helps.options(command).items() if value]
        for words in ([word for name in valued for word in (name, "1")],
                      [f"{name}=1" for name in valued]):
            assert hotwait.output(command, *words, "--help") == helps.help_of(command)


def test_the_forms_mean_the_same(folder):
    reports = {folder.output("report", "tasks", *words.split()) for words in (
        "-r run-1.hw --format csv --time 0.02:0.05",
        "--result=run-1.hw --format=csv --time=20ms:50ms",
        "-r=run-1.hw --format csv --time .02s:50000us")}
    assert len(reports) == 1
    assert reports != {folder.output("report", "tasks", "-r", "run-1.hw", "--format", "csv")}


@pytest.mark.parametrize("option", ["--duration", "--resume-after"])
def test_durations(hotwait, option):
    for number, time in enumerate(["2", "2.5s", "500ms", "5m", "8h"]):
        hotwait.output("record", "-q", "-o", str(number), option, time, "true")
    for time in "2,5", "2 s", "ms", "-1", "nan", "0x10", "", "1e6h", "5min":
        assert option in error_line(hotwait.run("record", option, time, "true"), 125)


@pytest.mark.parametrize("disposition", ["--default-signal=PIPE", "--ignore-signal=PIPE"])
def test_a_reader_that_has_gone_ends_it_quietly(folder, disposition):
    """As `head` does, once it has its lines."""
    for words in ("--help", "record --help", "list", "doctor", "report", "report tree --format csv",
                  "diff --format json", "export --format folded -o -", "open -o -"):
        reader, writer = os.pipe()
        os.close(reader)
        done = folder.run(*words.split(), under=["env", disposition], stdout=writer)
        os.close(writer)
        assert (done.returncode, done.stderr) == (-13, ""), words


def test_numbers_do_not_depend_on_the_locale(folder):
    source = folder.folder / "commas.txt"
    source.write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\n'
                      'END LC_NUMERIC\n')
    execute(["localedef", "--force", "-i", source, folder.folder / "commas"])
    commas = {"LOCPATH": str(folder.folder), "LC_ALL": "commas"}
    assert output_of("printf", "%.1f", "1", env=commas) == "1,0"
    for words in ("list", "report", "report threads --time 0.01:", "report tasks --format csv",
                  "diff locks --fail-above 999999.5", "export --format folded -o -"):
        assert folder.output(*words.split(), env=commas) == \
            folder.output(*words.split(), env={"LC_ALL": "C"})
    assert json.loads(folder.output("diff", "--format", "json", env=commas))["run"]["elapsed"] > 0
