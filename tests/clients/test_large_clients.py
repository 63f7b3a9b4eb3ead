"""ITT clients that are too large to fetch in CI. `make test-clients` runs these."""
from harness import only, total
from markup import tree_of


def test_opencv(hotwait, workload, clients):
    headers, = (clients / "include").glob("opencv[0-9]")
    program = workload("client_opencv.cpp", flags=[
        f"-I{headers}", f"-L{clients}/lib", f"-Wl,-rpath,{clients}/lib", "-lopencv_imgproc",
        "-lopencv_core"])
    recording = hotwait.record(program)
    rows = recording.rows("tasks")
    assert {row["domain"] for row in rows} == {"OpenCVTrace"}
    for name in ("cvtColor", "GaussianBlur", "resize"):
        calls = [row for row in rows if row["task"].startswith(f"void cv::{name}(")]
        assert total(calls, "count") == 10
    assert only(recording.rows("regions"), region="OpenCVTrace")["count"] == 1


def test_python(hotwait, sources, clients):
    recording = hotwait.record(clients / "bin/python", sources / "client_python.py")
    assert tree_of(recording) == {"outer": 1, "outer/decorated": 3, "in_thread": 1, "first": 1,
                                  "second": 1}
    assert {row["task"] for row in recording.rows("tasks") if row["domain"] != "driver"} == \
        {"decorated"}
    assert {row["thread"] for row in recording.rows("threads")} == {"py-main", "py-worker"}
    assert only(recording.rows("markers"), name="tick")["duration"] > 0
    assert recording.run["warnings"] == []
