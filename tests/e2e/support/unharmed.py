"""Runs a command without hotwait and with it, and compares."""
from harness import execute

HIGHEST_RATE = ["--rate", "20000"]


def record_unharmed(hotwait, *command, options=(), under=(), status=0, **how):
    """The recording, once the program's output and status have proved the same."""
    plain = execute([*under, *hotwait.as_user, *command], cwd=hotwait.folder, **how)
    assert plain.returncode == status, plain
    recording = hotwait.record(*command, options=["-q", *options], under=under, status=status,
                               **how)
    assert (recording.stdout, recording.stderr) == (plain.stdout, plain.stderr)
    assert recording.run["truncated"] is False
    return recording
