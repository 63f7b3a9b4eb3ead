"""Opens exports with the tools that they are for."""
import html
import json
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

from harness import TIMEOUT_S, execute, succeeded

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def quietly(*command, **how):
    """These readers only warn of what they cannot use."""
    done = succeeded(execute(command, **how))
    assert done.stderr == ""
    return done.stdout


def flame_graph(path):
    """Each box of the picture, as its name and its amount."""
    picture = quietly("perl", FLAMEGRAPH, "--minwidth", 0, path)
    return [(html.unescape(name), int(amount.replace(",", ""))) for name, amount in
            re.findall(r"<title>(.*?) \(([\d,]+) samples, ", picture)]


def pprof(path, *options):
    return quietly("go", "tool", "pprof", "-nodefraction=0", "-unit=ns", *options, path,
                   env={"HOME": str(path.parent)})


def pprof_top(path, *options):
    """For each name, its own amount and that with its callees."""
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+% +(.*?)(?: \(\S*inline\))?$",
                      pprof(path, "-top", *options), re.MULTILINE)
    return {name: (int(own), int(whole)) for own, whole, name in rows}


def pprof_tags(path, key, *options):
    """For each value of the label, its amount."""
    text = pprof(path, "-tags", f"-tagshow=^{key}$", *options)
    return {name: float(amount) for amount, name in
            re.findall(r"^ *([\d.]+)(?:ns)? \( *\S+%\): (.*)$", text, re.MULTILINE)}


def encode(*fields):
    """A protocol buffer, from pairs of a field's number and an integer or bytes."""
    def varint(number):
        groups = [number >> shift & 127 for shift in range(0, number.bit_length() or 1, 7)]
        return bytes(group | 128 for group in groups[:-1]) + bytes(groups[-1:])
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value
                    for number, value in fields)


def decode(message, wanted, *deeper):
    """The values at a path of field numbers. Its messages hold only integers and bytes."""
    at = 0

    def varint():
        nonlocal at
        start = at
        while message[at] & 128:
            at += 1
        at += 1
        return sum((byte & 127) << 7 * place for place, byte in enumerate(message[start:at]))

    while at < len(message):
        key, value = varint(), varint()
        if key & 7 == 2:
            at, value = at + value, message[at:at + value]
        if key >> 3 == wanted:
            yield from decode(value, *deeper) if deeper else [value]


def sql(engine, path, *queries):
    """Each query's one cell of text, from Perfetto's trace processor (trace_processor.proto)."""
    append, finalize, query = 1, 2, 3
    calls = [[(2, append), (101, path.read_bytes())], [(2, finalize)],
             *([(2, query), (103, encode((1, text.encode())))] for text in queries)]
    stream = encode(*((1, encode((1, number), *call)) for number, call in enumerate(calls)))
    # To compile all of it, and well, would take seconds.
    replies = subprocess.run(["node", "--wasm-lazy-compilation", "--liftoff-only",
                              Path(__file__).with_name("perfetto_sql.js"), engine], input=stream,
                             stdout=subprocess.PIPE, check=True, timeout=TIMEOUT_S).stdout
    errors = [*decode(replies, 1, 5), *decode(replies, 1, 201, 2), *decode(replies, 1, 203, 2)]
    assert not any(errors), errors
    return [cell.rstrip(b"\0").decode() for cell in decode(replies, 1, 203, 3, 5)]


TRACE_TABLES = {
    "problems": ("name, value", """select * from stats where value and (severity != 'info' or
        name glob '*error*' or name glob 'flow_*' or name glob '*skipped*' or
        name glob 'misplaced_*')"""),
    "bars": ("id, category, name, ts, dur, depth, track_id, tid, args", """
        select s.*, tid, (select json_group_object(substr(key, 7),
                coalesce(int_value, real_value, string_value))
            from args a where a.arg_set_id = s.arg_set_id and key glob 'debug.*') || '' as args
        from slice s left join thread_track t on t.id = track_id left join thread using (utid)"""),
    "flows": ("slice_out, slice_in", "select * from flow"),
    "threads": ("tid, name, pid, process", """select tid, t.name, pid, p.name as process
        from thread t join process p using (upid) where tid"""),
    "samples": ("ts, tid, callsite_id", "select * from perf_sample join thread using (utid)"),
    "calls": ("id, parent_id, name", """select c.*, name from stack_profile_callsite c
        join stack_profile_frame f on f.id = frame_id"""),
    "counts": ("name, ts, value", """select name, ts, value from counter
        join counter_track t on t.id = track_id order by ts"""),
}


def trace(engine, path):
    """A list of rows for each of TRACE_TABLES."""
    def as_json(columns, source):
        pairs = ", ".join(f"'{name}', {name}" for name in columns.split(", "))
        return f"select json_group_array(json_object({pairs})) from ({source})"
    cells = sql(engine, path, *(as_json(*table) for table in TRACE_TABLES.values()))
    tables = SimpleNamespace(**dict(zip(TRACE_TABLES, map(json.loads, cells), strict=True)))
    # It drops what it cannot use, and only counts that.
    assert tables.problems == []
    for bar in tables.bars:
        bar.update(json.loads(bar.pop("args")))
    return tables
