"""A cut or changed result reports what came before the damage, and says so, or is one error."""
import json
import random
import shutil
import struct

import pytest

from harness import error_line, execute

pytestmark = pytest.mark.parallel

FILE_HEADER, CHUNK_HEADER = 12, 16


def chunk_starts(contents):
    at = FILE_HEADER
    while at < len(contents):
        yield at
        at += CHUNK_HEADER + struct.unpack_from("<I", contents, at + 8)[0]


class Original:
    def __init__(self, recording):
        self.hotwait = recording.hotwait
        self.contents = recording.path.read_bytes()
        self.starts = list(chunk_starts(self.contents))
        self.up_to = {start: self.outcome(self.contents[:start]) for start in self.starts}

    def outcome(self, contents):
        """The report, or None for an error."""
        path = self.hotwait.folder / "damaged.hw"
        path.write_bytes(contents)
        done = execute([self.hotwait.program, "report", "functions", path, "--format", "json"])
        if done.returncode:
            assert path.name in error_line(done, 1)
            return None
        # The warning names the cause where that can be told.
        return json.loads(done.stdout.replace("file is damaged", "file ends early"))

    def points(self, count):
        """Every byte of every header, and others at random."""
        headers = {*range(FILE_HEADER),
                   *(start + at for start in self.starts for at in range(CHUNK_HEADER))}
        others = sorted(set(range(len(self.contents))) - headers)
        return [*headers, *random.Random(1).sample(others, count - len(headers))]

    def before(self, point):
        return self.up_to.get(max((start for start in self.starts if start <= point), default=0))


@pytest.fixture(scope="module")
def recording(new_hotwait, workload):
    hotwait = new_hotwait()
    shutil.copy(workload("stage.c", name="static-stage", flags=["-static"]), hotwait.folder)
    return hotwait.record("./static-stage", "pack", 1.2)


@pytest.fixture(scope="module")
def original(recording):
    # Else each of many readers would spend most of its time on the names that the cut took.
    (recording.hotwait.folder / "static-stage").unlink()
    return Original(recording)


def test_each_whole_chunk_is_reported_as_truncated(recording, original):
    nothing, *reports = original.up_to.values()
    assert nothing is None and len(reports) >= 3
    assert all(report["run"]["truncated"] is True for report in reports)
    assert recording.run["truncated"] is False and reports[-1]["rows"] == recording.functions
    samples = [report["run"]["samples"] for report in reports]
    assert samples == sorted(samples) and samples[0] < samples[-1] == recording.run["samples"]


def test_a_cut_loses_only_what_follows_its_chunks_start(original):
    for point in original.points(1000):
        assert original.outcome(original.contents[:point]) == original.before(point), point


def test_a_changed_byte_is_as_good_as_a_cut(original):
    changes = random.Random(2)
    for point in original.points(300):
        contents = bytearray(original.contents)
        contents[point] ^= changes.randrange(1, 256)
        assert original.outcome(contents) == original.before(point), point


def test_the_warning_tells_damage_from_a_cut(original):
    point = original.starts[-2] + CHUNK_HEADER
    changed = bytearray(original.contents)
    changed[point] ^= 1
    path = original.hotwait.folder / "warned.hw"
    for contents, cause in ((changed, "is damaged"), (original.contents[:point], "ends early")):
        path.write_bytes(contents)
        done = execute([original.hotwait.program, "report", "functions", path, "--format", "json"])
        assert f"The file {cause}." in done.stdout
