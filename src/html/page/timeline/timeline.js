/** @file The timeline: which time and tracks are in view, and their drawing. */
import {h} from '../util/dom.js';
import {clamp, duration} from '../util/format.js';
import {Intervals} from '../util/intervals.js';
import {Painter} from './painter.js';
import {parseSpan, spanText} from '../query/state.js';
import {grip, toolbar} from './timeline_controls.js';
import {Head, HEAD_HEIGHT, LABELS_WIDTH} from './timeline_head.js';
import {Input} from './timeline_input.js';
import {layOutTracks, makeTracks, packedHosts} from './tracks.js';

/** @typedef {import('./tracks.js').Track} Track */

const SHORTEST_VIEW = 200,
  MOST_UNPACKED = 12;

export class Timeline {
  /** @param {import('../widgets/app.js').App} app */
  constructor(app) {
    this.app = app;
    this.elapsed = Math.max(app.profile.run.elapsed, SHORTEST_VIEW);
    /** @type {Track[]} */
    this.tracks = [];
    /**
     * Those that do not depend on the selection.
     * @type {Track[]}
     */
    this.fixedTracks = [];
    /** @type {string | undefined} */
    this.pickedThread = undefined;
    this.isResized = false;
    this.head = new Head(app.profile);
    this.pauses = Intervals.ofAll(app.profile.pauses);
    this.isDue = false;
    this.zoomTimer = 0;
    /**
     * The fragment's, as last read or written.
     * @type {string | undefined}
     */
    this.zoomText = undefined;
    this.canvas = /** @type {HTMLCanvasElement} */ (
      h('canvas', {
        tabindex: 0,
        role: 'application',
        'aria-label':
          'Timeline. Arrows move among tracks and bars, Enter picks, W and S zoom, A and D pan.',
      })
    );
    this.painter = new Painter(this.canvas);
    this.painter.end = this.elapsed;
    this.input = new Input(this);
    this.spacer = h('div', {}, this.canvas);
    this.scroller = h('div.tracks', {onscroll: () => this.schedule()}, this.spacer);
    this.startsPacked = app.profile.threads.length > MOST_UNPACKED;
    this.pack(this.startsPacked);
    this.element = h('section.timeline', {}, this.scroller, toolbar(this), grip(this));
    new ResizeObserver(() => this.schedule()).observe(this.scroller);
  }

  /** @param {boolean} isPacked Whether threads that follow each other share a track. */
  pack(isPacked) {
    const {profile} = this.app,
      hosts = isPacked ? packedHosts(profile) : profile.threads.map(({id}) => id);
    this.fixedTracks = makeTracks(this.app, hosts);
    this.layOut();
  }

  layOut() {
    this.tracks = layOutTracks(this.app, this.fixedTracks);
    const height = HEAD_HEIGHT + this.tracks.reduce((sum, track) => sum + track.height, 2);
    this.spacer.style.height = `${height}px`;
    if (!this.isResized) this.scroller.style.height = `min(${height}px, 44vh)`;
    if (!this.tracks.some(track => track === this.input.cursor.track)) this.input.cursor = {};
  }

  follow() {
    const {zoom, thread} = this.app.state;
    if (thread !== this.pickedThread) {
      this.layOut();
      const picked = this.tracks.find(track => track.isPicked?.());
      if (picked) this.reveal(picked.top, 5 * picked.height);
    }
    this.pickedThread = thread;
    if (zoom !== this.zoomText) {
      this.setView(...(parseSpan(zoom, this.elapsed) ?? [0, this.elapsed]));
      // The address has this view already, and a late write could undo the next one.
      clearTimeout(this.zoomTimer);
    }
    this.zoomText = zoom;
    this.painter.readTheme();
    this.draw();
  }

  /** Scrolls no further than it must to show that stretch of the tracks. */
  reveal(/** @type {number} */ top, /** @type {number} */ height) {
    const {scroller} = this,
      least = top + height + HEAD_HEIGHT - scroller.clientHeight;
    scroller.scrollTop = clamp(scroller.scrollTop, least, top);
  }

  /** @param {number} begin @param {number} end */
  setView(begin, end) {
    const {painter} = this,
      length = clamp(end - begin, SHORTEST_VIEW, this.elapsed);
    painter.begin = clamp(begin, 0, this.elapsed - length);
    painter.end = painter.begin + length;
    this.schedule();
    clearTimeout(this.zoomTimer);
    this.zoomTimer = setTimeout(() => {
      // Browsers limit how often the address may change.
      this.zoomText = length < this.elapsed ? spanText(painter.begin, painter.end) : undefined;
      this.app.note({zoom: this.zoomText});
    }, 200);
  }

  /** @param {number} factor */
  zoomBy(factor, pivot = (this.painter.begin + this.painter.end) / 2) {
    const {begin, end} = this.painter,
      scale = Math.max(factor, SHORTEST_VIEW / (end - begin));
    this.setView(pivot - (pivot - begin) * scale, pivot + (end - pivot) * scale);
  }

