"""The calls that block and wake do what they would without hotwait."""
import pytest

from harness import output_of
from unharmed import record_unharmed

pytestmark = pytest.mark.parallel


@pytest.mark.parametrize("case", ["cancelled", "bad_arguments", "many_arguments", "under_signals",
                                  "shared_memory_child"])
def test_it_is_unharmed(engine, workload, case):
    assert record_unharmed(engine.hotwait(), workload("wrapped_calls.c"), case).stdout


def test_a_librarys_own_printf_is_still_called(hotwait):
    output_of("cc", "-shared", "-fPIC", "-fno-builtin", "-xc", "-", "-o", "libown.so",
              cwd=hotwait.folder,
              stdin='int puts(const char *); int printf(const char *f, ...) '
                    '{ return puts("its own"); }')
    output_of("cc", "-fno-builtin", "-xc", "-", "-L.", "-lown", f"-Wl,-rpath,{hotwait.folder}",
              "-o", "program", cwd=hotwait.folder,
              stdin='int printf(const char *, ...); int main(void) { printf("%d", 1); }')
    assert record_unharmed(hotwait, hotwait.folder / "program").stdout == "its own\n"
