"""The installed man page, and completion as a user meets it: by pressing Tab in a real shell."""
import os
import pty
import re
import select
import subprocess
from contextlib import contextmanager

import pytest

import helps
from harness import ENVIRONMENT, TIMEOUT_S, execute, succeeded

pytestmark = pytest.mark.parallel

# Each makes Ctrl-T print the line being edited between markers, and clear it.
BASH = r"""source {prefix}/share/bash-completion/completions/hotwait
bind -x '"\C-t": printf "<%s<%s>%s>\n" "" "$READLINE_LINE" ""; READLINE_LINE='
"""
ZSH = r"""fpath=({prefix}/share/zsh/site-functions $fpath); autoload compinit; compinit -u -D
show() {{ print -r -- "<""<$BUFFER>"">"; BUFFER=; zle reset-prompt }}
zle -N show; bindkey '^T' show
"""
SHELLS = {
    "bash": (["bash", "--norc"], BASH),
    "bash-completion": (["bash", "--norc"],
                        "source /usr/share/bash-completion/bash_completion\n" + BASH),
    "zsh": (["zsh", "-f"], ZSH),
}


@contextmanager
def started(command, setup, folder):
    """Gives a function from keys to the line that they leave, and all that was shown."""
    ours, theirs = pty.openpty()
    environment = {**ENVIRONMENT, "TERM": "dumb", "HOME": str(folder), "INPUTRC": "/dev/null"}
    with subprocess.Popen(["setsid", "--ctty", *command], stdin=theirs, stdout=theirs,
                          stderr=theirs, cwd=folder, env=environment) as process:
        os.close(theirs)

        def read_until(pattern):
            shown = ""
            while not (found := re.search(pattern, shown)):
                assert select.select([ours], [], [], TIMEOUT_S)[0], shown
                shown += os.read(ours, 65536).decode()
            return found, shown

        def press(keys):
            os.write(ours, f"{keys}\x14".encode())
            found, shown = read_until(r"<<(.*)>>[^@]*@")
            return found[1].rstrip(), shown

        try:
            (folder / ".setup").write_text(setup)
            os.write(ours, b"source ./.setup; PS1=$'\\x40 '\n")
            read_until("\n[^\n]*@ ")
            yield press
        finally:
            process.kill()
            os.close(ours)


@pytest.fixture(scope="module", params=SHELLS)
def press(request, prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("completion")
    for name in "before.hw", "with space.hw", "solver":
        (folder / name).touch(mode=0o755 if name == "solver" else 0o644)
    (folder / "bin").mkdir()
    command, setup = SHELLS[request.param]
    with started(command, setup.format(prefix=prefix), folder) as function:
        yield function


@pytest.mark.parametrize("typed, added", [
    ("rep", "ort"),
    ("report crit", "ical-path"),
    ("report -r before.hw lo", "cks"),
    ("report --thread tasks threads --sort sw", "itches"),
    ("report --sort sec", "onds"),
    ("report --time 1:2 locks --sort=max_w", "aited"),
    ("report locks --group-by thread,ho", "lder"),
    ("report functions --group-by ho", ""),
    ("report functions --columns=wall,cpu_s", "elf"),
    ("report functions be", "fore.hw"),
    ("report functions --output=be", "fore.hw"),
    ("report functions --search-dir b", "in"),
    ("diff reg", "ions"),
    ("compare --metric cpu_s", "elf"),
    ("diff --fail", "-above"),
    ("diff tasks --metric m", "ean"),
    ("diff before.hw wi", r"th\ space.hw"),
    ("export --format pe", "rfetto"),
    ("export --weight cr", "itical"),
    ("control res", "ume"),
    ("list be", ""),
    ("--vers", "ion"),
    ("--engine ti", "mer"),
    ("record -F 99 --pause-scope t", "hread"),
    ("./sol", "ver"),
    ("localed", "ef"),
    ("record -q -- localed", "ef"),
    ("record -o out.hw ./solver be", "fore.hw"),
    ("./solver --lock-st", ""),
])
def test_tab(press, typed, added):
    line, shown = press(f"hotwait {typed}\t")
    assert line.rstrip("=,/") == f"hotwait {typed}{added}", shown


def test_tab_knows_every_command_view_and_option(press):
    for command in helps.commands():
        names = [*helps.options(command), *helps.views(command)]
        for name in names:
            if not any(other != name and other.startswith(name[:-1]) for other in names):
                line, shown = press(f"hotwait {command} {name[:-1]}\t")
                assert line.rstrip("=") == f"hotwait {command} {name}", shown


def test_the_man_page_says_all_that_help_does(prefix):
    done = succeeded(execute(["man", "--warnings=w", "-M", prefix / "share/man", "hotwait"],
                             env={"MANWIDTH": "100"}))
    assert done.stderr == ""
    page = "".join(done.stdout.split())
    for topic in helps.topics():
        text = helps.help_of(*topic).replace("`", "")
        said = [name + meaning for name, meaning in helps.entries(text, "(?:Options|Col)").items()]
        for part in [*said, *re.findall("^Example: .*", text, re.M)]:
            assert "".join(part.split()) in page, topic
