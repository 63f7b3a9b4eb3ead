/** @file Some rows of a table, in time order and not overlapping. */

/** @typedef {import('../data/sheets.js').Numbers} Numbers */
/** @typedef {{begin: ArrayLike<number>, end: ArrayLike<number>}} Spans */

export class Lane {
  /** @param {Spans} spans @param {number[]} rows */
  constructor({begin, end}, rows = []) {
    this.begin = begin;
    this.end = end;
    this.rows = rows;
  }

  /** @param {Spans} spans */
  static ofAll(spans) {
    return new Lane(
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
    return Lane.ofAll({begin, end});
  }

  /**
   * The place in `rows` of the first that ends after `time`.
   * @param {number} time
   */
  after(time, low = 0) {
    const {rows, end} = this;
    for (let high = rows.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (end[rows[middle]] <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The row that holds the instant, or -1.
   * @param {number} time
   */
  at(time) {
    const place = this.after(time);
    return place < this.rows.length && this.begin[this.rows[place]] <= time ? this.rows[place] : -1;
  }

  /**
   * The nearest row within `reach`, or -1.
   * @param {number} time
   * @param {number} reach
   */
  near(time, reach) {
    const place = this.after(time),
      {rows} = this;
    const ahead = place < rows.length ? this.begin[rows[place]] - time : Infinity;
    const behind = place ? time - this.end[rows[place - 1]] : Infinity;
    return Math.min(ahead, behind) > reach ? -1 : rows[ahead <= behind ? place : place - 1];
  }

  /**
   * Sums `measure` over the parts of a span that the lane covers.
   * @param {number} from @param {number} to @param {(from: number, to: number) => number} measure
   */
  overlap(from, to, measure = (a, b) => b - a) {
    const {rows, begin, end} = this;
    let sum = 0;
    for (let place = this.after(from); place < rows.length && begin[rows[place]] < to; place++)
      sum += measure(Math.max(from, begin[rows[place]]), Math.min(to, end[rows[place]]));
    return sum;
  }

  /**
   * Whether it covers any of a span, or else its instant.
   * @param {number} from
   * @param {number} to
   */
  touches(from, to) {
    const place = this.after(from);
    return place < this.rows.length && this.begin[this.rows[place]] < Math.max(to, from + 1);
  }

  /** @param {Lane} other */
  intersect(other) {
    /** @type {[number, number][]} */
    const pairs = [];
    for (const row of this.rows)
      other.overlap(this.begin[row], this.end[row], (from, to) => pairs.push([from, to]));
    return Lane.uniting(pairs);
  }

  /**
   * Spreads each row's amount evenly over its span.
   * @param {Numbers} amounts @returns {(time: number) => number} How much lies before a time.
   */
  accumulate(amounts) {
    const {rows, begin, end} = this,
      before = new Float64Array(rows.length + 1);
    rows.forEach((row, place) => (before[place + 1] = before[place] + amounts[row]));
    return time => {
      const place = this.after(time),
        row = rows[place];
      if (place === rows.length || time <= begin[row]) return before[place];
      return before[place] + (amounts[row] * (time - begin[row])) / (end[row] - begin[row]);
    };
  }
}

/** Lanes that take rows in the order of beginning, each into the first that is free. */
export class Stack {
  /** @param {Spans} spans @param {number} most */
  constructor(spans, most) {
    this.spans = spans;
    this.most = most;
    /** @type {Lane[]} */
    this.lanes = [];
    /** @type {number[]} */
    this.ends = [];
    this.leftOut = 0;
  }

  /** @param {number} row @returns {number} Its lane, from `level` on; or -1. */
  add(row, level = 0) {
    while (level < this.ends.length && this.ends[level] > this.spans.begin[row]) level++;
    if (level >= this.most) {
      this.leftOut++;
      return -1;
    }
    while (level >= this.lanes.length) this.lanes.push(new Lane(this.spans));
    this.lanes[level].rows.push(row);
    this.ends[level] = this.spans.end[row];
    return level;
  }
}
