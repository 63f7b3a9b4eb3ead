"""Reads a summary as a user does: from the screen, and from the top."""
import re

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


def share_of_path(recording, **wanted):
    """How much of the critical path is on the threads with these values."""
    threads = [row for row in recording.rows("threads")
               if all(row[key] == value for key, value in wanted.items())]
    return total(threads, "critical") / recording.run["elapsed"]


def run_plainly(hotwait, *command):
    """As the same user, and in the same folder."""
    return succeeded(execute([*hotwait.as_user, *command], cwd=hotwait.folder,
                             env={"HOME": str(hotwait.folder)}))
