/** @file What the mouse and the keys do to the timeline. */
import {clamp} from '../util/format.js';
import {spanText, without} from '../query/state.js';
import {HEAD_HEIGHT, LABELS_WIDTH} from './timeline_head.js';

/** @typedef {import('./tracks.js').Track} Track */
/** @typedef {import('./tracks.js').Item} Item */

const DOUBLE_CLICK_MS = 250;

export class Input {
  /** @param {import('./timeline.js').Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.app = timeline.app;
    this.painter = timeline.painter;
    this.canvas = timeline.canvas;
    /**
     * What the pointer or the keys are on.
     * @type {{track?: Track, item?: Item, row?: number}}
     */
    this.cursor = {};
    /** @type {{x: number, begin: number, isPan: boolean, range?: [number, number]} | null} */
    this.drag = null;
    this.clickTimer = 0;
    this.canvas.addEventListener('pointerdown', event => this.onPress(event));
    this.canvas.addEventListener('pointermove', event => this.onMove(event));
    this.canvas.addEventListener('pointerup', event => this.onRelease(event));
    this.canvas.addEventListener('pointerleave', () => this.point({}));
    this.canvas.addEventListener('blur', () => this.point({}));
    this.canvas.addEventListener('dblclick', () => this.onDoubleClick());
    this.canvas.addEventListener('wheel', event => this.onWheel(event));
    this.canvas.addEventListener('keydown', event => this.onCursorKey(event));
  }

  /**
   * Rounded to what a pixel can tell, so that the command is short.
   * @param {number} begin
   * @param {number} end
   */
  selectRange(begin, end) {
    const step = 10 ** Math.max(Math.floor(Math.log10(this.painter.nsPerPixel)), 0);
    const [from, to] = [begin, end].map(time => Math.round(time / step) * step);
    if (from < to) this.app.go({time: spanText(from, to)});
  }

  /** @param {Input['cursor']} cursor Its tooltip goes at `x` and `y` on the canvas. */
  point(cursor, x = 0, y = 0) {
    const {left, top} = this.canvas.getBoundingClientRect(),
      before = this.cursor;
    this.cursor = cursor;
    if (cursor.item) this.app.tooltip.show(cursor.item, left + x, top + y);
    else this.app.tooltip.hide();
    if (cursor.track !== before.track || cursor.row !== before.row || cursor.item?.drawLinks)
      this.timeline.schedule();
  }

  /** @param {MouseEvent} event */
  timeOf({offsetX}) {
    return this.painter.timeAt(clamp(offsetX - LABELS_WIDTH, 0, this.painter.width));
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const {offsetX: x, offsetY: y} = event,
      time = this.timeOf(event),
      {nsPerPixel} = this.painter,
      within = y - this.timeline.shift;
    const track =
      y < HEAD_HEIGHT
        ? undefined
        : this.timeline.tracks.find(({top, height}) => within >= top && within < top + height);
    const row = track && x >= LABELS_WIDTH ? track.list.near(time, 3 * nsPerPixel) : -1;
    this.canvas.style.cursor =
      x >= LABELS_WIDTH ? 'crosshair' : track?.change ? 'pointer' : 'default';
    if (x < LABELS_WIDTH) this.point({track}, x, y);
    else if (y < HEAD_HEIGHT)
      this.point({item: this.timeline.head.item(time, time + nsPerPixel)}, x, y);
    else this.point({track, row, item: row < 0 ? undefined : track?.item(row, time)}, x, y);
    const hint = track?.change ? '\nClick to pick this thread and see its calls.' : '';
    this.canvas.title = x < LABELS_WIDTH && track ? track.label + hint : '';
  }

  /** @param {PointerEvent} event */
  onPress(event) {
    if (event.button > 1) return;
    this.hover(event);
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = {
      x: event.offsetX,
      begin: this.timeOf(event),
      isPan: event.shiftKey || event.button === 1,
    };
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const {drag} = this,
      time = this.timeOf(event);
    if (!drag) return this.hover(event);
    if (!drag.range && Math.abs(event.offsetX - drag.x) < 4) return;
    this.point({});
    if (drag.isPan) this.timeline.panBy(drag.begin - time);
    else drag.range = [Math.min(drag.begin, time), Math.max(drag.begin, time)];
    this.timeline.schedule();
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const {drag, cursor} = this;
    this.drag = null;
    clearTimeout(this.clickTimer);
    if (drag?.range) this.selectRange(...drag.range);
    else if (drag && !drag.isPan && event.offsetX < LABELS_WIDTH) this.choose(cursor.track?.change);
    else if (drag && !drag.isPan)
      this.clickTimer = setTimeout(() => this.choose(cursor.item?.change), DOUBLE_CLICK_MS);
  }

  onDoubleClick() {
    const {track, item} = this.cursor;
    clearTimeout(this.clickTimer);
    if (track && item) this.timeline.zoomAround(item.begin, item.end);
    else this.timeline.zoomOut();
  }

  /**
   * To pick what is picked already lets go of it.
   * @param {import('../query/state.js').State} [change]
   */
  choose(change) {
    if (!change) return;
    const entries = /** @type {[keyof typeof change, string][]} */ (Object.entries(change));
    const isPicked =
      change.code === undefined && entries.every(([key, value]) => this.app.state[key] === value);
    this.app.go(isPicked ? without(Object.keys(change).filter(key => key !== 'view')) : change);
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
        this.timeOf(event),
      );
    this.point({});
  }

  /**
   * These work wherever the focus is.
   * @param {KeyboardEvent} event
   */
  onViewKey({key}) {
    const {begin, end} = this.painter,
      {item} = this.cursor;
    const pivot = item && (Math.max(item.begin, begin) + Math.min(item.end, end)) / 2;
    if (key === 'w' || key === '+' || key === '=') this.timeline.zoomBy(2 / 3, pivot);
    else if (key === 's' || key === '-') this.timeline.zoomBy(3 / 2, pivot);
    else if (key === 'a' || key === 'd')
      this.timeline.panBy((end - begin) / (key === 'a' ? -6 : 6));
    else if (key === '0') this.timeline.zoomOut();
    else if (key === 'f') this.timeline.zoomToSelection();
    else if (key === 'r') this.selectRange(begin, end);
  }

  /** @param {KeyboardEvent} event */
  onCursorKey(event) {
    const {painter, cursor} = this,
      tracks = this.timeline.tracks.filter(({isHeading}) => !isHeading);
    if (event.key === 'Enter') this.choose(cursor.item ? cursor.item.change : cursor.track?.change);
    if (!event.key.startsWith('Arrow') || event.altKey || !tracks.length) return;
    event.preventDefault();
    const step = event.key === 'ArrowDown' || event.key === 'ArrowRight' ? 1 : -1;
    if (event.key === 'ArrowUp' || event.key === 'ArrowDown' || !cursor.track) {
      const wanted = cursor.track ? tracks.indexOf(cursor.track) + step : 0,
        track = tracks[clamp(wanted, 0, tracks.length - 1)];
      this.timeline.reveal(track.top, track.height);
      return this.point({track});
    }
    const {track} = cursor,
      {list} = track,
      index = cursor.item
        ? list.rows.indexOf(cursor.row ?? -1) + step
        : list.after(painter.begin - 1);
    if (index < 0 || index >= list.rows.length) return this.point(index < 0 ? {track} : cursor);
    const row = list.rows[index],
      middle = (list.begin[row] + list.end[row]) / 2,
      item = track.item(row, middle);
    if (item.end < painter.begin || item.begin > painter.end)
      this.timeline.panBy(middle - (painter.begin + painter.end) / 2);
    this.point(
      {track, row, item},
      painter.clampedX(middle),
      track.top + this.timeline.shift + track.height - 10,
    );
  }
}
