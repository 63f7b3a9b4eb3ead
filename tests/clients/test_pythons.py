"""Each version of CPython that hotwait knows, on each engine."""
import pytest

from markup import check_warned
from python_layouts import VERSIONS
from pythons import check_layout, check_mixed, check_shapes, check_waits, python_of

each_version = pytest.mark.parametrize("version", VERSIONS)


@each_version
def test_offsets(stage, version):
    check_layout(python_of(stage, version), version)


@each_version
def test_mixed(engine, stage, sources, version):
    check_mixed(engine.hotwait().record(python_of(stage, version), sources / "mixed.py",
                                        "--seconds", 2), has_gil=not version.endswith("t"))


@each_version
def test_waits(engine, stage, sources, version):
    check_waits(engine.hotwait().record(python_of(stage, version), sources / "python_waits.py"))


@each_version
def test_shapes(engine, stage, sources, version):
    check_shapes(engine.hotwait(), python_of(stage, version), sources)


def test_an_older_version_has_native_stacks(hotwait, stage, sources):
    recording = hotwait.record(python_of(stage, "3.9"), sources / "python_waits.py")
    check_warned(recording, "is shown by its native frames alone")
