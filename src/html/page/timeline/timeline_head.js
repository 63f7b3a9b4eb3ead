/**
 * @file What stays above the tracks as they scroll: the ruler, and the graph of working threads.
 */
import {counted, duration, instant} from '../util/format.js';

/** @typedef {import('./painter.js').Painter} Painter */

const RULER_HEIGHT = 20,
  GRAPH_HEIGHT = 36;
export const HEAD_HEIGHT = RULER_HEIGHT + GRAPH_HEIGHT + 4;
export const LABELS_WIDTH = 176;

export class Head {
  /** @param {import('../data/data.js').Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.busyUntil = profile.steps.accumulate(profile.working.busy);
    // A brief crowd would flatten all the rest.
    const {elapsed} = profile.run,
      PARTS = 2000;
    this.most = Math.ceil(
      Math.max(
        1,
        ...Array.from(
          {length: PARTS},
          (_, i) => this.mean((elapsed * i) / PARTS, (elapsed * (i + 1)) / PARTS) - 0.05,
        ),
      ),
    );
  }

  /** @param {number} from @param {number} to */
  mean(from, to) {
    return (this.busyUntil(to) - this.busyUntil(from)) / (to - from || 1);
  }

  /** @param {Painter} painter @returns {{step: number, times: number[]}} */
  ticks(painter) {
    const least = Math.max(110 * painter.nsPerPixel, 1),
      power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10),
      times = [];
    for (let time = Math.ceil(painter.begin / step) * step; time <= painter.end; time += step)
      times.push(time);
    return {step, times};
  }

  /** @param {Painter} painter @param {number} width */
  draw(painter, width) {
    const {cpus, elapsed} = this.profile.run,
      {step, times} = this.ticks(painter),
      bottom = RULER_HEIGHT + GRAPH_HEIGHT + 1;
    painter.rect('paper', 0, 0, width, HEAD_HEIGHT);
    for (const time of times) {
      const x = Math.round(painter.xOf(time)),
        label = instant(time, step);
      painter.rect('rule', x, 4, 1, HEAD_HEIGHT - 4);
      if (x + painter.widthOf(label) < width - 6) painter.text('dim', label, x + 4, 11);
    }
    if (painter.end - painter.begin < elapsed) {
      painter.rect('rule', painter.left, 0, painter.width, 3);
      painter.rect(
        'accent',
        painter.left + (painter.width * painter.begin) / elapsed,
        0,
        Math.max((painter.width * (painter.end - painter.begin)) / elapsed, 3),
        3,
      );
    }
    /** @param {number} count */
    const topOf = count => Math.round(GRAPH_HEIGHT * (1 - Math.min(count / this.most, 1)));
    for (let column = 0; column < painter.width; column++) {
      const count = this.mean(painter.timeAt(column), painter.timeAt(column + 1));
      painter.stripColumn('ready', column, topOf(count), GRAPH_HEIGHT);
      painter.stripColumn('running', column, topOf(Math.min(count, cpus || count)), GRAPH_HEIGHT);
    }
    painter.flushStrip(GRAPH_HEIGHT, RULER_HEIGHT + 1, GRAPH_HEIGHT);
    painter.text('dim', `${duration(painter.end - painter.begin)} in view`, 12, 11);
    painter.text('ink', 'threads working', 12, RULER_HEIGHT + 12);
    painter.text('dim', `0 to ${this.most}, on ${counted(cpus, 'core')}`, 12, bottom - 10);
    painter.rect('rule', 0, HEAD_HEIGHT - 1, width, 1);
  }

  /** @param {number} from @param {number} to @returns {import('./tracks.js').Item} */
  item(from, to) {
    return {
      begin: from,
      end: to,
      title: `${counted(Number(this.mean(from, to).toFixed(1)), 'thread')} working`,
      facts: [['at', instant(from, to - from)]],
      hint: 'Drag to select a range.',
    };
  }
}
