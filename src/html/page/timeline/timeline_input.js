/** @file What the mouse and the keys do to the timeline. */
import {clamp} from '../util/format.js';
import {spanText, without} from '../query/state.js';
import {dragFrom} from './drags.js';
import {HEAD_HEIGHT, LABELS_WIDTH, RULER_BOTTOM} from './timeline_head.js';
import {toggle} from './track_tools.js';

/** @typedef {import('./arrangement.js').Row} Row */
/** @typedef {import('../tracks/track.js').Bar} Bar */
/** @typedef {import('../query/state.js').State} State */
/** @typedef {{row?: Row, bar?: Bar, isOnName?: boolean}} Cursor */

const DOUBLE_CLICK_MS = 250;
/** In pixels. */
const LEAST_DRAG = 4,
  TWISTY_WIDTH = 23;
/** @type {Record<string, 'pinned' | 'collapsed' | 'hidden' | undefined>} */
const LISTS_BY_KEY = {p: 'pinned', x: 'collapsed', h: 'hidden'};

export class Input {
  /** @param {import('./timeline.js').Timeline} timeline */
  constructor(timeline) {
    const {canvas} = timeline;
    this.timeline = timeline;
    this.app = timeline.app;
    this.painter = timeline.painter;
    this.canvas = canvas;
    /**
     * What the pointer or the keys are on.
     * @type {Cursor}
     */
    this.cursor = {};
    /** @type {{x: number, hasMoved: boolean, drag?: import('./drags.js').Drag} | undefined} */
    this.press = undefined;
    /**
     * The one that is being dragged out.
     * @type {[number, number] | undefined}
     */
    this.range = undefined;
    /** @type {import('../util/dom.js').Description | null | undefined} Of the cursor's bar. */
    this.description = undefined;
    this.clickTimer = 0;
    /** @param {PointerEvent | FocusEvent} event */
    const leave = ({relatedTarget}) => {
      if (!(relatedTarget instanceof Node && timeline.tools.element.contains(relatedTarget)))
        this.point({});
    };
    canvas.addEventListener('pointerdown', event => this.onPress(event));
    canvas.addEventListener('pointermove', event => this.onMove(event));
    canvas.addEventListener('pointerup', event => this.onRelease(event));
    canvas.addEventListener('pointercancel', () => this.endDrag());
    canvas.addEventListener('pointerleave', leave);
    canvas.addEventListener('blur', leave);
    canvas.addEventListener('dblclick', event => this.onDoubleClick(event));
    canvas.addEventListener('wheel', event => this.onWheel(event));
    canvas.addEventListener('keydown', event => this.onCursorKey(event));
  }

  /**
   * Rounded to what a pixel can tell, so that the command is short. An end that has not moved
   * stays as it is.
   * @param {number} begin
   * @param {number} end
   */
  selectRange(begin, end) {
    const step = 10 ** Math.max(Math.floor(Math.log10(this.painter.nsPerPixel)), 0);
    const [from, to] = [begin, end].map(time =>
      this.app.selection.range?.includes(time) ? time : Math.round(time / step) * step,
    );
    if (from < to) this.app.go({time: spanText(from, to)});
  }

  /**
   * @param {import('../util/dom.js').Description | null | undefined} description
   * @param {number} x @param {number} y On the canvas.
   */
  showTooltip(description, x, y) {
    const {left, top} = this.canvas.getBoundingClientRect();
    if (description) this.app.tooltip.show(description, left + x, top + y);
    else this.app.tooltip.hide();
  }

  /** @param {Cursor} cursor Its tooltip goes at `x` and `y` on the canvas. */
  point(cursor, x = 0, y = 0) {
    const before = this.cursor,
      id = cursor.bar?.id ?? '',
      colon = id.indexOf(':');
    this.cursor = cursor;
    if (cursor.bar?.id !== before.bar?.id)
      this.description = this.app.describers.get(id.slice(0, colon))?.(id.slice(colon + 1));
    this.showTooltip(cursor.bar && this.description, x, y);
    if (cursor.row !== before.row || cursor.bar?.id !== before.bar?.id) this.timeline.schedule();
    if (cursor.row !== before.row || cursor.isOnName !== before.isOnName)
      this.timeline.tools.follow();
  }

  /** @param {PointerEvent} event */
  hover({offsetX: x, offsetY: y, shiftKey}) {
    const {timeline, painter, canvas} = this,
      row = timeline.rowAt(y),
      time = painter.timeOfX(x);
    if (x < LABELS_WIDTH) {
      const hint = row?.track.change ? '\nClick to pick it.' : '';
      canvas.style.cursor = hint || row?.isOpen !== undefined ? 'pointer' : 'default';
      canvas.title = row ? row.group.name + hint : '';
      this.point({row, isOnName: true});
      return;
    }
    canvas.style.cursor = dragFrom(timeline, x, y, shiftKey).cursor;
    canvas.title = y < RULER_BOTTOM / 2 ? 'The whole run. Drag to choose what is in view.' : '';
    this.point({row, bar: row?.track.barAt?.(painter, time)}, x, y);
    if (y >= RULER_BOTTOM && y < HEAD_HEIGHT)
      this.showTooltip(timeline.head.describe(time, time + painter.nsPerPixel), x, y);
  }

