"""perf's account of a run, and hotwait's, in terms that let the two be compared.

perf gives inlined code to the outer function, names no stripped code, and picks its own name
among a function's aliases."""
import re
from bisect import bisect_right
from collections import Counter
from pathlib import Path

from harness import output_of

# Nearly every function in these has aliases, so they are compared as a whole.
RUNTIME = "libhotwait-runtime.so"
ALIASED = ("libc.so", "libm.so", "ld-linux", "[vdso]", RUNTIME)


def perf_record(data):
    """A command prefix. The small rings leave the locked-memory allowance to hotwait, and
    watching for BPF programs would delay perf's exit by a second."""
    return ["perf", "record", "--quiet", "--no-buildid-cache", "--no-bpf-event",
            "-e", "cpu-clock:u", "-F", "1999", "-m", "32", "-o", data, "--"]


def plain_name(name):
    """Without template arguments, parameters, a symbol version or a clone's suffix."""
    count = 1
    while count:
        name, count = re.subn(r"<[^<>]*>|\([^()]*\)", "", name)
    return re.split(r"[.@]| \[| const", name)[0]


def key(module, function):
    if module.startswith(ALIASED):
        return module, "(any)"
    return module, function if function.startswith(f"{module}+0x") else plain_name(function)


class UnwindTable:
    """Finds the start of the function around a file offset, by binutils."""

    def __init__(self, path):
        self.segments = [[int(field, 16) for field in fields] for fields in re.findall(
            r"LOAD +(\w+) (\w+) \w+ (\w+)", output_of("readelf", "-lW", path))]
        self.starts = sorted(int(start, 16) for start in re.findall(
            r" FDE .* pc=(\w+)\.\.", output_of("readelf", "-wN", "-wf", path)))

    def start(self, offset):
        address, = [base + offset - begin for begin, base, size in self.segments
                    if begin <= offset < begin + size]
        return self.starts[bisect_right(self.starts, address) - 1]


def perf_samples(data, commands):
    """Samples by (module, function) in the processes with these names."""
    paths = {Path(line.split()[-1]).name: line.split()[-1]
             for line in output_of("perf", "buildid-list", "-i", data).splitlines()}
    report = output_of("perf", "report", "-i", data, "--stdio", "--quiet",
                       "--fields", "sample,comm,dso,sym", "--field-separator", "\t")
    samples, tables = Counter(), {}
    for line in filter(str.strip, report.splitlines()):
        count, command, module, symbol = (field.strip() for field in line.split("\t")[:4])
        if command not in commands or not symbol.startswith("[.] "):
            continue
        function = symbol.removeprefix("[.] ")
        if function.endswith("@plt"):
            function = "(stubs)"
        elif re.fullmatch("0x[0-9a-f]+", function) and paths.get(module, "").startswith("/") \
                and not module.startswith(ALIASED):
            if module not in tables:
                tables[module] = UnwindTable(paths[module])
            function = f"{module}+{tables[module].start(int(function, 16)):#x}"
        samples[key(module, function)] += int(count)
    return samples


def hotwait_samples(recording):
    """User-mode CPU time, in sampling periods, by (module, function that was not inlined)."""
    samples = Counter()
    for row in recording.rows("functions", "--merge-inlines"):
        if row["function"] == "[hotwait]":
            samples[key(RUNTIME, "")] += row["cpu_self"] * recording.run["rate"]
        elif row["cpu_self"] and not row["function"].startswith("["):
            function = "(stubs)" if row["function"].endswith("@plt") else row["function"]
            samples[key(row["module"], function)] += row["cpu_self"] * recording.run["rate"]
    return samples


def by_module(samples):
    modules = Counter()
    for (module, _), count in samples.items():
        modules[module] += count
    return modules


def disagreements(ours, theirs, top=5):
    """The leaders of either account whose shares differ by more than chance allows two samplers
    of one run: four standard errors, and a twentieth of the share."""
    found = []
    leaders = {name for samples in (ours, theirs) for name, _ in samples.most_common(top)}
    for name in leaders:
        our_share, their_share = ours[name] / ours.total(), theirs[name] / theirs.total()
        share = (ours[name] + theirs[name]) / (ours.total() + theirs.total())
        error = (share * (1 - share) * (1 / ours.total() + 1 / theirs.total())) ** 0.5
        if abs(our_share - their_share) > 4 * error + 0.05 * share and share > 0.005:
            found.append(f"{name}: {our_share:.1%}, but {their_share:.1%} by perf")
    return found
