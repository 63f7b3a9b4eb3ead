"""The check that `make test` runs on src/ and tests/ notices what it should."""
import runpy
from pathlib import Path

import pytest

layers = runpy.run_path(str(Path(__file__).parents[3] / "scripts/layers.py"))
violations = layers["violations"]


@pytest.mark.parametrize("layer, include, allowed", [
    ("report", '"symbols/symbols.h"', True),
    ("cli", '"record/record.h"', True),
    ("runtime", '"wire/ring.h"', True),
    ("wire", "<stdint.h>", True),
    ("runtime", '"base/memory.h"', False),
    ("wire", "<base/memory.h>", False),
    ("profile", '"analysis/table/table.h"', False),
    ("result", '"../record/record.h"', False),
    ("runtime", "<zstd.h>", False),
    ("unheard_of", "<stdint.h>", False),
])
def test_include(tmp_path, layer, include, allowed):
    (tmp_path / layer).mkdir()
    (tmp_path / layer / "file.c").write_text(f"#include {include}\n")
    assert len(violations(tmp_path)) == (0 if allowed else 1)


@pytest.mark.parametrize("file, line, allowed", [
    ("views/a.c", '#include "analysis/table/b.h"', True),
    ("views/a.c", '#include "analysis/views/b.h"', True),
    ("table/a.c", '#include "analysis/views/b.h"', False),
    ("views/a.c", '#include "analysis/b.h"', False),
    ("views/a.js", "import {b} from '../table/b.js';", True),
    ("table/a.js", "import {b} from '../views/b.js';", False),
    ("unlisted/a.c", "", False),
])
def test_order_of_folders(tmp_path, file, line, allowed):
    path = tmp_path / "analysis" / file
    path.parent.mkdir(parents=True)
    path.write_text(line)
    (tmp_path / "analysis/FOLDERS").write_text("table  columns\nviews  a file for each\n.  top\n")
    assert len(violations(tmp_path)) == (0 if allowed else 1)


@pytest.mark.parametrize("file, line, allowed", [
    ("a.c", "#include <stdio.h>", True),
    ("a.c", "#include <elf.h>", True),
    ("a.c", "#include <zstd.h>", True),
    ("a.c", '#include "base/os/file.h"', True),
    ("a.c", "#include <unistd.h>", False),
    ("a.h", '#  include "sys/stat.h"', False),
    ("a.c", '#include "base/linux/clock.h"', False),
    ("linux.c", "#include <unistd.h>", False),
    ("x86_64/a.c", "#include <unistd.h>", False),
    ("linux/a.c", "#include <unistd.h>", True),
    ("linux/a.c", '#include "base/linux/clock.h"', True),
    ("linux/x86_64/a.c", "#include <sys/user.h>", True),
    ("linux/a.c", "#include <gelf.h>", False),
    ("a.c", "#include <windows.h>", False),
    ("windows/a.c", "#include <windows.h>", True),
    ("windows/a.c", '#include "base/linux/clock.h"', False),
    ("linux/a.c", '#include "base/windows/clock.h"', False),
    ("a.c", '__asm__ volatile("pause");', False),
    ("linux/a.c", 'asm("pause");', False),
    ("linux/a.c", "#include <immintrin.h>", False),
    ("a.h", "return __builtin_ia32_rdtsc();", False),
    ("a.c", "_mm_pause();", False),
    ("a.c", '__asm__("" : "+r"(pointer));', True),
    ("linux/a.c", '__asm__(".symver a, a@VERSION");', True),
    ("a.c", '__asm__("" "pause");', False),
    ("a.S", "ret", False),
    ("a.c", "show_asm(view); // As `report asm` does (see the docs); asm (too).", True),
    ("x86_64/a.c", '__asm__ volatile("pause");', True),
    ("x86_64/a.c", "#include <cpuid.h>", True),
    ("linux/x86_64/a.S", "ret", True),
])
def test_the_system_and_the_cpu_stay_in_their_folders(tmp_path, file, line, allowed):
    path = tmp_path / "result" / file
    path.parent.mkdir(parents=True)
    path.write_text(line)
    (tmp_path / "result/FOLDERS").write_text("x86_64\n.\nlinux/x86_64\nlinux\nwindows\n")
    assert len(violations(tmp_path)) == (0 if allowed else 1)


@pytest.mark.parametrize("folder", ["src/base", "tests/unit/locks"])
def test_a_folder_holds_twenty_modules(tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True)
    for number in range(20):
        (tmp_path / folder / f"module{number}.c").touch()
        (tmp_path / folder / f"module{number}.h").touch()
    assert layers["check"](tmp_path) == []
    (tmp_path / folder / "another.h").touch()
    assert layers["check"](tmp_path) == [f"{tmp_path / folder}: has 21 modules, and may have 20"]
