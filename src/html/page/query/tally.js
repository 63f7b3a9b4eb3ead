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

/**
 * Of equals the least key, as in the command's tables.
 * @template K @param {Map<K, number>} weights @returns {K | undefined}
 */
export function heaviest(weights) {
  /** @type {K | undefined} */
  let best,
    most = 0;
  for (const [key, weight] of weights)
    if (weight > most || (weight === most && best !== undefined && key < /** @type {K} */ (best)))
      [best, most] = [key, weight];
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

/**
 * What --group-by splits rows by.
 * @param {Selection['profile']} profile @param {string | undefined} by
 */
function grouping({buckets, threads, processes}, by) {
  /** @param {number} bucket */
  const ownersOf = bucket => {
    const thread = threads[buckets.thread[bucket]];
    return {thread, process: processes[thread.process]};
  };
  return {
    /** @param {number} bucket */
    numberOf(bucket) {
      if (!by) return 0;
      const {thread, process} = ownersOf(bucket);
      return by === 'thread' ? thread.id : by === 'process' ? process.id : process.rank + 1;
    },
    /** @param {number} bucket @returns {Row} */
    cellsOf(bucket) {
      if (!by) return {};
      const {thread, process} = ownersOf(bucket);
      const cells = {thread: thread.name, process: process.name, rank: process.rank};
      return {...cells, threadId: thread.id, group: this.numberOf(bucket)};
    },
  };
}

/** @param {Selection} selection @param {string} [by] @returns {Row[]} Not to be changed. */
export function functionRows(selection, by) {
  return selection.cached(`functions ${by}`, () => {
    const {buckets, nodes, functions} = selection.profile,
      groups = grouping(selection.profile, by);
    const countedFor = new Int32Array(functions.length).fill(-1);
    /** @type {Map<number, Tally>} */
    const rows = tally(selection, (bucket, count) => {
      const first = groups.numberOf(bucket) * functions.length;
      for (let node = buckets.node[bucket]; node >= 0; node = nodes.caller[node]) {
        const id = nodes.function[node];
        if (countedFor[id] !== bucket)
          count(first + id, node === buckets.node[bucket], node <= buckets.foreign[bucket]);
        countedFor[id] = bucket;
      }
    });
    return [...rows].map(([key, row]) => {
      const {id, name, module} = functions[key % functions.length];
      return {...row.cells(), ...groups.cellsOf(row.bucket), id, function: name, module};
    });
  });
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

/**
 * The same for the buckets of one row of waits.
 * @param {Selection['profile']} profile @param {number} id A bucket.
 */
export function waitKey({nodes, buckets: {node, kind, via, object, askedBy}}, id) {
  const place = [nodes.function[node[id]], nodes.file[node[id]], nodes.line[node[id]]];
  return JSON.stringify([...place, kind[id], via[id], object[id], askedBy[id]]);
}

/** @param {Selection} selection @param {string} [by] @returns {Row[]} */
export function waitRows(selection, by) {
  const {profile} = selection,
    {nodes} = profile,
    {node, isWaiting, kind, object, waker, askedBy} = profile.buckets,
    groups = grouping(profile, by);
  /** @type {Map<string, {wakers: Map<string, number>, buckets: Map<number, number>}>} */
  const parts = new Map();
  /** @type {Map<string, Tally>} */
  const rows = tally(selection, (id, count, times) => {
    if (!isWaiting[id]) return;
    const key = waitKey(profile, id) + groups.numberOf(id),
      own = parts.get(key) ?? {wakers: new Map(), buckets: new Map()};
    count(key, true);
    parts.set(key, own);
    weigh(own.wakers, waker[id], times.wait);
    weigh(own.buckets, id, threadTime(times));
  });
  return [...rows].map(([key, row]) => {
    const id = heaviest(parts.get(key)?.buckets ?? new Map()) ?? row.bucket,
      called = profile.functionAt(node[id]);
    return {
      ...row.cells(),
      ...groups.cellsOf(id),
      bucket: id,
      id: called.id,
      function: called.name,
      file: nodes.file[node[id]] || null,
      line: nodes.line[node[id]] || null,
      kind: kind[id] || null,
      object: object[id] || null,
      waker: heaviest(parts.get(key)?.wakers ?? new Map()) || null,
      asked_by: askedBy[id] || null,
    };
  });
}
