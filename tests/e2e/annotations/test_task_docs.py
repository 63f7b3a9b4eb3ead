"""The programs in docs/tasks.md give the trees that the page shows."""
import re

import pytest

from harness import ROOT, output_of

pytestmark = pytest.mark.parallel


def blocks(heading, language):
    section = (ROOT / "docs/tasks.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("include", ["hotwait.h", "ittnotify.h"])
@pytest.mark.parametrize("heading", ["Nested tasks", "A parent on another thread",
                                     "Overlapped tasks"])
def test_an_example_gives_its_tree(hotwait, request, header, heading, include):
    code, = [code for code in blocks(heading, "c") if f"<{include}>" in code]
    shown, = blocks(heading, "text")
    flags = header if include == "hotwait.h" else request.getfixturevalue("itt").flags
    (hotwait.folder / "example.c").write_text(code)
    output_of("cc", "-O2", "-g", "-pthread", "-Wall", "-Werror", "example.c", *flags,
              cwd=hotwait.folder)
    recording = hotwait.record("./a.out")
    assert shown in recording.text("tasks", "--columns", "task,count")
    assert len(recording.rows("tasks")) == shown.count("\n") - 1
    assert recording.complaints == []
