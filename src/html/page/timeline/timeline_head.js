/**
 * @file What stays above the tracks as they scroll: an overview of the whole run, the ruler, and
 * the graph of working threads.
 */
import {counted, duration, instant} from '../util/format.js';

/** @typedef {import('../tracks/painter.js').Painter} Painter */

const OVERVIEW_HEIGHT = 14,
  GRAPH_HEIGHT = 26;
export const OVERVIEW_BOTTOM = OVERVIEW_HEIGHT + 4,
  RULER_BOTTOM = OVERVIEW_BOTTOM + 18,
  HEAD_HEIGHT = RULER_BOTTOM + GRAPH_HEIGHT + 3,
  LABELS_WIDTH = 176;
const RULER_MIDDLE = OVERVIEW_BOTTOM + 9;

export class Head {
  /** @param {import('../data/data.js').Profile} profile @param {[number, number]} whole */
  constructor(profile, whole) {
    this.profile = profile;
    this.whole = whole;
    this.busyUntil = profile.steps.accumulate(profile.working.busy);
    // A brief crowd would flatten all the rest.
    this.most = Math.ceil(Math.max(1, ...this.means(...whole, 2000).map(count => count - 0.05)));
    /** The overview's means, which change only with its width. */
    this.overview = new Float64Array(0);
  }

  /** @param {number} from @param {number} to */
  mean(from, to) {
    return (this.busyUntil(to) - this.busyUntil(from)) / (to - from || 1);
  }

  /** @param {number} from @param {number} to @param {number} parts */
  means(from, to, parts) {
    const step = (to - from) / parts,
      means = new Float64Array(parts);
    for (let at = 0, before = this.busyUntil(from); at < parts; at++) {
      const after = this.busyUntil(from + (at + 1) * step);
      means[at] = (after - before) / step;
      before = after;
    }
    return means;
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

  /**
   * @param {Painter} painter @param {Float64Array} means @param {number} y
   * @param {number} height @param {string[]} colors Up to the number of cores, and beyond it.
   */
  drawGraph(painter, means, y, height, [within, beyond]) {
    const {cpus} = this.profile.run;
    /** @param {number} count A whole one can lie on half a pixel, where rounding flickers. */
    const topOf = count => Math.floor(height * (1 - Math.min(count / this.most, 1)) + 0.45);
    means.forEach((count, column) => {
      const middle = topOf(Math.min(count, cpus || count));
      painter.stripColumn(beyond, column, topOf(count), middle);
      painter.stripColumn(within, column, middle, height);
    });
    painter.flushStrip(height, y, height);
  }

  /** @param {Painter} painter @param {[number, number] | null} range */
  drawOverview(painter, range) {
    const [begin, end] = this.whole;
    /** @param {number} time */
    const xOf = time => Math.round(painter.left + (painter.width * (time - begin)) / (end - begin));
    painter.rect('panel', 0, 0, painter.left + painter.width + 12, OVERVIEW_BOTTOM);
    painter.text('dim', `${duration(end - begin)} in all`, 12, OVERVIEW_BOTTOM / 2);
    if (this.overview.length !== painter.width)
      this.overview = this.means(begin, end, painter.width);
    this.drawGraph(painter, this.overview, 2, OVERVIEW_HEIGHT, ['overview', 'overview']);
    if (range) {
      const [left, right] = range.map(time => xOf(Math.min(Math.max(time, begin), end)));
      painter.rect('accent', left, OVERVIEW_BOTTOM - 3, Math.max(right - left, 2), 2);
    }
    if (painter.end - painter.begin >= end - begin) return;
    const left = xOf(painter.begin),
      width = Math.max(xOf(painter.end) - left, 2);
    painter.rect('accent', left, 1, width, OVERVIEW_BOTTOM - 2, 0.2);
    for (const x of [left - 1, left + width - 1])
      painter.rect('accent', x, 1, 2, OVERVIEW_BOTTOM - 2);
  }

  /**
   * The selected range on the ruler, with a handle at each end.
   * @param {Painter} painter @param {[number, number]} range
   */
  drawRange(painter, range) {
    const [left, right] = range.map(each => Math.round(painter.clampedX(each))),
      label = duration(range[1] - range[0]),
      width = painter.widthOf(label),
      top = OVERVIEW_BOTTOM + 1;
    painter.rect('accent', left, top, right - left, 16);
    for (const time of range.filter(each => each >= painter.begin && each <= painter.end)) {
      const x = Math.round(painter.xOf(time));
      painter.rect('paper', x - 4, top, 9, 16);
      painter.rect('accent', x - 3, top, 7, 16);
      for (const groove of [x - 1, x + 1]) painter.rect('paper', groove, top + 4, 1, 8);
    }
    if (right - left > width + 16) {
      painter.text('paper', label, (left + right - width) / 2, RULER_MIDDLE);
      return;
    }
    const x = right + width + 12 < painter.left + painter.width ? right + 9 : left - width - 8;
    painter.rect('paper', x - 4, top, width + 8, 16);
    painter.text('accent', label, x, RULER_MIDDLE);
  }

  /**
   * @param {Painter} painter @param {number} width
   * @param {[number, number] | null} range The selected one.
   */
  draw(painter, width, range) {
    const {step, times} = this.ticks(painter),
      [left, right] = range?.map(time => painter.clampedX(time)) ?? [0, 0],
      room = right - left > 60 ? 6 : 60;
    painter.rect('paper', 0, 0, width, HEAD_HEIGHT);
    this.drawOverview(painter, range);
    for (const time of times) {
      const x = Math.round(painter.xOf(time)),
        label = instant(time, step),
        end = x + 4 + painter.widthOf(label);
      painter.rect('rule', x, OVERVIEW_BOTTOM, 1, HEAD_HEIGHT - OVERVIEW_BOTTOM);
      if (end < width - 2 && (left === right || end < left - room || x > right + room))
        painter.text('dim', label, x + 4, RULER_MIDDLE);
    }
    const view = /** @type {[number, number]} */ ([painter.begin, painter.end]),
      cores = counted(this.profile.run.cpus, 'core'),
      means = this.means(...view, painter.width);
    this.drawGraph(painter, means, RULER_BOTTOM + 1, GRAPH_HEIGHT, ['running', 'ready']);
    if (view[1] - view[0] < this.whole[1] - this.whole[0])
      painter.text('dim', `${duration(view[1] - view[0])} in view`, 12, RULER_MIDDLE);
    painter.text('ink', 'threads working', 12, RULER_BOTTOM + 6);
    painter.text('dim', `0 to ${this.most}, on ${cores}`, 12, RULER_BOTTOM + 19);
    painter.rect('rule', 0, HEAD_HEIGHT - 1, width, 1);
  }

  /** @param {number} from @param {number} to @returns {import('../util/dom.js').Description} */
  describe(from, to) {
    return {
      title: `${counted(Number(this.mean(from, to).toFixed(1)), 'thread')} working`,
      facts: [['at', instant(from, to - from)]],
      hint: 'Drag to select a range.',
    };
  }
}
