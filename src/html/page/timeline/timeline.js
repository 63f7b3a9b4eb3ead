/** @file The timeline: which time and tracks are in view, and their drawing. */
import {h} from '../util/dom.js';
import {clamp, duration} from '../util/format.js';
import {Intervals} from '../util/intervals.js';
import {parseSpan, spanText} from '../query/state.js';
import {Painter} from '../tracks/painter.js';
import {LockColors} from '../tracks/lock_colors.js';
import {sharedHosts, Tracks} from '../tracks/tracks.js';
import {arrange, heightOf} from './arrangement.js';
import {addBarDescribers, spanOfBar} from './bar_details.js';
import {neighbour} from './stepping.js';
import {grip, Toolbar} from './timeline_controls.js';
import {Head, HEAD_HEIGHT, LABELS_WIDTH, RULER_BOTTOM} from './timeline_head.js';
import {Input} from './timeline_input.js';
import {TrackTools} from './track_tools.js';

/** @typedef {import('./arrangement.js').Row} Row */

const SHORTEST_VIEW = 200,
  MOST_UNSHARED = 12;
/** A low window keeps room for some rows of the panel. */
const USUAL_HEIGHT = 'min(44vh, 100vh - 450px)';

export class Timeline {
  /** @param {import('../widgets/app.js').App} app */
  constructor(app) {
    const {profile} = app;
    this.app = app;
    const {begin, end} = profile.run;
    /** @type {[number, number]} The part of the run that the page holds. */
    this.whole = [begin, Math.max(end, begin + SHORTEST_VIEW)];
    this.lockColors = new LockColors(profile);
    this.sharesAtFirst = profile.threads.length > MOST_UNSHARED;
    this.isShared = this.wantsSharing;
    this.tracks = this.makeTracks();
    /** @type {Row[]} */
    this.rows = [];
    this.pinnedHeight = 0;
    /** @type {string | undefined} */
    this.pickedThread = undefined;
    this.head = new Head(profile, this.whole);
    this.pauses = Intervals.ofAll(profile.pauses);
    this.isDue = false;
    this.canvas = /** @type {HTMLCanvasElement} */ (
      h('canvas', {
        tabindex: 0,
        role: 'application',
        'aria-label':
          'Timeline. Arrows move among tracks and bars, Enter picks, W and S zoom, A and D pan. ' +
          'P pins a track, X collapses it and H hides it.',
      })
    );
    this.painter = new Painter(this.canvas);
    this.input = new Input(this);
    this.tools = new TrackTools(this);
    this.toolbar = new Toolbar(this);
    this.spacer = h('div', {}, this.canvas);
    this.scroller = h('div.tracks', {onscroll: () => this.onScroll()}, this.spacer);
    const parts = [this.scroller, this.tools.element, this.toolbar.element, grip(this)];
    this.element = h('section.timeline', {}, parts);
    new ResizeObserver(() => this.schedule()).observe(this.scroller);
    addBarDescribers(app, thread => this.tracks.lives[thread]);
  }

  /** Whether threads that follow each other are to share a track. */
  get wantsSharing() {
    const {share} = this.app.state;
    return share === undefined ? this.sharesAtFirst : share !== 'off';
  }

  get isZoomed() {
    return this.painter.end - this.painter.begin < this.whole[1] - this.whole[0];
  }

  makeTracks() {
    const {profile} = this.app,
      hosts = this.isShared ? sharedHosts(profile) : profile.threads.map(({id}) => id);
    return new Tracks(this.app, this.lockColors, hosts);
  }

  layOut() {
    if (this.isShared !== this.wantsSharing) {
      this.isShared = this.wantsSharing;
      this.tracks = this.makeTracks();
    }
    for (const {track} of this.rows) track.isShown = track.isInSight = false;
    this.rows = arrange(this.tracks.groups, this.app.state);
    for (const {track, isOpen} of this.rows)
      Object.assign(track, {isShown: true, isCollapsed: isOpen === false});
    this.pinnedHeight = heightOf(this.rows.filter(row => row.isPinned));
    this.spacer.style.height = `${HEAD_HEIGHT + heightOf(this.rows) + 2}px`;
    this.resize();
    const {cursor} = this.input;
    cursor.row = this.rows.find(({track}) => track === cursor.row?.track);
    if (!cursor.row) cursor.bar = undefined;
  }

