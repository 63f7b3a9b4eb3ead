/**
 * @file A thread's calls over time, a track for each depth. The bars are made anew for each view
 * from one stack a pixel, so their cost does not depend on the run's length.
 */
import {colorOf} from '../util/dom.js';
import {brief, briefest, duration, instant, place} from '../util/format.js';
import {Intervals} from '../util/intervals.js';
import {pick} from '../query/state.js';

/** @typedef {import('./painter.js').Painter} Painter */
/** @typedef {import('./tracks.js').Track} Track */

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
    /** @type {Map<number, number[]>} */
    this.stacks = new Map();
    this.view = '';
    /** @type {Record<'begin' | 'end' | 'function', number[]>} */
    this.bars = {begin: [], end: [], function: []};
    /** @type {Track[]} */
    this.tracks = Array.from({length: this.usualDepth()}, (_, level) => {
      const list = new Intervals(this.bars);
      return {
        label: level ? '' : 'calls',
        isNested: true,
        top: 0,
        height: LEVEL_HEIGHT,
        list,
        draw: (painter, y) => this.draw(painter, list, y),
        item: row => this.item(row),
      };
    });
    if (this.tracks.length) this.tracks[this.tracks.length - 1].height += 3;
  }

  /**
   * Its own functions, outermost first, without the C library's that start a thread.
   * @param {number} weight
   */
  stackOf(weight) {
    const {weights, buckets, nodes, functions} = this.app.profile,
      bucket = weights.bucket[weight];
    let stack = this.stacks.get(bucket);
    if (stack) return stack;
    const ids = [];
    for (let node = buckets.node[bucket]; node >= 0; node = nodes.caller[node]) {
      if (node === buckets.foreign[bucket] && ids.length) break;
      ids.push(nodes.function[node]);
    }
    ids.reverse();
    const first = ids.findIndex(id => !functions[id].isSystem && functions[id].name !== '_start');
    stack = ids.slice(Math.max(first, 0));
    this.stacks.set(bucket, stack);
    return stack;
  }

  /** A few deep stacks, such as the loader's, would add tracks that are all but empty. */
  usualDepth() {
    const {cpu, spin, ready, wait} = this.app.profile.weights,
      byDepth = new Float64Array(MOST_LEVELS + 1);
    for (const {rows} of [this.thread.samples, this.thread.stretches])
      for (const row of rows)
        byDepth[Math.min(this.stackOf(row).length, MOST_LEVELS)] +=
          cpu[row] + spin[row] + ready[row] + wait[row];
    let spare = LEAST_SHARE * byDepth.reduce((sum, ns) => sum + ns),
      depth = MOST_LEVELS;
    while (depth && (spare -= byDepth[depth]) >= 0) depth--;
    return depth;
  }

  /** @param {Painter} painter */
  follow(painter) {
    const {bars, tracks} = this,
      view = `${painter.begin} ${painter.end} ${painter.width}`;
    if (view === this.view) return;
    this.view = view;
    for (const column of Object.values(bars)) column.length = 0;
    for (const {list} of tracks) list.rows.length = 0;
    /** @type {number[]} By level, the bar of the column before. */
    const open = [];
    const stacks = Array.from(this.thread.weightsIn(painter), weight =>
      weight < 0 ? [] : this.stackOf(weight),
    );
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

  /** @param {number} row @returns {import('./tracks.js').Item} */
  item(row) {
    const [begin, end] = [this.bars.begin[row], this.bars.end[row]],
      called = this.app.profile.functions[this.bars.function[row]];
    return {
      begin,
      end,
      title: brief(called.name, 300),
      facts: [
        ['in view for about', duration(end - begin)],
        ['from', instant(begin, (end - begin) / 10)],
        ['module', called.module],
        ['source', called.file && place(called.file, called.line)],
      ],
      hint: 'Drawn from samples, so one bar may be several calls. Click for the source.',
      change: pick.code(called.selector),
    };
  }
}
