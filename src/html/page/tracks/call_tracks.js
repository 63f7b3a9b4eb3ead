/**
 * @file A thread's calls over time, a track for each depth. The bars are made anew for each view
 * from one stack a pixel, so their cost does not depend on the run's length.
 */
import {colorOf} from '../util/dom.js';
import {briefest} from '../util/format.js';
import {Intervals} from '../util/intervals.js';
import {barsOf} from './track.js';

/** @typedef {import('./painter.js').Painter} Painter */
/** @typedef {import('./track.js').Track} Track */

const LEVEL_HEIGHT = 15,
  MOST_LEVELS = 128,
  LEAST_SHARE = 0.01;

export class CallTracks {
  /**
   * @param {import('../widgets/app.js').App} app
   * @param {import('./thread_track.js').ThreadTrack} thread
   */
  constructor(app, thread) {
    this.app = app;
    this.thread = thread;
    this.view = '';
    /** @type {Record<'begin' | 'end' | 'function', number[]>} */
    this.bars = {begin: [], end: [], function: []};
    /** @type {(Track & {list: Intervals})[]} */
    this.tracks = Array.from({length: this.usualDepth()}, (_, level) => {
      const list = new Intervals(this.bars);
      return {
        label: level ? '' : 'calls',
        isNested: true,
        list,
        y: 0,
        height: LEVEL_HEIGHT,
        draw: painter => this.draw(painter, list, this.tracks[level].y),
        ...barsOf(list, row => this.bar(row)),
      };
    });
    if (this.tracks.length) this.tracks[this.tracks.length - 1].height += 3;
  }

  /** A few deep stacks, such as the loader's, would add tracks that are all but empty. */
  usualDepth() {
    const {cpu, spin, ready, wait} = this.app.profile.weights,
      {life} = this.thread,
      byDepth = new Float64Array(MOST_LEVELS + 1);
    for (const {rows} of [life.samples, life.waits])
      for (const row of rows)
        byDepth[Math.min(life.callsOf(row).length, MOST_LEVELS)] +=
          cpu[row] + spin[row] + ready[row] + wait[row];
    let spare = LEAST_SHARE * byDepth.reduce((sum, ns) => sum + ns),
      depth = MOST_LEVELS;
    while (depth && (spare -= byDepth[depth]) >= 0) depth--;
    return depth;
  }

  /** @param {Painter} painter */
  follow(painter) {
    const {bars, tracks, thread} = this;
    if (painter.view === this.view) return;
    this.view = painter.view;
    for (const column of Object.values(bars)) column.length = 0;
    for (const {list} of tracks) list.rows.length = 0;
    /** @type {number[]} By level, the bar of the column before. */
    const open = [];
    const columns = thread.columnsIn(painter);
    const stacks = Array.from(columns.chief, (_, column) => {
      const weight = thread.weightAt(columns, column);
      return weight < 0 ? [] : thread.life.callsOf(weight);
    });
    stacks.forEach((stack, column) => {
      // One pixel of a broken or missing stack should not cut every bar in two.
      const root = bars.function[open[0]];
      if (open.length && stack[0] !== root && stacks[column + 1]?.[0] === root) return;
      let level = 0;
      while (level < open.length && bars.function[open[level]] === stack[level]) level++;
      open.length = level;
      for (; level < Math.min(stack.length, tracks.length); level++) {
        open.push(bars.begin.length);
        tracks[level].list.rows.push(bars.begin.length);
        bars.begin.push(painter.timeAt(column));
        bars.function.push(stack[level]);
      }
      for (const row of open) bars.end[row] = painter.timeAt(column + 1);
    });
  }

  /** @param {Painter} painter @param {Intervals} list @param {number} y */
  draw(painter, list, y) {
    const {app, bars} = this;
    /** @param {number} row */
    const called = row => app.profile.functions[bars.function[row]];
    this.follow(painter);
    painter.bars(list, y + 1, LEVEL_HEIGHT - 1, {
      color: row => colorOf(called(row)),
      label: row => briefest(called(row).name),
      isFaded: row => !app.matches(called(row).name),
    });
  }

  /** @param {number} row @returns {import('./track.js').Bar} */
  bar(row) {
    const [begin, end] = [this.bars.begin[row], this.bars.end[row]].map(Math.round),
      {threads} = this.thread.life,
      thread = threads.find(each => each.end > begin) ?? threads[0];
    return {id: `calls:${thread.id}:${begin}:${end}:${this.bars.function[row]}`, begin, end};
  }
}
