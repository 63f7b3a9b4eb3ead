"""The manual's links lead somewhere, and its command lines use what there is."""
import re

import pytest

import helps
from harness import ROOT

pytestmark = pytest.mark.parallel
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


@every_page
def test_links_and_paths_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    for path in re.findall(r"`((?:src|tests|scripts|bench|examples)/[\w./*-]+)`", prose(page)):
        assert list(ROOT.glob(path.rstrip("/"))), path


def test_the_readme_lists_every_page():
    assert {ROOT / path for path, _ in links(PAGES[0])} >= set(PAGES[1:])


def test_the_architecture_lists_every_layer():
    section = prose(ROOT / "docs/architecture.md").split("\n## Layers\n")[1].split("\n## ")[0]
    listed = re.findall(r"^\| `(\w+)` \|", section, re.M)
    assert set(listed) == {folder.name for folder in (ROOT / "src").iterdir()}


@every_page
def test_command_lines_use_views_and_options_that_exist(page):
    for command, rest in re.findall(r"\bhotwait (report|diff|compare|export|open) ([^`|#\n]*)",
                                    page.read_text()):
        assert set(re.findall(r"--[a-z-]+", rest)) <= helps.options(command).keys(), rest
        view = re.match(r"[a-z][a-z-]*(?= |$)", rest)
        assert not view or view[0] in helps.views(command), rest
