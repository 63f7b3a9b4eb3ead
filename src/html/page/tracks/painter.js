/**
 * @file Draws on the timeline's canvas, in a time that depends on its pixels and not on the
 *   profile.
 */
import {clamp} from '../util/format.js';

/** @typedef {import('../util/intervals.js').Intervals} Intervals */
/** @typedef {import('./track.js').Track} Track */
/** @typedef {{css: string, rgb: number}} Color */

const [OPAQUE, STRIPE, FADED] = [0xff000000, 0xc0000000, 0x40000000];
const STRIP_HEIGHT = 32,
  MOST_WIDTHS = 10000;

export class Painter {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    /**
     * Where bars narrower than a pixel are put together, by height: each use copies all of one.
     * @type {CanvasRenderingContext2D[]}
     */
    this.strips = [];
    /** @type {Map<string, number>} */
    this.widths = new Map();
    this.image = new ImageData(1, STRIP_HEIGHT);
    this.pixels = new Uint32Array(this.image.data.buffer);
    /** @type {Record<string, Color>} */
    this.colors = {};
    this.font = '';
    /** The plot's place on the canvas, and the time that it shows. */
    this.left = this.width = this.begin = 0;
    this.end = 1;
    /**
     * Where the plot has words, which lines go behind.
     * @type {{left: number, right: number, y: number}[]}
     */
    this.labels = [];
  }

  readTheme() {
    this.font = `11px ${getComputedStyle(document.body).fontFamily}`;
    this.colors = {};
  }

  /** @param {string} name A variable of theme.css. */
  color(name) {
    if (this.colors[name]) return this.colors[name];
    const css = getComputedStyle(document.body).getPropertyValue(`--${name}`).trim(),
      hex = parseInt(css.slice(1), 16);
    return (this.colors[name] = {css, rgb: (hex >> 16) | (hex & 0xff00) | ((hex & 0xff) << 16)});
  }

  /** @param {number} left @param {number} width @param {number} height */
  start(left, width, height) {
    const {context} = this,
      {canvas} = context,
      [wide, high] = [width, height].map(size => Math.round(size * devicePixelRatio));
    if (canvas.width !== wide || canvas.height !== high)
      Object.assign(canvas, {width: wide, height: high});
    this.left = left;
    this.width = Math.max(Math.floor(width - left - 12), 1);
    if (this.image.width !== this.width) {
      this.strips = [];
      this.image = new ImageData(this.width, STRIP_HEIGHT);
      this.pixels = new Uint32Array(this.image.data.buffer);
    }
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(context, {font: this.font, textBaseline: 'middle', imageSmoothingEnabled: false});
    this.rect('paper', 0, 0, width, height);
    this.labels.length = 0;
  }

  /** Equal while the same time is in the same pixels. */
  get view() {
    return `${this.begin} ${this.end} ${this.width}`;
  }

  get nsPerPixel() {
    return (this.end - this.begin) / this.width;
  }

  /** @param {number} time */
  xOf(time) {
    return this.left + (time - this.begin) / this.nsPerPixel;
  }

  /**
   * As `xOf`, but within the plot.
   * @param {number} time
   */
  clampedX(time) {
    return clamp(this.xOf(time), this.left, this.left + this.width);
  }

  /** @param {number} x On the canvas. Beyond the plot, the time is that of its edge. */
  timeOfX(x) {
    return this.timeAt(clamp(x - this.left, 0, this.width));
  }

  /** @param {number} column From the plot's left edge. */
  timeAt(column) {
    return this.begin + column * this.nsPerPixel;
  }

  /**
   * @param {string} color
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  rect(color, x, y, width, height, alpha = 1) {
    Object.assign(this.context, {fillStyle: this.color(color).css, globalAlpha: alpha});
    this.context.fillRect(x, y, width, height);
    this.context.globalAlpha = 1;
  }

  /** @param {string} text */
  widthOf(text) {
    const width = this.widths.get(text) ?? this.context.measureText(text).width;
    if (this.widths.size >= MOST_WIDTHS) this.widths.clear();
    this.widths.set(text, width);
    return width;
  }

  /**
   * As much as fits, or nothing.
   * @param {string} text
   * @param {number} room
   */
  fit(text, room) {
    let shown = text,
      length = Math.min(text.length, Math.ceil(room / 3));
    for (let width; (width = this.widthOf(shown)) > room; shown = `${text.slice(0, length)}…`) {
      length = Math.min(length - 1, Math.floor((shown.length * room) / width));
      if (length < 4) return '';
    }
    return shown;
  }

  /** @param {string} color @param {string} text @param {number} x @param {number} y Its middle. */
  text(color, text, x, y, room = Infinity) {
    this.context.fillStyle = this.color(color).css;
    this.context.fillText(this.fit(text, room), x, y + 0.5);
  }

  /**
   * Words in the plot. `ground` calms what is behind them.
   * @param {string} color @param {string} text @param {number} x @param {number} y Its middle.
   * @param {number} room @param {string} [ground]
   */
  label(color, text, x, y, room, ground) {
    const shown = this.fit(text, room),
      width = shown && this.widthOf(shown);
    if (!width) return;
    if (ground) this.rect(ground, x - 2, Math.round(y - 6), width + 4, 12, 0.9);
    this.context.fillStyle = this.color(color).css;
    this.context.fillText(shown, x, y + 0.5);
    this.labels.push({left: x - 2, right: x + width + 2, y});
  }

  /**
   * A line down, with gaps where it meets words.
   * @param {string} color @param {number} x @param {number} top @param {number} bottom
   */
  upright(color, x, top, bottom, {alpha = 1, isDashed = false} = {}) {
    const GAP = 7,
      {context} = this;
    const met = this.labels
      .filter(
        ({left, right, y}) => left <= x + 1 && x <= right && y > top - GAP && y < bottom + GAP,
      )
      .map(({y}) => y)
      .sort((a, b) => a - b);
    context.beginPath();
    for (const y of [...met, bottom + GAP]) {
      if (top < y - GAP) {
        context.moveTo(x + 0.5, top);
        context.lineTo(x + 0.5, y - GAP);
      }
      top = y + GAP;
    }
    Object.assign(context, {strokeStyle: this.color(color).css, lineWidth: 1, globalAlpha: alpha});
    context.setLineDash(isDashed ? [3, 2] : []);
    context.stroke();
    context.setLineDash([]);
    context.globalAlpha = 1;
  }

  /** @param {string} color @param {Track} track @param {{begin: number, end: number}} bar */
  outline(color, {y, height}, {begin, end}) {
    if (end < this.begin || begin > this.end) return;
    const [left, right] = [this.clampedX(begin), this.clampedX(end)];
    Object.assign(this.context, {strokeStyle: this.color(color).css, lineWidth: 2});
    this.context.strokeRect(left, y + 1, Math.max(right - left, 1), Math.min(height - 1, 20));
  }

  /** @param {string} color @param {number[]} points Each x, then its y. */
  polygon(color, ...points) {
    const {context} = this;
    context.beginPath();
    for (let i = 0; i < points.length; i += 2) context.lineTo(points[i], points[i + 1]);
    context.fillStyle = this.color(color).css;
    context.fill();
  }

  /**
   * From the edge of one track to that of another, where neither has words. If its cause was
   * earlier, `since`, it first runs along that edge.
   * @param {string} color @param {Track} from @param {Track} to @param {number} time
   * @param {{since: number, isAskedFor: boolean, isDashed?: boolean}} look
   */
  arrow(color, from, to, time, {since, isAskedFor, isDashed}) {
    if (time < this.begin || time > this.end) return;
    const x = Math.round(this.xOf(time)),
      start = Math.min(Math.round(this.clampedX(since)), x),
      isDown = from.y < to.y,
      alpha = isAskedFor ? 1 : 0.65;
    const tail = isDown ? from.y + from.height - 4 : from.y + 2,
      tip = isDown ? to.y + 4 : to.y + to.height - 5,
      back = isDown ? tip - 5 : tip + 5;
    this.upright(color, x, Math.min(tail, back), Math.max(tail, back), {alpha, isDashed});
    this.rect(color, start, tail, x - start, 1, alpha);
    this.rect(color, start - 1, tail - 1, 3, 3);
    this.polygon(color, x + 0.5, tip, x - 2.5, back, x + 3.5, back);
  }

  /** @param {string} color @param {number} column @param {number} top @param {number} bottom */
  stripColumn(color, column, top, bottom, isFaded = false, isStriped = false) {
    const {rgb} = this.color(color),
      {pixels, width} = this;
    for (let row = top; row < bottom; row++)
      pixels[row * width + column] =
        rgb | (isFaded ? FADED : isStriped && (row + column) & 4 ? STRIPE : OPAQUE);
  }

  /**
   * Adds to each column the part of it that something fills.
   * @param {Float32Array} shares @param {(time: number) => number} until How much is before a time.
   */
  addShares(shares, until) {
    const {nsPerPixel} = this;
    /** @type {(first: number, end: number, before: number, after: number) => void} */
    const add = (first, end, before, after) => {
      // Under half a nanosecond is rounding. Halving skips the long stretches that have none.
      if (after - before < Math.min(0.5, nsPerPixel / 2)) return;
      if (end - first === 1) {
        shares[first] += (after - before) / nsPerPixel;
        return;
      }
      const middle = (first + end) >> 1,
        sum = until(this.timeAt(middle));
      add(first, middle, before, sum);
      add(middle, end, sum, after);
    };
    add(0, this.width, until(this.begin), until(this.end));
  }

  /**
   * Draws the strip's first `rows`, and clears them.
   * @param {number} rows
   * @param {number} y
   * @param {number} height
   */
  flushStrip(rows, y, height) {
    const {width} = this,
      strip = (this.strips[rows] ??= /** @type {CanvasRenderingContext2D} */ (
        Object.assign(document.createElement('canvas'), {width, height: rows}).getContext('2d')
      ));
    strip.putImageData(this.image, 0, 0, 0, 0, width, rows);
    this.context.drawImage(strip.canvas, this.left, y, width, height);
    this.pixels.fill(0, 0, rows * this.width);
  }

  /**
   * Visits the rows in view, but only one for each pixel.
   * @param {Intervals} list @param {(row: number, x: number, width: number) => void} visit
   */
  eachVisible(list, visit) {
    const {rows, begin, end} = list;
    let index = list.after(this.begin - 1);
    const perPixel = Math.ceil((list.after(this.end, index) + 1 - index) / this.width);
    while (index < rows.length && begin[rows[index]] <= this.end) {
      const row = rows[index],
        x = this.clampedX(begin[row]),
        right = this.clampedX(end[row]);
      visit(row, x, right - x);
      const next = this.timeAt(Math.floor(right - this.left) + 1);
      index = right - x >= 1 ? index + 1 : list.soonAfter(next, index + 1, perPixel);
    }
  }

  /**
   * @param {Intervals} list @param {number} y @param {number} height
   * @param {{color: (row: number) => string, label: (row: number, room: number) => string,
   *   isFaded: (row: number) => boolean}} look
   */
  bars(list, y, height, {color, label, isFaded}) {
    let hasNarrow = false;
    this.eachVisible(list, (row, x, width) => {
      const faded = isFaded(row);
      if (width >= 3) {
        this.rect(color(row), x, y, width - 0.75, height, faded ? 0.3 : 1);
        const room = width - 8;
        if (room > 12)
          this.label(faded ? 'dim' : 'on-color', label(row, room), x + 4, y + height / 2, room);
        return;
      }
      hasNarrow = true;
      const first = Math.min(Math.floor(x - this.left), this.width - 1),
        end = Math.min(Math.ceil(x + width - this.left), this.width);
      for (let column = first; column === first || column < end; column++)
        this.stripColumn(color(row), column, 0, 1, faded);
    });
    if (hasNarrow) this.flushStrip(1, y, height);
  }

  /** @param {Intervals} list @param {string} color @param {number} y @param {number} height */
  line(list, color, y, height) {
    this.bars(list, y, height, {color: () => color, label: () => '', isFaded: () => false});
  }
}
