"""Runs hotwait.exe under Wine, as an ordinary user."""
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness import ENVIRONMENT, Hotwait, execute

GCC = "x86_64-w64-mingw32-gcc"
# No .NET, browser or menus; and Microsoft's own DLLs, where a program brings them.
OVERRIDES = "mscoree,mshtml,winemenubuilder.exe=;vcruntime140,msvcp140,vcomp140=n,b"
# A command prefix. Under Wine, Python cannot start with files for its standard streams.
PIPED = ["bash", "-o", "pipefail", "-c", '{ : | "$@" 2>&1 >&3 | cat >&2; } 3>&1 | cat', "bash"]


def windows_path(path):
    """As a user would type it. Wine's drive Z: is the root."""
    return "Z:" + str(path).replace("/", "\\")


def stored_path(path):
    """As a result holds it."""
    return f"Z:{path}"


def typed(words):
    return [windows_path(word) if isinstance(word, Path) and word.is_absolute() else word
            for word in words]


def compiler_command(compiler, output, is_cpp=False):
    """mingw's "gcc" writes DWARF, and "clang" a PDB beside the output."""
    if compiler == "gcc":
        return [GCC.replace("gcc", "g++") if is_cpp else GCC, "-O2", "-g", "-static", "-o", output]
    libgcc = Path(subprocess.check_output([GCC, "-print-libgcc-file-name"], text=True)).parent
    headers = [f"-isystem{libgcc}/include/c++{folder}" for folder in ("", "/x86_64-w64-mingw32")]
    return [*(["clang++", *headers] if is_cpp else ["clang"]), "--target=x86_64-w64-mingw32",
            "-O2", "-g", "-gcodeview", "-static", "-fuse-ld=lld", f"-L{libgcc}",
            f"-Wl,--pdb={output.with_suffix('.pdb')}", "-o", output]


class WineHotwait(Hotwait):
    """An absolute Path among any command's words is given to it as a Windows path."""

    def __init__(self, program, parent, prefix):
        super().__init__(program, parent, launcher=[
            "env", f"WINEPREFIX={prefix}", "WINEDEBUG=-all", f"WINEDLLOVERRIDES={OVERRIDES}"])
        self.on_linux = self.as_user
        self.as_user = [*self.on_linux, "wine"]

    def run(self, *args, **how):
        return super().run(*typed(args), **how)

    def spawn(self, *command, **how):
        return super().spawn(*typed(command), **how)

    def alone(self, *command, env=None, under=(), **how):
        """Runs a Windows program without hotwait."""
        return execute([*under, *self.as_user, *typed(command)], cwd=self.folder,
                       env={"HOME": str(self.folder), **(env or {})}, **how)


@contextmanager
def running_server(user, stays):
    """Makes the prefix if need be. With the server up, a program starts ten times as fast."""
    def call(*command):
        # Wine's services outlive the command, so they must have none of a test's streams.
        return subprocess.run([*user.on_linux, *command], env={**ENVIRONMENT, "HOME": user.folder},
                              cwd="/", stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL, start_new_session=True, timeout=180)

    call("wineserver", "-p")
    try:
        call("wine", "cmd", "/c", "exit").check_returncode()
        yield
    finally:
        if not stays:
            call("wineserver", "-k")
            call("wineserver", "-w")
