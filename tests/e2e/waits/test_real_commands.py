"""Summaries of everyday commands whose bottleneck is known. tests/real has the slower ones."""
import random
import re

from summaries import leading, run_plainly, screen, share_of_path


def test_the_slowest_stage_sets_a_pipelines_pace(engine):
    hotwait = engine.hotwait()
    (hotwait.folder / "digits").write_text(random.Random(1).randbytes(1_000_000).hex())
    recording = hotwait.record("sh", "-c", "cat digits | xz -3 -T1 | sha256sum")
    leading(recording, "lzma")
    assert share_of_path(recording, process="xz") > 0.85
    assert "othing waited" not in screen(recording)


def test_a_build_waits_for_its_last_compiler(engine, sources):
    hotwait = engine.hotwait()
    run_plainly(hotwait, "sh", sources / "uneven_build.sh")
    recording = hotwait.record("make", "-j2")
    compiler = recording.rows("threads", "--process", "cc1plus")[0]
    length = (compiler["end"] - compiler["begin"]) / recording.run["elapsed"]
    assert share_of_path(recording, process="cc1plus") > 0.9 * length > 0.4
    assert share_of_path(recording, process="make") < 0.1
    assert "jobserver" not in screen(recording)
    assert re.search(r"command \S+ m?s \d+% cc1plus \.\.\. large\.cpp", screen(recording))
