/**
 * @file Draws on the timeline's canvas, in a time that depends on its pixels and not on the
 *   profile.
 */
import {clamp} from '../util/format.js';

/** @typedef {import('../util/intervals.js').Intervals} Intervals */
/** @typedef {{css: string, rgb: number}} Color */

const [OPAQUE, FADED] = [0xff000000, 0x38000000];
const STRIP_HEIGHT = 48;

export class Painter {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    /** Where bars narrower than a pixel are put together. */
    this.strip = /** @type {CanvasRenderingContext2D} */ (
      document.createElement('canvas').getContext('2d')
    );
    this.image = new ImageData(1, STRIP_HEIGHT);
    this.pixels = new Uint32Array(this.image.data.buffer);
    /** @type {Record<string, Color>} */
    this.colors = {};
    this.font = '';
    /** The plot's place on the canvas, and the time that it shows. */
    this.left = this.width = this.begin = 0;
    this.end = 1;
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
      Object.assign(this.strip.canvas, {width: this.width, height: STRIP_HEIGHT});
      this.image = new ImageData(this.width, STRIP_HEIGHT);
      this.pixels = new Uint32Array(this.image.data.buffer);
    }
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(context, {font: this.font, textBaseline: 'middle', imageSmoothingEnabled: false});
    this.rect('paper', 0, 0, width, height);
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
    return this.context.measureText(text).width;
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

  /** @param {string} color @param {number[]} points Each x, then its y. */
  polygon(color, ...points) {
    const {context} = this;
    context.beginPath();
    for (let i = 0; i < points.length; i += 2) context.lineTo(points[i], points[i + 1]);
    context.fillStyle = this.color(color).css;
    context.fill();
  }

  /** From a dot to an arrowhead, up or down. */
  arrow(
    /** @type {string} */ color,
    /** @type {number} */ x,
    /** @type {number} */ from,
    /** @type {number} */ to,
    alpha = 1,
  ) {
    const back = to > from ? -5 : 5,
      middle = Math.round(x) + 0.5;
    if (x < this.left || x > this.left + this.width) return;
    this.rect(color, middle - 0.5, Math.min(from, to), 1, Math.abs(to - from), alpha);
    this.rect(color, middle - 1.5, from - 1.5, 3, 3);
    this.polygon(color, middle, to, middle - 3, to + back, middle + 3, to + back);
  }

  /** @param {string} color @param {number} column @param {number} top @param {number} bottom */
  stripColumn(color, column, top, bottom, isFaded = false) {
    const pixel = this.color(color).rgb | (isFaded ? FADED : OPAQUE);
    for (let row = top; row < bottom; row++) this.pixels[row * this.width + column] = pixel;
  }

  /**
   * Draws the strip's first `rows`, and clears them.
   * @param {number} rows
   * @param {number} y
   * @param {number} height
   */
  flushStrip(rows, y, height) {
    this.strip.putImageData(this.image, 0, 0, 0, 0, this.width, rows);
    this.context.drawImage(
      this.strip.canvas,
      0,
      0,
      this.width,
      rows,
      this.left,
      y,
      this.width,
      height,
    );
    this.pixels.fill(0, 0, rows * this.width);
  }

  /**
   * Visits the rows in view, but only one for each pixel.
   * @param {Intervals} list @param {(row: number, x: number, width: number) => void} visit
   */
  eachVisible(list, visit) {
    const {rows, begin, end} = list;
    for (
      let index = list.after(this.begin - 1);
      index < rows.length && begin[rows[index]] <= this.end;
    ) {
      const row = rows[index],
        x = this.clampedX(begin[row]),
        right = this.clampedX(end[row]);
      visit(row, x, right - x);
      const next = this.timeAt(Math.floor(right - this.left) + 1);
      index = right - x >= 1 ? index + 1 : list.after(next, index + 1);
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
        this.rect(color(row), x, y, width - 0.75, height, faded ? 0.22 : 1);
        const room = width - 8;
        if (room > 12)
          this.text(faded ? 'dim' : 'on-color', label(row, room), x + 4, y + height / 2, room);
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
}
