"""The check that `make test` runs on src/ notices what it should."""
import runpy
from pathlib import Path

import pytest

violations = runpy.run_path(str(Path(__file__).parents[3] / "scripts/layers.py"))["violations"]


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
