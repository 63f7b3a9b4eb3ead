/** @file Sums the selection by source line and by instruction. */
import {tally, weigh} from './tally.js';

/** @typedef {import('./selection.js').Selection} Selection */
/** @typedef {import('./tally.js').Row} Row */

const NO_TIME = {wall: 0, wall_self: 0, cpu: 0, cpu_self: 0, cpu_kernel: 0, wait: 0, samples: 0};

/** To ask for a runtime's function is to ask not to look through it. */
function leafOf(
  /** @type {Selection} */ {profile: {buckets, nodes}, isAskedFor},
  /** @type {number} */ bucket,
) {
  for (let node = buckets.innermost[bucket]; node > buckets.node[bucket]; node = nodes.caller[node])
    if (isAskedFor?.[nodes.function[node]]) return buckets.innermost[bucket];
  return buckets.node[bucket];
}

/**
 * The lines of the selection's function, or else of `file`. Under recursion a stack counts for the
 * innermost call.
 * @param {Selection} selection @param {string} [file] @returns {Row[]}
 */
export function lineRows(selection, file) {
  const {nodes, lines, functions} = selection.profile,
    {isAskedFor} = selection;
  /** @param {number} id @param {string} path */
  const isListed = (id, path) => (file === undefined ? !!isAskedFor?.[id] : path === file);
  /** @param {number} id @param {string} path @param {number} line */
  const keyOf = (id, path, line) => `${file === undefined ? id : -1} ${line} ${line ? path : ''}`;
  /** @type {Map<string, Map<number, number>>} */
  const callees = new Map();
  const countedFor = new Int32Array(functions.length).fill(-1);
  const sums = tally(selection, (bucket, count, times) => {
    const keys = new Set();
    for (
      let node = leafOf(selection, bucket), child = -1;
      node >= 0;
      child = node, node = nodes.caller[node]
    ) {
      const id = nodes.function[node];
      if (!isListed(id, nodes.file[node])) continue;
      const key = keyOf(id, nodes.file[node], nodes.line[node]);
      if (keys.has(key)) continue;
      keys.add(key);
      if (countedFor[id] === bucket) continue;
      countedFor[id] = bucket;
      count(key, child < 0);
      if (child < 0) continue;
      const called = callees.get(key) ?? new Map();
      weigh(called, nodes.function[child], times.wall);
      callees.set(key, called);
    }
  });
  const rows = [];
  for (let row = 0; row < lines.length; row++) {
    const id = lines.function[row],
      path = lines.file[row],
      line = lines.line[row];
    if (id < 0 !== (file !== undefined) || !isListed(id, path)) continue;
    const key = keyOf(id, path, line);
    rows.push({
      ...(sums.get(key)?.cells() ?? NO_TIME),
      id,
      file: path,
      line,
      source: lines.hasSource[row] ? lines.source[row] : null,
      status: lines.status[row],
      note: lines.note[row],
      why: lines.why[row],
      callees: [...(callees.get(key) ?? [])].sort((a, b) => b[1] - a[1]),
    });
  }
  return rows;
}

/**
 * The instructions of the selection's function.
 * @param {Selection} selection
 * @returns {Row[]}
 */
export function instructionRows(selection) {
  const {nodes, buckets, instructions, places, functions} = selection.profile,
    {isAskedFor} = selection;
  /** @type {Map<number, string>} */
  const calls = new Map();
  const sums = tally(selection, (bucket, count) => {
    let node = leafOf(selection, bucket),
      called = -1;
    for (; node >= 0 && !isAskedFor?.[nodes.function[node]]; node = nodes.caller[node])
      if (!nodes.inlined[node]) called = node;
    const row =
      node < 0
        ? -1
        : called < 0 && !buckets.inSystem[bucket]
          ? nodes.blamed[buckets.innermost[bucket]]
          : nodes.instruction[node];
    if (row < 0) return;
    count(row, called < 0);
    if (called < 0) return;
    const note = `calls ${functions[nodes.function[called]].name}`;
    calls.set(row, (calls.get(row) ?? note) === note ? note : 'calls several functions');
  });
  const rows = [];
  for (let row = 0; row < instructions.length; row++) {
    const place = instructions.place[row];
    let own = place;
    while (own >= 0 && !isAskedFor?.[places.function[own]]) own = places.caller[own];
    if (own < 0) continue;
    const cells = sums.get(row)?.cells();
    const address =
      (BigInt(instructions.addressHigh[row]) << 32n) | BigInt(instructions.addressLow[row]);
    rows.push({
      ...(cells ?? NO_TIME),
      address: `0x${address.toString(16)}`,
      instruction: instructions.text[row],
      file: places.file[place],
      line: places.line[place],
      ownLine: places.line[own],
      note: cells
        ? (calls.get(row) ?? (cells.via ? `in ${cells.via}` : instructions.kind[row]))
        : null,
    });
  }
  return rows;
}