  /** What is pinned always leaves room for some of the rest. */
  resize() {
    const asked = Number(this.app.state.height),
      least = HEAD_HEIGHT + this.pinnedHeight + 72,
      usual = `min(${this.spacer.style.height}, max(${USUAL_HEIGHT}, ${least}px))`;
    this.scroller.style.height = asked >= HEAD_HEIGHT ? `${asked}px` : usual;
  }

  follow() {
    const {zoom, thread} = this.app.state;
    this.layOut();
    const picked = thread !== this.pickedThread && this.rows.find(({track}) => track.isPicked?.());
    if (picked && thread !== undefined) this.reveal(picked, 5 * picked.track.height);
    this.pickedThread = thread;
    this.show(...(parseSpan(zoom, this.whole[1]) ?? this.whole));
    this.painter.readTheme();
    this.toolbar.follow();
    this.draw();
    this.tools.follow();
  }

  /**
   * Scrolls no further than it must to show a row, and that much below its top.
   * @param {Row} row
   */
  reveal({top, isPinned, track}, height = track.height) {
    const {scroller} = this,
      least = top + height + HEAD_HEIGHT + this.pinnedHeight - scroller.clientHeight;
    if (!isPinned) scroller.scrollTop = clamp(scroller.scrollTop, least, top);
  }

  /** @param {number} begin @param {number} end */
  show(begin, end) {
    const {painter, whole} = this,
      length = clamp(Math.round(end - begin), SHORTEST_VIEW, whole[1] - whole[0]);
    painter.begin = clamp(Math.round(begin), whole[0], whole[1] - length);
    painter.end = painter.begin + length;
    this.schedule();
  }

  get zoomText() {
    return this.isZoomed ? spanText(this.painter.begin, this.painter.end) : undefined;
  }

