"""`margin` and `at_most` hold about as often as they claim, on lines that time themselves."""
import math
from statistics import fmean
from typing import NamedTuple

import pytest

from harness import output_of

LINES, RUNS, RATE, SECONDS = 400, 4, 2000, 1.5
# So each of the first half of the lines is due 3 samples, and each of the others 12.
CHANCE = 1e-5  # That a correct estimator breaks any one of the four bounds.


class Trial(NamedTuple):
    truth: float
    row: dict
    at_most: float  # What its run says of a line with no sample.


def binomial_bounds(trials, least_chance, most_chance):
    """The fewest and the most events to expect, if the chance of each is in that range."""
    def cut(counts, p):
        tail = 0
        for k in counts:
            tail += math.exp(math.log(math.comb(trials, k)) + k * math.log(p)
                             + (trials - k) * math.log(1 - p))
            if tail > CHANCE:
                return k
    return cut(range(trials + 1), least_chance), cut(range(trials, -1, -1), most_chance)


@pytest.fixture(scope="module")
def trials(new_hotwait, sources):
    """The cheap lines of every run, and the costly ones."""
    hotwait = new_hotwait()
    cases, program = hotwait.folder / "cases.h", hotwait.folder / "known"
    cases.write_text("".join(f"LINE({line})\n" for line in range(1, LINES + 1)))
    output_of("cc", "-O1", "-g", f"-DLINES={LINES}", f'-DCASES="{cases}"',
              sources / "lines_known.c", "-o", program)
    cheap, costly = [], []
    for seed in range(RUNS):
        recording = hotwait.record(program, seed, SECONDS, options=["--rate", RATE])
        rows = [row for row in recording.rows("lines", "--function", "run_line")
                if row["file"] == str(cases)]
        at_most, = {row["at_most"] for row in rows} - {None}
        run = [Trial(float(truth), row, at_most)
               for truth, row in zip(recording.stdout.split(), rows, strict=True)]
        cheap += run[:LINES // 2]
        costly += run[LINES // 2:]
    return cheap, costly


def test_the_truth_is_within_the_margin_95_times_in_100(trials):
    hit = [trial for trial in trials[1] if trial.row["status"] == "hit"]
    misses = sum(abs(row["cpu_self"] - truth) > row["margin"] for truth, row, _ in hit)
    # Counts are whole numbers, so that no interval misses exactly 5%. Summed over the Poisson
    # distribution, this one misses 3.5% to 5% of lines that are due 10 to 12 samples or so.
    # Turns are not infinitely short, and a sample's own cost is in the truth: that makes it 3%.
    # One twice as wide would miss 0.2% of them, and one half as wide 30%.
    fewest, most = binomial_bounds(len(hit), 0.03, 0.05)
    print(f"margin: {misses} of {len(hit)} missed; {fewest} to {most} may")
    assert fewest <= misses <= most


def test_a_line_that_costs_at_most_goes_unsampled_5_times_in_100(trials):
    """That is what makes it a 95% bound. At k times that cost, the chance is 0.05 ** k."""
    cheap = trials[0]
    unsampled = sum(trial.row["status"] == "unsampled" for trial in cheap)

    def bounds(scale):
        chance = fmean(0.05 ** (truth / (scale * at_most)) for truth, _, at_most in cheap)
        return binomial_bounds(len(cheap), chance, chance)

    fewest, most = bounds(1)
    cost = fmean(truth / at_most for truth, _, at_most in cheap)
    print(f"at_most: {unsampled} of {len(cheap)} lines that cost {cost:.2f} of it went unsampled;",
          f"{fewest} to {most} may")
    assert fewest <= unsampled <= most
    assert unsampled < bounds(2)[0] and unsampled > bounds(0.5)[1]
