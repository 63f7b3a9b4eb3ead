"""How often `hotwait compare --fail-above 10` decides wrongly, on this machine."""
import json
import statistics
import subprocess
from typing import Any

from bench_harness import Bench

TRIES = 20
ROWS = 300_000  # About 0.1 s.
QUERY = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})
SELECT sum(i * 7919 % 50021) FROM n"""


def try_gate(bench: Bench, new_rows: int) -> tuple[bool, Any]:
    """Whether the gate failed, and the verdict on the whole run."""
    commands = [f"sqlite3 :memory: '{QUERY.format(rows)}'" for rows in (ROWS, new_rows)]
    try:
        text = bench.output(bench.hotwait, "compare", *commands, "--fail-above", "10", "--format",
                            "json", "-r", "old.hw", "-r", "new.hw", "--force", is_quiet=True)
        return False, json.loads(text)["whole"]
    except subprocess.CalledProcessError as failure:
        if failure.returncode != 3:
            raise
        return True, json.loads(failure.stdout)["whole"]


def gate(bench: Bench) -> None:
    for name, rows, should_fail in (("itself", ROWS, False), ("25% more", ROWS * 5 // 4, True)):
        tries = [try_gate(bench, rows) for _ in range(TRIES)]
        bench.limit(f"a query against {name}: wrong, of {TRIES} gates",
                    sum(failed != should_fail for failed, _ in tries), 1, "")
        percents = [whole["percent"] for _, whole in tries]
        print(f"  it changed by {min(percents):+.1f}% to {max(percents):+.1f}%, in "
              f"{statistics.mean(len(whole['new_runs']) for _, whole in tries):.1f} runs of each")
