/** @file Sums the selection by source line and by instruction. */
import {tally, weigh} from './tally.js';

/** @typedef {import('./selection.js').Selection} Selection */
/** @typedef {import('./tally.js').Row} Row */

const NO_TIME = {wall: 0, wall_self: 0, cpu: 0, cpu_self: 0, cpu_kernel: 0, wait: 0, samples: 0};

/** To ask for a runtime's function is to ask not to look through it. */
function leafOf(
  /** @type {Selection} */ {profile: {buckets, nodes}, isAskedFor},
  /** @type {number} */ bucket,
  /** @type {number} */ subject,
) {
  for (let node = buckets.innermost[bucket]; node > buckets.node[bucket]; node = nodes.caller[node])
    if (subject < 0 ? isAskedFor?.[nodes.function[node]] : nodes.function[node] === subject)
      return buckets.innermost[bucket];
  return buckets.node[bucket];
}

/**
 * The lines of a function or of a file. Under recursion a stack counts for the innermost call.
 * @param {Selection} selection @param {number | string} listed @returns {Row[]}
 */
export function lineRows(selection, listed) {
  const {nodes, lines, functions} = selection.profile;
  const [subject, file] = typeof listed === 'string' ? [-1, listed] : [listed, undefined];
  /** @param {number} id @param {string} path */
  const isListed = (id, path) => (file === undefined ? id === subject : path === file);
  /** @param {number} id @param {string} path @param {number} line */
  const keyOf = (id, path, line) => `${file === undefined ? id : -1} ${line} ${line ? path : ''}`;
  /** @type {Map<string, Map<number, number>>} */
  const callees = new Map();
  const countedFor = new Int32Array(functions.length).fill(-1);
  const sums = tally(selection, (bucket, count, times) => {
    const keys = new Set();
    for (
      let node = leafOf(selection, bucket, subject), child = -1;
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

/** @param {Selection['profile']} profile @param {number} row An instruction's. */
function addressOf({instructions: {addressHigh, addressLow}}, row) {
  return `0x${((BigInt(addressHigh[row]) << 32n) | BigInt(addressLow[row])).toString(16)}`;
}

/**
 * Where a direct call or jump goes, if the page has that code.
 * @param {Selection['profile']} profile @param {number} row
 */
function targetOf(profile, row) {
  const {instructions, places} = profile,
    target = instructions.target[row];
  if (target < 0) return null;
  let place = instructions.place[target];
  while (places.caller[place] >= 0) place = places.caller[place];
  return {row: target, address: addressOf(profile, target), id: places.function[place] ?? -1};
}

/** @param {Selection} selection @param {number} subject A function. @returns {Row[]} */
export function instructionRows(selection, subject) {
  const {profile} = selection,
    {nodes, buckets, instructions, places, functions} = profile;
  /** @type {Map<number, Set<number>>} What each was seen to call, in all of the page. */
  const callees = new Map();
  for (let node = 0; node < nodes.length; node++) {
    const row = nodes.inlined[node] ? -1 : nodes.instruction[nodes.caller[node]];
    if (instructions.isCall[row] && !functions[nodes.function[node]].isPseudo)
      callees.set(row, (callees.get(row) ?? new Set()).add(nodes.function[node]));
  }
  /** @type {Map<number, string>} */
  const calls = new Map();
  const sums = tally(selection, (bucket, count) => {
    let node = leafOf(selection, bucket, subject),
      called = -1;
    for (; node >= 0 && nodes.function[node] !== subject; node = nodes.caller[node])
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
    while (own >= 0 && places.function[own] !== subject) own = places.caller[own];
    if (own < 0) continue;
    const cells = sums.get(row)?.cells(),
      calleeName = instructions.callee[row];
    rows.push({
      ...(cells ?? NO_TIME),
      row,
      address: addressOf(profile, row),
      isCall: !!instructions.isCall[row],
      target: targetOf(profile, row),
      callees: [...(callees.get(row) ?? [])],
      calleeName,
      instruction: instructions.text[row],
      file: places.file[place],
      line: places.line[place],
      ownFile: places.file[own],
      ownLine: places.line[own],
      note: cells
        ? (calls.get(row) ?? (cells.via ? `in ${cells.via}` : instructions.kind[row]))
        : calleeName
          ? `calls ${calleeName}`
          : null,
    });
  }
  return rows;
}
