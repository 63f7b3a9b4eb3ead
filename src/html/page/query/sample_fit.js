/** @file Scales the selected samples to the time that the selection spans, as sample_fit.c does. */
import {ESTIMATED_RUNNING} from '../data/data.js';

/** @typedef {import('./selection.js').Selection} Selection */
/** @typedef {{thread: number, wall: number, critical: number}} Weighting */
/**
 * Estimated rows that are scaled alike. `run` is the first of the runs that it has.
 * @typedef {{measured: Weighting, drawn: Weighting, run: number}} Cell
 */

const UNSCALED = {thread: 1, wall: 1, critical: 1};
const ratio = (/** @type {number} */ measured, /** @type {number} */ drawn) =>
  drawn > 0 ? measured / drawn : 0;

export class SampleFit {
  /** @param {Selection} selection @param {boolean} fitsTasks Each task node by itself. */
  constructor(selection, fitsTasks) {
    this.selection = selection;
    this.fitsTasks = fitsTasks;
    /** @type {Map<number, Cell>} */
    this.cells = new Map();
    const {runs, weights, buckets} = selection.profile;
    for (let row = 0; row < runs.length; row++) {
      const side = runs.isMeasured[row] ? 'measured' : 'drawn',
        cell = this.add(runs, row, runs.thread[row], runs.estimate[row], runs.ns[row], side);
      if (cell && cell.run < 0 && runs.isMeasured[row]) cell.run = row;
    }
    for (let row = 0; row < weights.length; row++) {
      const id = weights.bucket[row],
        ns = weights.cpu[row] + weights.spin[row] + weights.ready[row];
      if (buckets.estimate[id])
        this.add(weights, row, buckets.thread[id], buckets.estimate[id], ns, 'drawn');
    }
  }

  /** @param {number} thread @param {number} estimate @param {number} task A row, or -1. */
  keyOf(thread, estimate, task) {
    const {threads, tasks} = this.selection.profile,
      node = this.fitsTasks && task >= 0 ? tasks.node[task] + 1 : 0;
    return (node * threads.length + thread) * 2 + estimate - 1;
  }

  /**
   * Adds the selected part of a row to its cell, and returns that.
   * @param {import('../data/data.js').Profile['runs' | 'weights']} sheet @param {number} row
   * @param {number} thread @param {number} estimate @param {number} ns
   * @param {'measured' | 'drawn'} side
   */
  add({begin, end, task, wall, critical}, row, thread, estimate, ns, side) {
    const {selection, cells} = this;
    if (!selection.hasThread[thread] || !selection.hasTask(task[row])) return null;
    const share = selection.share(thread, begin[row], end[row]),
      key = this.keyOf(thread, estimate, task[row]);
    if (!share) return null;
    const cell = cells.get(key) ?? {
      measured: {thread: 0, wall: 0, critical: 0},
      drawn: {thread: 0, wall: 0, critical: 0},
      run: -1,
    };
    cells.set(key, cell);
    const sum = cell[side];
    sum.thread += ns * share;
    sum.wall += wall[row] * (share === 1 ? 1 : selection.wallShare(thread, begin[row], end[row]));
    sum.critical += critical[row] * share;
    return cell;
  }

  /** @param {number} row Of the weights. @returns {Weighting} */
  scaleOf(row) {
    const {weights, buckets} = this.selection.profile,
      id = weights.bucket[row];
    const cell =
      buckets.estimate[id] &&
      this.cells.get(this.keyOf(buckets.thread[id], buckets.estimate[id], weights.task[row]));
    if (!cell) return UNSCALED;
    const {measured, drawn} = cell;
    return {
      thread: ratio(measured.thread, drawn.thread),
      wall: ratio(measured.wall, drawn.wall),
      critical: ratio(measured.critical, drawn.critical),
    };
  }

  /**
   * The time of each cell that drew no sample, with a row of the runs that stands for it.
   * @param {(run: number, times: Partial<import('./selection.js').Times>) => void} visit
   */
  eachUnsampled(visit) {
    const {estimate} = this.selection.profile.runs;
    for (const {measured, drawn, run} of this.cells.values()) {
      if (run < 0 || drawn.thread > 0) continue;
      const {thread, wall, critical} = measured;
      visit(run, {[estimate[run] === ESTIMATED_RUNNING ? 'cpu' : 'ready']: thread, wall, critical});
    }
  }
}