  /** @param {number} ns */
  panBy(ns) {
    this.setView(this.painter.begin + ns, this.painter.end + ns);
  }

  /** @param {number} begin @param {number} end */
  zoomAround(begin, end) {
    if (begin < end) this.setView(begin - (end - begin) / 20, end + (end - begin) / 20);
  }

  zoomOut() {
    this.setView(0, this.elapsed);
  }

  zoomToSelection() {
    const {hasWeight, range} = this.app.selection,
      {weights} = this.app.profile;
    let begin = Infinity,
      end = 0;
    for (let row = 0; row < weights.length; row++)
      if (hasWeight[row])
        [begin, end] = [Math.min(begin, weights.begin[row]), Math.max(end, weights.end[row])];
    this.zoomAround(...(range ?? [begin, end]));
  }

  schedule() {
    if (!this.isDue) requestAnimationFrame(() => this.isDue && this.draw());
    this.isDue = true;
  }

  get shift() {
    return HEAD_HEIGHT - Math.round(this.scroller.scrollTop);
  }

  /** @param {Track} track @param {number} y @param {number} width */
  drawTrack(track, y, width) {
    const {painter} = this,
      middle = y + Math.min(track.height, 24) / 2 + (track.height < 18 ? 1 : 0);
    const isPicked = track.isPicked?.();
    if (track.isHeading || track.isProcess)
      painter.rect('panel', 0, y, track.isHeading ? width : LABELS_WIDTH - 4, track.height);
    if (isPicked || track === this.input.cursor.track)
      painter.rect('accent', 0, y, LABELS_WIDTH - 4, track.height, isPicked ? 0.2 : 0.08);
    if (track.hasRule && track.top) painter.rect('rule', 0, y, width, 1, 0.6);
    const asideWidth = track.aside ? painter.widthOf(track.aside) + 8 : 0,
      indent = track.isNested ? 24 : 12;
    painter.text(
      track.aside && track.label ? 'ink' : 'dim',
      track.label,
      indent,
      middle,
      LABELS_WIDTH - 8 - indent - asideWidth,
    );
    if (track.aside) painter.text('dim', track.aside, LABELS_WIDTH - asideWidth, middle);
    track.draw(painter, y);
  }

  /**
   * Veils the time that is not selected, and marks pauses.
   * @param {number} height
   */
  drawVeils(height) {
    const {painter} = this,
      dragged = this.input.drag?.range,
      range = dragged ?? this.app.selection.range;
    painter.eachVisible(this.pauses, (row, x, width) => {
      painter.rect('idle', x, 20, Math.max(width, 1), height, 0.3);
      painter.text(
        'dim',
        `paused ${duration(this.app.profile.pauses.ns[row])}`,
        x + 5,
        32,
        width - 8,
      );
    });
    const time = dragged ? Intervals.uniting([dragged]) : this.app.selection.time;
    let clear = painter.left;
    painter.eachVisible(time, (_, x, width) => {
      painter.rect('paper', clear, 20, x - clear, height, 0.62);
      clear = x + width;
    });
    painter.rect('paper', clear, 20, painter.left + painter.width - clear, height, 0.62);
    if (!range || range[1] < painter.begin || range[0] > painter.end) return;
    const [left, right] = range.map(each => Math.round(painter.clampedX(each))),
      label = duration(range[1] - range[0]);
    for (const x of [left, right]) painter.rect('accent', x, 3, 1, height);
    const width = painter.widthOf(label) + 10,
      x = Math.min((left + right - width) / 2, painter.left + painter.width - width);
    painter.rect('accent', Math.min(left, x), 3, Math.max(right - left, width), 16);
    painter.text('paper', label, x + 5, 11);
  }

  draw() {
    const {painter, shift} = this,
      {clientWidth: width, clientHeight: height} = this.scroller,
      {track, item} = this.input.cursor;
    this.isDue = false;
    Object.assign(this.canvas.style, {width: `${width}px`, height: `${height}px`});
    painter.start(LABELS_WIDTH, width, height);
    for (const time of this.head.ticks(painter).times)
      painter.rect('rule', Math.round(painter.xOf(time)), 0, 1, height, 0.5);
    const visible = this.tracks.filter(
      each => each.top + each.height + shift > HEAD_HEIGHT && each.top + shift < height,
    );
    for (const each of visible) this.drawTrack(each, each.top + shift, width);
    for (const each of visible) each.drawLinks?.(painter, shift);
    if (track && item) {
      const [left, right] = [item.begin, item.end].map(time => painter.clampedX(time));
      Object.assign(painter.context, {strokeStyle: painter.color('ink').css, lineWidth: 1.5});
      painter.context.strokeRect(
        left,
        track.top + shift + 1.5,
        Math.max(right - left, 1),
        track.height - 3,
      );
      item.drawLinks?.(painter, shift);
    }
    this.head.draw(painter, width);
    this.drawVeils(height);
  }
}
