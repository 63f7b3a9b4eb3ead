"""Makes the packages, and checks an installed tree however it got there."""
import base64
import re
import shutil
import zlib

from harness import BUILD, Hotwait, output_of
from markup import tree_of


def make_packages(folder):
    """The tarball and the .deb, from the existing build. The umask must not show in them."""
    output_of("sh", "-c", 'umask 077; exec "$@"', "sh", shutil.which("cpack"), "--config",
              BUILD / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.deb"), None)


def check_installed(root, stage, itt_program):
    """As an ordinary user, it records itt_trees.c with its own libraries, and writes
    the page."""
    hotwait = Hotwait(root / "bin/hotwait", stage)
    assert f" {root}/lib/hotwait/" in hotwait.record("cat", "/proc/self/maps").stdout
    recording = hotwait.record(itt_program, "two_domains")
    assert tree_of(recording) == {"outer": 1, "outer/inner": 1}
    hotwait.output("export", "-r", recording.path, "-o", "run.html")
    page = (hotwait.folder / "run.html").read_text()
    data = zlib.decompress(base64.b64decode(re.search(r'id="data">([^<]*)', page)[1]))
    assert page.startswith("<!DOCTYPE html>") and b"outer" in data
    for pattern in ("man/man1/hotwait.1*", "bash-completion/completions/hotwait", "zsh/*/_hotwait",
                    "doc/hotwait/copyright", "doc/hotwait/docs/install.md"):
        assert list((root / "share").glob(pattern)), pattern
