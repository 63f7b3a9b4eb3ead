/** @file Reads the tables that sheet.c wrote. */

/** @typedef {Int32Array | Float64Array} Numbers */
/** @typedef {{length: number, columns: Record<string, Numbers | string[]>}} RawSheet */

const [SMALL, REAL, TEXT] = [0, 2, 3];
const [ROW_ABOVE, LENGTH, NEXT_BEGIN, FIELD_BEFORE] = [1, 2, 3, 4];

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  varint() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte > 127)) return value;
    }
  }

  /** @param {number} size */
  take(size) {
    return this.bytes.slice(this.at, (this.at += size));
  }

  /** @param {number} length @param {number} type @param {number} guess @param {Numbers[]} before */
  numbers(length, type, guess, before) {
    if (type === REAL) return new Float64Array(this.take(8 * length).buffer);
    const cells =
      type === SMALL || type === TEXT ? new Int32Array(length) : new Float64Array(length);
    const like = before[guess - FIELD_BEFORE],
      [begin, end] = before;
    for (let row = 0, above = 0; row < length; row++) {
      let cell = 0;
      if (this.bytes[this.at] === 0) {
        this.at++;
      } else {
        const residue = this.varint();
        cell = residue & 1 ? -(residue + 1) / 2 : residue / 2;
      }
      if (guess === ROW_ABOVE) cell += above;
      else if (guess === LENGTH) cell += end[row] - begin[row];
      else if (guess === NEXT_BEGIN) cell += row + 1 < length ? begin[row + 1] : 0;
      else if (like) cell += like[row];
      cells[row] = above = cell;
    }
    return cells;
  }
}

/** @param {string} base64 */
async function unpack(base64) {
  const binary = atob(base64),
    packed = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) packed[i] = binary.charCodeAt(i);
  const inflater = new /** @type {any} */ (globalThis).DecompressionStream('deflate');
  const stream = /** @type {any} */ (new Blob([packed]).stream()).pipeThrough(inflater);
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} base64 @returns {Promise<Record<string, RawSheet>>} */
export async function readSheets(base64) {
  const reader = new Reader(await unpack(base64));
  const decoder = new TextDecoder('utf-8', {ignoreBOM: true});
  const texts = decoder.decode(reader.take(reader.varint())).split('\0');
  /** @type {Record<string, RawSheet>} */
  const sheets = {};
  while (reader.at < reader.bytes.length) {
    const name = texts[reader.varint()],
      length = reader.varint(),
      width = reader.varint();
    const {columns} = (sheets[name] = /** @type {RawSheet} */ ({length, columns: {}}));
    /** @type {Numbers[]} */
    const before = [];
    while (before.length < width) {
      const field = texts[reader.varint()],
        type = reader.varint();
      const cells = reader.numbers(length, type, reader.varint(), before);
      before.push(cells);
      columns[field] = type === TEXT ? Array.from({length}, (_, row) => texts[cells[row]]) : cells;
    }
  }
  return sheets;
}
