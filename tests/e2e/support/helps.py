"""Reads `--help`, so that tests cover whatever commands, views and options there are."""
import re
from functools import cache

from harness import BUILD, output_of


@cache
def help_of(*words):
    return output_of(BUILD / "hotwait", *words, "--help")


def entries(text, title):
    """The list under each heading that starts so, as {name: meaning}."""
    lists = "".join(re.findall(rf"^{title}.*\n((?:  .*\n)+)", text, re.M))
    return {name: " ".join(meaning.split())
            for name, meaning in re.findall(r"^  (\S.*?)  +(.*\n(?:   .*\n)*)", lists, re.M)}


def commands():
    return list(entries(help_of(), "Commands"))


def views(command):
    return list(entries(help_of(command), "Views"))


def topics():
    """Each command, and each of its views, as words."""
    return [(command, *view) for command in commands()
            for view in [(), *((name,) for name in views(command))]]


def options(command):
    """{long name: what help calls its value, or ""}"""
    return dict(re.search(r"(--\S+) ?(.*)", entry).groups()
                for entry in entries(help_of(command), "Options"))
