/** @file What a track's threads did, as lists by time. Threads share a track only in turn. */
import {BRIEF_WAITS, READY, RUNNING} from '../data/data.js';
import {Intervals} from '../util/intervals.js';
import {FEWEST_PERIODS} from './code_bars.js';

/** @typedef {import('../data/data.js').Profile} Profile */
/**
 * A thread's own calls, outermost first.
 * @typedef {number[]} Calls
 */

/** A sample says nothing of running time that is further from it than this many periods. */
const PERIODS_OF_REACH = 4;

export class Life {
  /** @param {Profile} profile @param {Profile['threads']} threads */
  constructor(profile, threads) {
    const {weights} = profile;
    this.profile = profile;
    this.threads = threads;
    /** All states together, which overlap where they were thinned. */
    this.states = new Intervals(profile.states);
    /** The weights of running, each at its start. */
    this.samples = new Intervals({begin: weights.begin, end: weights.begin});
    /** Scraps of running that no sample saw. Drawn, they would break the bar that they are in. */
    this.scraps = new Intervals(this.samples);
    /** The weights of blocking and spinning, and those of them that are for a lock's holder. */
    this.waits = new Intervals(weights);
    this.contended = new Intervals(weights);
    this.lockWaits = new Intervals(profile.lockWaits);
    /**
     * Others' rows of `lockWaits`, while it held the lock.
     * @type {number[]}
     */
    this.heldUp = [];
    this.wakeUps = new Intervals(profile.wakeUps);
    this.path = new Intervals(profile.path);
    /** @type {((time: number) => number)[]} */
    this.sums = [];
    /** @type {Intervals | undefined} */
    this.knownBursts = undefined;
    /** @type {Map<number, Calls>} */
    this.callsByBucket = new Map();
  }

  /**
   * Deals the profile's rows out.
   * @param {Profile} profile @param {Life[]} lives By thread.
   */
  static deal({run, states, weights, buckets, locks, lockWaits, wakeUps, path}, lives) {
    // What a joined thread does while the next one has its track is left out.
    const handedOver = new Float64Array(lives.length).fill(Infinity);
    for (const {threads} of new Set(lives))
      threads.slice(1).forEach(({begin}, before) => (handedOver[threads[before].id] = begin));
    for (let row = 0; row < states.length; row++) {
      const thread = states.thread[row],
        time = states.state[row] === RUNNING ? states.begin[row] : states.end[row];
      if (time <= handedOver[thread]) lives[thread].states.rows.push(row);
    }
    for (let row = 0; row < path.length; row++) lives[path.thread[row]].path.rows.push(row);
    for (let row = 0; row < wakeUps.length; row++)
      if (wakeUps.count[row] === 1) lives[wakeUps.thread[row]].wakeUps.rows.push(row);
    for (let row = 0; row < lockWaits.length; row++) {
      // Merged waits keep the holder of only one of them.
      const isWhole = lockWaits.ns[row] === lockWaits.end[row] - lockWaits.begin[row];
      if (lockWaits.kind[row] >= BRIEF_WAITS || !isWhole) continue;
      lives[lockWaits.thread[row]].lockWaits.rows.push(row);
      if (!locks[lockWaits.lock[row]].isIdle) lives[lockWaits.holderThread[row]]?.heldUp.push(row);
    }
    for (let row = 0; row < weights.length; row++) {
      const bucket = weights.bucket[row],
        life = lives[buckets.thread[bucket]];
      if (weights.begin[row] > handedOver[buckets.thread[bucket]]) continue;
      const isScrap = weights.samples[row] === 0 && weights.cpu[row] < FEWEST_PERIODS * run.period;
      if (weights.cpu[row] > 0) (isScrap ? life.scraps : life.samples).rows.push(row);
      if (!(weights.wait[row] + weights.spin[row] > 0)) continue;
      life.waits.rows.push(row);
      if (locks[buckets.lock[bucket]]?.isIdle === 0) life.contended.rows.push(row);
    }
  }

  /** @param {number} state @returns {(time: number) => number} How much of it is before a time. */
  until(state) {
    const {states} = this.profile;
    return (this.sums[state] ??= new Intervals(
      states,
      this.states.rows.filter(row => states.state[row] === state),
    ).accumulate(states.ns));
  }

  /** @param {number} state @param {number} from @param {number} to */
  timeIn(state, from, to) {
    return this.until(state)(to) - this.until(state)(from);
  }

  /** The stretches between waits, in which it ran or was ready to. */
  get bursts() {
    const {state, begin, end} = this.profile.states;
    return (this.knownBursts ??= Intervals.uniting(
      this.states.rows
        .filter(row => state[row] === RUNNING || state[row] === READY)
        .map(row => [begin[row], end[row]]),
    ));
  }

  /**
   * The functions of a weight, without the C library's that start a thread.
   * @param {number} weight
   */
  callsOf(weight) {
    const {weights, buckets, nodes, functions} = this.profile,
      bucket = weights.bucket[weight];
    let calls = this.callsByBucket.get(bucket);
    if (calls) return calls;
    const ids = [];
    for (let node = buckets.node[bucket]; node >= 0; node = nodes.caller[node]) {
      if (node === buckets.foreign[bucket] && ids.length) break;
      ids.push(nodes.function[node]);
    }
    ids.reverse();
    const first = ids.findIndex(id => !functions[id].isSystem && functions[id].name !== '_start');
    calls = ids.slice(Math.max(first, 0));
    this.callsByBucket.set(bucket, calls);
    return calls;
  }

  /**
   * Of the merged samples that cover a time, the largest; or -1.
   * @param {number} time @param {number} next The first index after it.
   */
  coveringSample(time, next) {
    const MOST_TRIED = 8,
      {end, cpu} = this.profile.weights,
      {rows} = this.samples;
    let best = -1;
    for (let index = next - 1; index >= Math.max(next - MOST_TRIED, 0); index--)
      if (end[rows[index]] > time && (best < 0 || cpu[rows[index]] > cpu[rows[best]])) best = index;
    return best;
  }

  /**
   * The index of the sample that tells what ran at a time, or -1. It is of the same burst, unless
   * that is briefer than `blur`.
   * @param {number} time @param {number} blur
   */
  sampleAt(time, blur) {
    const {run, weights} = this.profile,
      {samples, bursts} = this,
      next = samples.after(time),
      covering = this.coveringSample(time, next);
    if (covering >= 0) return covering;
    const burst = bursts.near(time, blur),
      reach = PERIODS_OF_REACH * run.period + run.bin;
    if (burst < 0) return -1;
    const slack = bursts.end[burst] - bursts.begin[burst] < blur ? reach + blur : 0,
      before = weights.end[samples.rows[next - 1]],
      after = weights.begin[samples.rows[next]];
    const behind = before >= bursts.begin[burst] - slack ? time - before : Infinity,
      ahead = after <= bursts.end[burst] + slack ? after - time : Infinity;
    if (behind === Infinity && ahead === Infinity) return -1;
    const isNear =
      Math.min(behind, ahead) <= reach ||
      Math.abs(this.timeIn(RUNNING, time, behind < ahead ? before : after)) <= reach;
    return !isNear ? -1 : behind < ahead ? next - 1 : next;
  }

  /**
   * The time in which it held a lock that another thread waited for.
   * @param {(row: number) => boolean} isWanted Of that wait's row.
   */
  holds(isWanted) {
    const {begin, end} = this.profile.lockWaits;
    return Intervals.uniting(this.heldUp.filter(isWanted).map(row => [begin[row], end[row]]));
  }
}
