"""Reads a summary as a user does: from the screen, and from the top."""
import re
import shlex

from harness import execute, succeeded, total


def screen(recording):
    return " ".join(recording.text("summary").split())


def first_findings(recording):
    """The first two, each with its command."""
    listed = screen(recording).partition("Look at first 1. ")[2]
    return re.split(r" [23]\. (?=\D)", listed)[:2]


def leading(recording, pattern):
    """The match in the first of those that has one."""
    matches = [re.search(pattern, finding) for finding in first_findings(recording)]
    assert any(matches), screen(recording)
    return next(filter(None, matches))


def figures(text):
    """Each time in it, as the least and the most seconds that would be written so. A number with no
    unit is a column's."""
    for whole, decimals, unit in re.findall(
            r"(?<![\w.:])(\d+)(?:\.(\d+))?(?: ([mu]?s)\b|(?<=\.\d{3})\b)", text):
        scale = {"ms": 1e-3, "us": 1e-6}.get(unit, 1)
        value, half = float(f"{whole}.{decimals}"), 0.5 * 10 ** -len(decimals)
        yield (value - half) * scale, (value + half) * scale


def check_commands(recording, *options):
    """Each finding's command prints the time that the finding begins with."""
    findings = [row for row in recording.rows("summary", *options) if row["kind"] != "deadlock"]
    assert findings
    for finding in findings:
        least, most = next(figures(finding["text"]))
        output = recording.hotwait.output(*shlex.split(finding["command"])[1:])
        shown = figures(re.sub(r" took \S+ \w+", "", " ".join(output.split()), count=1))
        assert any(low < most and high > least for low, high in shown), \
            f"{finding['text']}\n{finding['command']}\n{output}"


def share_of_path(recording, **wanted):
    """How much of the critical path is on the threads with these values."""
    threads = [row for row in recording.rows("threads")
               if all(row[key] == value for key, value in wanted.items())]
    return total(threads, "critical") / recording.run["elapsed"]


def run_plainly(hotwait, *command):
    """As the same user, and in the same folder."""
    return succeeded(execute([*hotwait.as_user, *command], cwd=hotwait.folder,
                             env={"HOME": str(hotwait.folder)}))
