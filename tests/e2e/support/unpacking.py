"""What anyone who is handed a result or an export can get out of it."""
import base64
import ctypes
import gzip
import re
import struct
import zlib

HEADER = struct.Struct("<4I")
FIRST_CHUNK = 12


def chunks(data):
    """Each chunk of a result, as its offset, its kind and its rows. See docs/format.md."""
    at = FIRST_CHUNK
    while at < len(data):
        _, kind, packed_size, size = HEADER.unpack_from(data, at)
        start = at + HEADER.size
        yield at, kind, zstd("decompress", size, data[start:start + packed_size])
        at = start + packed_size


def zstd(verb, room, data, *level):
    if not data:
        return b""
    made = ctypes.create_string_buffer(room)
    size = getattr(ctypes.CDLL("libzstd.so.1"), f"ZSTD_{verb}")(
        made, ctypes.c_size_t(room), data, ctypes.c_size_t(len(data)), *level)
    assert size > 0
    return made.raw[:size]


def unpacked(path):
    data = path.read_bytes()
    if path.suffix == ".hw":
        return b"".join(rows for _, _, rows in chunks(data))
    if path.suffix == ".html":
        return data + zlib.decompress(base64.b64decode(re.search(b'id="data">(.*?)<', data)[1]))
    return gzip.decompress(data) if path.suffix == ".gz" else data


def without_last_rows(data):
    """A result as it is if the recorder is killed while it names the functions."""
    return data[:[at for at, _, rows in chunks(data) if rows][-1]]


def with_text_replaced(data, old, new):
    """The two must be of one length."""
    result = data[:FIRST_CHUNK]
    for _, kind, rows in chunks(data):
        payload = zstd("compress", 2 * len(rows) + 100, rows.replace(old, new), 1)
        rest = struct.pack("<3I", kind, len(payload), len(rows)) + payload
        result += struct.pack("<I", zlib.crc32(rest)) + rest
    return result
