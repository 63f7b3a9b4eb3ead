/** @file Some rows of a table, in time order and not overlapping. */

/** @typedef {import('../data/sheets.js').Numbers} Numbers */
/** @typedef {{begin: ArrayLike<number>, end: ArrayLike<number>}} Spans */

export class Intervals {
  /** @param {Spans} spans @param {number[]} rows */
  constructor({begin, end}, rows = []) {
    this.begin = begin;
    this.end = end;
    this.rows = rows;
  }

  /** @param {Spans} spans */
  static ofAll(spans) {
    return new Intervals(
      spans,
      Array.from(spans.begin, (_, row) => row),
    );
  }

  /**
   * The time that any of them covers.
   * @param {[number, number][]} pairs
   */
  static uniting(pairs) {
    /** @type {number[][]} */
    const [begin, end] = [[], []];
    for (const [from, to] of pairs.sort((a, b) => a[0] - b[0])) {
      if (end.length && from <= end[end.length - 1]) {
        end[end.length - 1] = Math.max(to, end[end.length - 1]);
      } else if (from < to) {
        begin.push(from);
        end.push(to);
      }
    }
    return Intervals.ofAll({begin, end});
  }

  /**
   * The index in `rows` of the first that ends after `time`.
   * @param {number} time
   */
  after(time, low = 0, high = this.rows.length) {
    const {rows, end} = this;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (end[rows[middle]] <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * As `after`, for one that is a short way on from `low`.
   * @param {number} time @param {number} low @param {number} stride A guess at how far.
   */
  soonAfter(time, low, stride) {
    const {rows, end} = this;
    for (; low + stride < rows.length && end[rows[low + stride]] <= time; stride *= 2)
      low += stride;
    return this.after(time, low, Math.min(low + stride, rows.length));
  }

  /**
   * The row that holds the instant, or -1.
   * @param {number} time
   */
  at(time) {
    const index = this.after(time);
    return index < this.rows.length && this.begin[this.rows[index]] <= time ? this.rows[index] : -1;
  }

  /**
   * The nearest row within `reach`, or -1.
   * @param {number} time
   * @param {number} reach
   */
  near(time, reach) {
    const index = this.after(time),
      {rows} = this;
    const ahead = index < rows.length ? this.begin[rows[index]] - time : Infinity;
    const behind = index ? time - this.end[rows[index - 1]] : Infinity;
    return Math.min(ahead, behind) > reach ? -1 : rows[ahead <= behind ? index : index - 1];
  }

  /**
   * Sums `measure` over the parts of a span that these cover.
   * @param {number} from @param {number} to @param {(from: number, to: number) => number} measure
   */
  overlap(from, to, measure = (a, b) => b - a) {
    const {rows, begin, end} = this;
    let sum = 0;
    for (let index = this.after(from); index < rows.length && begin[rows[index]] < to; index++)
      sum += measure(Math.max(from, begin[rows[index]]), Math.min(to, end[rows[index]]));
    return sum;
  }

  /**
   * Whether it covers any of a span, or else its instant.
   * @param {number} from
   * @param {number} to
   */
  touches(from, to) {
    const index = this.after(from);
    return index < this.rows.length && this.begin[this.rows[index]] < Math.max(to, from + 1);
  }

  /** @param {Intervals} other */
  intersect(other) {
    /** @type {[number, number][]} */
    const pairs = [];
    for (const row of this.rows)
      other.overlap(this.begin[row], this.end[row], (from, to) => pairs.push([from, to]));
    return Intervals.uniting(pairs);
  }

  /**
   * Spreads each row's amount evenly over its span.
   * @param {Numbers} amounts @returns {(time: number) => number} How much lies before a time.
   */
  accumulate(amounts) {
    const {rows, begin, end} = this,
      before = new Float64Array(rows.length + 1);
    rows.forEach((row, index) => (before[index + 1] = before[index] + amounts[row]));
    return time => {
      const index = this.after(time),
        row = rows[index];
      if (index === rows.length || time <= begin[row]) return before[index];
      return before[index] + (amounts[row] * (time - begin[row])) / (end[row] - begin[row]);
    };
  }
}

/** Levels that take rows in the order of beginning, each into the first that is free. */
export class Stack {
  /** @param {Spans} spans @param {number} most */
  constructor(spans, most) {
    this.spans = spans;
    this.most = most;
    /** @type {Intervals[]} */
    this.levels = [];
    /** @type {number[]} */
    this.ends = [];
    this.leftOut = 0;
  }

  /** @param {number} row @returns {number} Its level, from `level` on; or -1. */
  add(row, level = 0) {
    while (level < this.ends.length && this.ends[level] > this.spans.begin[row]) level++;
    if (level >= this.most) {
      this.leftOut++;
      return -1;
    }
    while (level >= this.levels.length) this.levels.push(new Intervals(this.spans));
    this.levels[level].rows.push(row);
    this.ends[level] = this.spans.end[row];
    return level;
  }
}
