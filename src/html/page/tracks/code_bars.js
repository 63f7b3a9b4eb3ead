/**
 * @file Cuts running time into bars, each of the innermost function that lasts long enough to be
 * seen. So a program of many small functions shows its phases, and zooming in shows their callees.
 */
import {READY, RUNNING} from '../data/data.js';
import {clamp} from '../util/format.js';

/** @typedef {import('./thread_life.js').Calls} Calls */
/**
 * Columns `first` up to `end`. Where no function lasts, `level` and `called` are -1.
 * @typedef {{first: number, end: number, level: number, called: number}} CodeBar
 */

/** In pixels: the widest flaw that a bar bridges. */
const WIDEST_GAP = 3;
/** A bar's function is on this many columns for each one that it is not on. */
const PURITY = 4;
/** Running time of fewer periods than this may be a stray sample, or an interrupt. */
export const FEWEST_PERIODS = 3;

/**
 * How many pixels a callee must last to have a bar of its own: enough to be seen, and to be more
 * than a stray sample, unless even one sample is wide.
 * @param {number} period Between samples. @param {number} pixel
 */
export function narrowestBar(period, pixel) {
  return clamp((FEWEST_PERIODS * period) / pixel, 4, 12);
}

/**
 * The end of the stretch from `first` that has one function at that level.
 * @param {(Calls | null)[]} columns @param {number} level @param {number} first
 * @param {number} limit
 */
function endOfCall(columns, level, first, limit) {
  const called = columns[first]?.[level];
  let end = first + 1;
  for (let at = end, hits = 1, misses = 0; at < limit && at - end <= WIDEST_GAP; at++) {
    if (columns[at]?.[level] === called) [end, hits] = [at + 1, hits + 1];
    else if (columns[at] && ++misses * PURITY > hits) break;
  }
  return end;
}

/**
 * @param {(Calls | null)[]} columns What ran in each, or null if nothing did.
 * @param {(column: number) => number} ranIn The part of its work in which it had a CPU. Time in a
 *   queue would else make a wide bar of one stray sample.
 * @param {number} narrowest
 * @returns {CodeBar[]} In order.
 */
export function findBars(columns, ranIn, narrowest) {
  const ranBefore = new Float64Array(columns.length + 1);
  for (let at = 0; at < columns.length; at++) ranBefore[at + 1] = ranBefore[at] + ranIn(at);
  /** @type {CodeBar[]} */
  const bars = [];
  /** @type {CodeBar[]} A stack can be far deeper than the browser lets us recurse. */
  const unsplit = [];
  /** @param {CodeBar} caller */
  function split(caller) {
    const level = caller.level + 1,
      least = Math.min(narrowest, 0.75 * (ranBefore[caller.end] - ranBefore[caller.first]));
    let rest = caller.first;
    for (let first = rest; first < caller.end; first++) {
      const called = columns[first]?.[level];
      if (called === undefined) continue;
      const end = endOfCall(columns, level, first, caller.end);
      if (ranBefore[end] - ranBefore[first] < least) continue;
      if (rest < first) bars.push({...caller, first: rest, end: first});
      unsplit.push({first, end, level, called});
      [rest, first] = [end, end - 1];
    }
    if (rest < caller.end) bars.push({...caller, first: rest});
  }
  for (let first = 0; first < columns.length; first++) {
    if (!columns[first]) continue;
    let end = first + 1;
    for (let at = end; at < columns.length && at - end <= WIDEST_GAP; at++)
      if (columns[at]) end = at + 1;
    unsplit.push({first, end, level: -1, called: -1});
    first = end;
  }
  for (let caller; (caller = unsplit.pop());) split(caller);
  return bars.sort((a, b) => a.first - b.first);
}

/**
 * Where a bar begins or ends, as nearly as samples tell, even beyond the view.
 * @param {import('./thread_life.js').Life} life @param {CodeBar} bar
 * @param {number} index Of one of its samples.
 * @param {1 | -1} step @param {number} limit The search stops at this time.
 * @param {number} pixel In nanoseconds.
 */
export function edgeOfBar(life, {level, called}, index, step, limit, pixel) {
  const {weights, run} = life.profile,
    {rows} = life.samples,
    {bursts} = life;
  /** @param {number} at */
  const timeOf = at => (step > 0 ? weights.end : weights.begin)[rows[at]];
  /** @param {number} from @param {number} to */
  const waitedBetween = (from, to) =>
    step * (to - from - life.timeIn(RUNNING, from, to) - life.timeIn(READY, from, to));
  let last = index,
    callee = life.callsOf(rows[index])[level + 1],
    beforeCallee = index;
  for (let at = index + step; at >= 0 && at < rows.length; at += step) {
    const time = timeOf(at),
      distance = step * (time - timeOf(last)),
      isFar = distance > WIDEST_GAP * pixel,
      calls = life.callsOf(rows[at]);
    if (step * (time - limit) > 0) break;
    if (isFar && (at !== last + step || waitedBetween(timeOf(last), time) > WIDEST_GAP * pixel))
      break;
    if (level >= 0 && calls[level] !== called) continue;
    if (calls[level + 1] !== callee) [callee, beforeCallee] = [calls[level + 1], last];
    last = at;
    if (callee === undefined) continue;
    const since = timeOf(beforeCallee + step),
      lasted = step * (time - since - life.timeIn(READY, since, time)) + run.period;
    if (lasted >= narrowestBar(run.period, pixel) * pixel) {
      last = beforeCallee;
      break;
    }
  }
  const own = timeOf(last),
    next = (step > 0 ? weights.begin : weights.end)[rows[last + step]],
    burst = bursts.near(own - step, Infinity),
    stop = (step > 0 ? bursts.end : bursts.begin)[burst];
  return step * (stop - next) > 0 ? Math.round((own + next) / 2) : stop;
}
