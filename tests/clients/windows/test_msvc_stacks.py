"""Programs that MSVC has built run as they do alone, and their stacks are whole."""
import random

import pytest

from harness import succeeded, total
from wine import OVERRIDES, PIPED, windows_path

# The hashes are OpenSSL's assembly, which has no unwind codes.
BUSY_PYTHON = """
import hashlib, json, re, sqlite3, zlib
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
database = sqlite3.connect(":memory:")
database.execute("create table words (word)")
for turn in range(40):
    text = json.dumps([{"key": i * turn, "value": str(i / 7)} for i in range(5000)])
    words = re.findall(r"\\d+", text)
    database.executemany("insert into words values (?)", zip(words))
    digests = [hashlib.new(name, text.encode() * 20).hexdigest()[:8]
               for name in ("md5", "sha1", "sha256", "sha512", "sha3_256")]
    print(fibonacci(22), len(json.loads(text)), zlib.crc32(zlib.compress(text.encode())), *digests)
print(*database.execute("select count(distinct word) from words"))
"""


def check_stacks(recording):
    run = recording.run
    print(f"{run['complete_stacks']:.2%} of the stacks of {run['samples']} samples are complete")
    assert run["samples"] >= 200
    recording.check_nothing_is_missing()


@pytest.mark.parametrize("runtime", ["n,b", "b"], ids=["native", "builtin"])
def test_python(hotwait, msvc, runtime):
    """With Microsoft's C runtime; and with Wine's, which it loads under the path of the other."""
    hotwait.as_user.insert(-1, f"WINEDLLOVERRIDES={OVERRIDES};ucrtbase={runtime}")
    (hotwait.folder / "busy.py").write_text(BUSY_PYTHON)
    env = {"WINEPATH": f"{windows_path(msvc)};{windows_path(msvc / 'Library/bin')}"}
    alone = succeeded(hotwait.alone(msvc / "python.exe", "busy.py", env=env, under=PIPED))
    recording = hotwait.record(msvc / "python.exe", "busy.py", env=env, under=PIPED)
    assert recording.stdout == alone.stdout and len(alone.stdout.splitlines()) == 41
    check_stacks(recording)
    # SHA-512 moves its stack pointer through the frames that SQLite has left there.
    hashing = recording.rows("modules", "--module", "libcrypto*")
    assert not [row for row in hashing if row["module"].startswith("sqlite3")]
    assert total([row for row in recording.functions if row["module"].startswith("libcrypto")],
                 "samples") >= 20


def test_zstd_with_two_threads(hotwait, msvc):
    choose = random.Random(1)
    words = [choose.randbytes(4).hex() for _ in range(20000)]
    (hotwait.folder / "words").write_text(" ".join(choose.choices(words, k=1500000)))
    command = msvc / "Library/bin/zstd.exe", "-q", "-T2", "-15", "-B2M", "words", "-o"
    env = {"WINEPATH": windows_path(msvc)}
    succeeded(hotwait.alone(*command, "alone.zst", env=env))
    recording = hotwait.record(*command, "recorded.zst", env=env)
    assert (hotwait.folder / "recorded.zst").read_bytes() == (
        hotwait.folder / "alone.zst").read_bytes()
    check_stacks(recording)
    assert len([row for row in recording.rows("threads") if row["samples"] >= 50]) == 2