  /** @param {PointerEvent} event */
  onPress(event) {
    const {offsetX: x, offsetY: y, shiftKey, button} = event;
    if (button > 1) return;
    this.hover(event);
    this.canvas.setPointerCapture(event.pointerId);
    const drag =
      x < LABELS_WIDTH - 4 ? undefined : dragFrom(this.timeline, x, y, shiftKey || button === 1);
    this.press = {x, hasMoved: false, drag};
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const {press} = this;
    if (!press) return this.hover(event);
    press.hasMoved ||= Math.abs(event.offsetX - press.x) >= LEAST_DRAG;
    if (!press.hasMoved) return;
    this.point({});
    this.range = press.drag?.move(event.offsetX) ?? undefined;
    this.timeline.schedule();
  }

  endDrag() {
    this.press = this.range = undefined;
    this.timeline.schedule();
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const {press, range} = this,
      {row, bar} = this.cursor;
    this.endDrag();
    clearTimeout(this.clickTimer);
    if (range) this.selectRange(...range);
    if (!press || press.hasMoved || event.button) return;
    if (bar) this.clickTimer = setTimeout(() => this.chooseBar(bar), DOUBLE_CLICK_MS);
    else if (press.drag) press.drag.click?.();
    else if (row) this.chooseRow(row, press.x < TWISTY_WIDTH);
  }

  /** @param {MouseEvent} event */
  onDoubleClick({offsetX}) {
    const {bar} = this.cursor;
    clearTimeout(this.clickTimer);
    if (bar) this.timeline.zoomAround(bar.begin, bar.end);
    else if (offsetX >= LABELS_WIDTH) this.timeline.zoomOut();
  }

  /**
   * To pick what is picked already lets go of it.
   * @param {State} change
   */
  choose(change) {
    const isPicked = Object.entries(change).every(([key, value]) => this.app.state[key] === value);
    this.app.go(isPicked ? without(Object.keys(change)) : change);
  }

  /** @param {Bar} bar */
  chooseBar({id, change}) {
    this.choose({...change, details: id});
  }

  /** @param {Row} row @param {boolean} isOnTwisty */
  chooseRow({track, group, isOpen}, isOnTwisty) {
    if (isOpen !== undefined && (isOnTwisty || !track.change)) toggle(this.app, 'collapsed', group);
    else if (track.change) this.choose(track.change);
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    if (event.offsetX < LABELS_WIDTH) return;
    event.preventDefault();
    const [across, down] = [event.deltaX, event.deltaY].map(
      delta => delta * (event.deltaMode ? 30 : 1),
    );
    if (event.shiftKey || Math.abs(across) > Math.abs(down))
      this.timeline.panBy((across || down) * this.painter.nsPerPixel);
    else
      this.timeline.zoomBy(
        Math.exp(clamp(down * (event.ctrlKey ? 0.01 : 0.003), -0.7, 0.7)),
        this.painter.timeOfX(event.offsetX),
      );
    this.point({});
  }

  /**
   * These work wherever the focus is.
   * @param {KeyboardEvent} event
   */
  onViewKey({key}) {
    const {timeline} = this,
      {begin, end} = this.painter,
      {bar} = this.cursor;
    const pivot = bar && (Math.max(bar.begin, begin) + Math.min(bar.end, end)) / 2;
    if (key === 'w' || key === '+' || key === '=') timeline.zoomBy(2 / 3, pivot);
    else if (key === 's' || key === '-') timeline.zoomBy(3 / 2, pivot);
    else if (key === 'a' || key === 'd') timeline.panBy((end - begin) / (key === 'a' ? -6 : 6));
    else if (key === '0') timeline.zoomOut();
    else if (key === 'f') timeline.zoomToSelection();
    else if (key === 'r') this.selectRange(begin, end);
    else if (key === '[' || key === ']') timeline.stepInstance(key === '[' ? -1 : 1);
  }

  /** @param {1 | -1} step */
  stepRow(step) {
    const {rows} = this.timeline,
      wanted = this.cursor.row ? rows.indexOf(this.cursor.row) + step : 0,
      row = rows[clamp(wanted, 0, rows.length - 1)];
    if (!row) return;
    this.timeline.reveal(row);
    this.point({row});
  }

  /** @param {Row} row @param {1 | -1} step */
  stepBar(row, step) {
    const {painter} = this,
      {track} = row,
      bar = track.barAfter?.(painter, this.cursor.bar, step);
    if (!bar) return step < 0 ? this.point({row}) : undefined;
    const middle = (bar.begin + bar.end) / 2;
    if (bar.end < painter.begin || bar.begin > painter.end)
      this.timeline.panBy(middle - (painter.begin + painter.end) / 2);
    this.point({row, bar}, painter.clampedX(middle), track.y + track.height - 10);
  }

  /** @param {KeyboardEvent} event */
  onCursorKey(event) {
    const {key} = event,
      {row, bar} = this.cursor,
      list = LISTS_BY_KEY[key],
      step = key === 'ArrowDown' || key === 'ArrowRight' ? 1 : -1;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (row && (key === 'ArrowLeft' || key === 'ArrowRight')) this.stepBar(row, step);
    else if (key.startsWith('Arrow')) this.stepRow(step);
    else if (bar && key === 'Enter') this.chooseBar(bar);
    else if (row && key === 'Enter') this.chooseRow(row, false);
    else if (row && list) toggle(this.app, list, row.group);
    else return;
    event.preventDefault();
  }
}
