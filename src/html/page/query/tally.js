/** @file Sums buckets into the rows of the views of functions, threads and waits. */
import {addTimes, noTimes, threadTime} from './selection.js';

/** @typedef {import('./selection.js').Selection} Selection */
/** @typedef {import('./selection.js').Times} Times */
/**
 * A report's row, under its JSON names, but with times in nanoseconds.
 * @typedef {Record<string, any>} Row
 */

class Tally {
  /** @param {number} bucket One that counts for it. */
  constructor(bucket) {
    this.bucket = bucket;
    this.total = noTimes();
    this.self = noTimes();
    /**
     * Threads that follow each other share a lane.
     * @type {Map<number, number>}
     */
    this.lanes = new Map();
    /** @type {Map<string, number>} */
    this.vias = new Map();
  }

  /** @returns {Row} */
  cells() {
    const {total, self} = this,
      lanes = [...this.lanes.values()],
      mean = lanes.reduce((sum, ns) => sum + ns, 0) / lanes.length;
    return {
      ...total,
      wait_count: total.waits,
      wall_self: self.wall,
      cpu_self: self.cpu,
      cpu_kernel: total.kernel,
      via: heaviest(this.vias) ?? null,
      threads: lanes.length,
      lanes,
      thread_mean: lanes.length ? mean : null,
      thread_dev: !lanes.length
        ? null
        : lanes.reduce((most, ns) => Math.max(most, Math.abs(ns - mean)), 0),
    };
  }
}

/** @template K @param {Map<K, number>} weights @param {K} key @param {number} amount */
export function weigh(weights, key, amount) {
  weights.set(key, (weights.get(key) ?? 0) + amount);
}

/** @template K @param {Map<K, number>} weights */
export function heaviest(weights) {
  let best,
    most = 0;
  for (const [key, weight] of weights) if (weight > most) [best, most] = [key, weight];
  return best;
}

/**
 * @template K
 * @param {Selection} selection
 * @param {(bucket: number, count: (key: K, isOwn: boolean, isForeign?: boolean) => void,
 *   times: Times) => void} keysOf A foreign row gets the time, but not as one of its threads'.
 */
export function tally(selection, keysOf) {
  const {buckets, threads} = selection.profile;
  /** @type {Map<K, Tally>} */
  const rows = new Map();
  selection.eachBucket((bucket, times) =>
    keysOf(
      bucket,
      (key, isOwn, isForeign) => {
        let row = rows.get(key);
        if (!row) rows.set(key, (row = new Tally(bucket)));
        addTimes(row.total, times);
        if (!isForeign) weigh(row.lanes, threads[buckets.thread[bucket]].lane, threadTime(times));
        if (!isOwn) return;
        addTimes(row.self, times);
        if (buckets.via[bucket])
          weigh(row.vias, buckets.via[bucket], times.wall + threadTime(times) / 100);
      },
      times,
    ),
  );
  return rows;
}

/** @param {Selection} selection @returns {Row[]} */
export function functionRows(selection) {
  const {buckets, nodes, functions} = selection.profile;
  const countedFor = new Int32Array(functions.length).fill(-1);
  /** @type {Map<number, Tally>} */
  const rows = tally(selection, (bucket, count) => {
    for (let node = buckets.node[bucket]; node >= 0; node = nodes.caller[node]) {
      const id = nodes.function[node];
      if (countedFor[id] !== bucket)
        count(id, node === buckets.node[bucket], node <= buckets.foreign[bucket]);
      countedFor[id] = bucket;
    }
  });
  return [...rows].map(([id, row]) => ({
    ...row.cells(),
    id,
    function: functions[id].name,
    module: functions[id].module,
  }));
}

/** @param {Selection} selection @returns {Row[]} */
export function threadRows(selection) {
  const {buckets, threads, processes} = selection.profile;
  /** @type {Map<number, Tally>} */
  const rows = tally(selection, (bucket, count) => count(buckets.thread[bucket], true));
  return [...rows].map(([id, row]) => ({
    ...row.cells(),
    ...threads[id],
    thread: threads[id].name,
    process: processes[threads[id].process].name,
  }));
}

/** @param {Selection} selection @returns {Row[]} */
export function waitRows(selection) {
  const {profile} = selection,
    {nodes} = profile,
    {node, isWaiting, kind, via, object, waker, askedBy} = profile.buckets;
  /** @type {Map<string, Map<string, number>>} */
  const wakers = new Map();
  const rows = tally(selection, (id, count, times) => {
    if (!isWaiting[id]) return;
    const place = [nodes.function[node[id]], nodes.file[node[id]], nodes.line[node[id]]];
    const key = JSON.stringify([...place, kind[id], via[id], object[id], askedBy[id]]),
      ownWakers = wakers.get(key) ?? new Map();
    count(key, true);
    wakers.set(key, ownWakers);
    weigh(ownWakers, waker[id], times.wait);
  });
  return [...rows].map(([key, row]) => {
    const id = row.bucket,
      called = profile.functionAt(node[id]);
    return {
      ...row.cells(),
      id: called.id,
      function: called.name,
      file: nodes.file[node[id]] || null,
      line: nodes.line[node[id]] || null,
      kind: kind[id] || null,
      object: object[id] || null,
      waker: heaviest(wakers.get(key) ?? new Map()) || null,
      asked_by: askedBy[id] || null,
    };
  });
}