  /** @param {number} begin @param {number} end */
  setView(begin, end) {
    this.show(begin, end);
    this.app.adjust({zoom: this.zoomText});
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
    this.setView(...this.whole);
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

  /**
   * Picks the next or the previous instance, and brings it into view.
   * @param {1 | -1} step
   */
  stepInstance(step) {
    const next = neighbour(this.app, step),
      {begin, end} = this.painter;
    if (!next) return;
    const middle = (next.begin + next.end) / 2,
      half = Math.max(end - begin, 1.1 * (next.end - next.begin)) / 2;
    if (next.begin < begin || next.end > end) this.show(middle - half, middle + half);
    this.app.go({...next.change, zoom: this.zoomText});
  }

  /** The pointer is then on another track, but the keys' cursor goes with its own. */
  onScroll() {
    if (this.input.cursor.isOnName) this.input.point({});
    this.schedule();
  }

  schedule() {
    if (!this.isDue) requestAnimationFrame(() => this.isDue && this.draw());
    this.isDue = true;
  }

  /** @param {number} y On the canvas. */
  rowAt(y) {
    if (y < HEAD_HEIGHT) return undefined;
    return this.rows.find(
      ({track}) => track.isInSight && y >= track.y && y < track.y + track.height,
    );
  }

  /** @param {Row} row @param {number} width */
  drawRow(row, width) {
    const {painter} = this,
      {track, group, isFirst, isOpen} = row,
      {y, height} = track,
      middle = y + Math.min(height, 23) / 2 + (height < 18 ? 0.5 : 0),
      isPicked = track.isPicked?.();
    if (track.isHeading || (group.isProcess && isFirst))
      painter.rect('panel', 0, y, track.isHeading ? width : LABELS_WIDTH - 4, height);
    if (isPicked) painter.rect('accent', 0, y, width, height, 0.16);
    else if (row === this.input.cursor.row)
      painter.rect('accent', 0, y, LABELS_WIDTH - 4, height, 0.08);
    if (isFirst && row.top) painter.rect('rule', 0, y, width, 1, 0.6);
    const indent = 16 + (group.parent && !row.isPinned ? 8 : 0) + (track.isNested ? 10 : 0),
      asideWidth = track.aside ? painter.widthOf(track.aside) + 8 : 0,
      x = indent - 8;
    if (isFirst && isOpen)
      painter.polygon('dim', x - 4, middle - 2, x + 4, middle - 2, x, middle + 3);
    if (isFirst && isOpen === false)
      painter.polygon('dim', x - 2, middle - 4, x - 2, middle + 4, x + 3, middle);
    const room = LABELS_WIDTH - 8 - indent - asideWidth;
    painter.text(isFirst ? 'ink' : 'dim', track.label, indent, middle, room);
    if (track.aside) painter.text('dim', track.aside, LABELS_WIDTH - asideWidth, middle);
    track.draw(painter);
  }

  /**
   * The rows that are pinned, or the others, between two heights.
   * @param {boolean} isPinned @param {number} top @param {number} bottom @param {number} width
   */
  drawBand(isPinned, top, bottom, width) {
    const {painter} = this,
      shift = top - (isPinned ? 0 : Math.round(this.scroller.scrollTop));
    painter.rect('paper', 0, top, width, bottom - top);
    for (const time of this.head.ticks(painter).times)
      painter.rect('rule', Math.round(painter.xOf(time)), top, 1, bottom - top, 0.5);
    for (const row of this.rows) {
      const {track} = row;
      if (row.isPinned !== isPinned) continue;
      // An arrow from one that is out of sight begins at the edge.
      track.y = clamp(row.top + shift, top - track.height, bottom);
      track.isInSight = track.y + track.height > top && track.y < bottom;
      if (track.isInSight) this.drawRow(row, width);
    }
  }

  /**
   * Veils the time that is not selected, and marks pauses.
   * @param {number} height @param {[number, number] | null} range
   */
  drawVeils(height, range) {
    const {painter, app} = this,
      top = RULER_BOTTOM;
    painter.eachVisible(this.pauses, (row, x, width) => {
      painter.rect('idle', x, top, Math.max(width, 1), height, 0.3);
      const label = `paused ${duration(app.profile.pauses.ns[row])}`;
      painter.label('dim', label, x + 5, top + 12, width - 8);
    });
    const time = range && this.input.range ? Intervals.uniting([range]) : app.selection.time;
    let clear = painter.left;
    painter.eachVisible(time, (_, x, width) => {
      painter.rect('paper', clear, top, x - clear, height, 0.55);
      clear = x + width;
    });
    painter.rect('paper', clear, top, painter.left + painter.width - clear, height, 0.55);
    if (!range || range[1] < painter.begin || range[0] > painter.end) return;
    for (const edge of range.filter(each => each >= painter.begin && each <= painter.end))
      painter.upright('accent', Math.round(painter.xOf(edge)), top, height);
    this.head.drawRange(painter, range);
  }

  /** The bar whose details are shown, and the one under the pointer. */
  drawOutlines() {
    const {painter, app} = this,
      {row, bar} = this.input.cursor,
      shown = spanOfBar(app.profile, app.state.details),
      track = shown && this.tracks.threads[shown.thread];
    if (shown && track?.isInSight) painter.outline('accent', track, shown);
    if (!row?.track.isInSight || !bar) return;
    painter.outline('ink', row.track, bar);
    bar.drawLinks?.(painter);
  }

  draw() {
    const {painter} = this,
      {clientWidth: width, clientHeight: height} = this.scroller,
      range = this.input.range ?? this.app.selection.range,
      divide = HEAD_HEIGHT + this.pinnedHeight;
    this.isDue = false;
    Object.assign(this.canvas.style, {width: `${width}px`, height: `${height}px`});
    painter.start(LABELS_WIDTH, width, height);
    this.drawBand(false, divide, height, width);
    this.drawBand(true, HEAD_HEIGHT, divide, width);
    if (this.pinnedHeight) painter.rect('idle', 0, divide - 1, width, 2);
    if (this.app.state.arrows !== 'off')
      for (const {track} of this.rows) if (track.isInSight) track.drawLinks?.(painter);
    this.drawOutlines();
    this.head.draw(painter, width, range);
    this.drawVeils(height, range);
  }
}
