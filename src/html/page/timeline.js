/** @file The timeline: its view, and what the mouse and the keys do to it. */
import {h} from './dom.js';
import {duration} from './format.js';
import {Lane} from './lane.js';
import {Painter} from './painter.js';
import {parseSpan, spanText} from './state.js';
import {STATES} from './thread_track.js';
import {Head, HEAD_HEIGHT} from './timeline_head.js';
import {layOutTracks, makeTracks, packedHosts} from './tracks.js';

/** @typedef {import('./tracks.js').Track} Track */
/** @typedef {import('./tracks.js').Item} Item */

const LABELS_WIDTH = 176,
  SHORTEST_VIEW = 200,
  DOUBLE_CLICK_MS = 250,
  MOST_UNPACKED = 12;

export class Timeline {
  /** @param {import('./app.js').App} app */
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
    this.pauses = Lane.ofAll(app.profile.pauses);
    /**
     * What the pointer or the keys are on.
     * @type {{track?: Track, item?: Item, row?: number}}
     */
    this.cursor = {};
    /** @type {{x: number, begin: number, isPan: boolean, range?: [number, number]} | null} */
    this.drag = null;
    this.isDue = false;
    this.timers = {zoom: 0, click: 0};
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
        onpointerdown: event => this.onPress(event),
        onpointermove: event => this.onMove(event),
        onpointerup: event => this.onRelease(event),
        onpointerleave: () => this.point({}),
        onblur: () => this.point({}),
        ondblclick: () => this.onDoubleClick(),
        onwheel: event => this.onWheel(event),
        onkeydown: event => this.onCursorKey(event),
      })
    );
    this.painter = new Painter(this.canvas);
    this.painter.end = this.elapsed;
    this.spacer = h('div', {}, this.canvas);
    this.scroller = h('div.tracks', {onscroll: () => this.schedule()}, this.spacer);
    this.pack(app.profile.threads.length > MOST_UNPACKED);
    this.element = h('section.timeline', {}, this.scroller, this.toolbar(), this.grip());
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
    if (!this.tracks.some(track => track === this.cursor.track)) this.cursor = {};
  }

  toolbar() {
    /** @param {boolean} checked @param {(isChecked: boolean) => void} change */
    const box = (checked, change) =>
      h('input', {
        type: 'checkbox',
        checked,
        onchange: event => {
          change(event.target.checked);
          this.schedule();
        },
      });
    const {memory, profile} = this.app,
      present = new Set(profile.states.state);
    /** @param {string} label @param {string} title @param {() => void} onclick */
    const button = (label, title, onclick) =>
      h('button', {title, 'aria-label': title, onclick}, label);
    return h(
      'footer',
      {},
      STATES.filter(({id}) => present.has(id)).map(({color, name}) =>
        h('span.key', {}, h('i', {style: `background: var(--${color})`}), name),
      ),
      profile.instances.outlier.some(Boolean) && h('span.key', {}, h('i.triangle'), 'outlier'),
      h(
        'label.key',
        {},
        box(true, isOn => memory.set('hides path', !isOn)),
        h('i.line'),
        'critical path',
      ),
      packedHosts(profile).some((host, id) => host !== id) &&
        h(
          'label.key',
          {title: 'Threads that follow each other share a track'},
          box(profile.threads.length > MOST_UNPACKED, isOn => this.pack(isOn)),
          'share tracks',
        ),
      h(
        'span.buttons',
        {},
        button('−', 'Zoom out (S)', () => this.zoomBy(2)),
        button('+', 'Zoom in (W)', () => this.zoomBy(0.5)),
        button('Selection', 'Zoom to the selection (F)', () => this.zoomToSelection()),
        button('Whole run', 'Zoom out to the whole run (0)', () => this.setView(0, this.elapsed)),
      ),
    );
  }

  grip() {
    /** @param {number} by */
    const resize = by => {
      this.isResized ||= by !== 0;
      const height = Math.max(this.scroller.offsetHeight + by, HEAD_HEIGHT);
      this.scroller.style.height = `${Math.min(height, innerHeight - 160)}px`;
    };
    const grip = h('div.grip', {
      role: 'separator',
      tabindex: 0,
      'aria-label': 'Height of the timeline',
      title: 'Drag to resize',
      onpointerdown: event => grip.setPointerCapture(event.pointerId),
      onpointermove: event =>
        grip.hasPointerCapture(event.pointerId) &&
        resize(event.clientY - grip.getBoundingClientRect().top - 3),
      onkeydown: event =>
        resize(event.key === 'ArrowDown' ? 40 : event.key === 'ArrowUp' ? -40 : 0),
    });
    return grip;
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
      clearTimeout(this.timers.zoom);
    }
    this.zoomText = zoom;
    this.painter.readTheme();
    this.draw();
  }

  /** Scrolls no further than it must to show that stretch of the tracks. */
  reveal(/** @type {number} */ top, /** @type {number} */ height) {
    const {scroller} = this,
      least = top + height + HEAD_HEIGHT - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, least), top);
  }

  /** @param {number} begin @param {number} end */
  setView(begin, end) {
    const {painter} = this,
      length = Math.min(Math.max(end - begin, SHORTEST_VIEW), this.elapsed);
    painter.begin = Math.min(Math.max(begin, 0), this.elapsed - length);
    painter.end = painter.begin + length;
    this.schedule();
    clearTimeout(this.timers.zoom);
    this.timers.zoom = setTimeout(() => {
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

  zoomToSelection() {
    const {
      selection: {hasWeight, range},
      profile: {weights},
    } = this.app;
    let begin = Infinity,
      end = 0;
    for (let row = 0; row < weights.length; row++)
      if (hasWeight[row])
        [begin, end] = [Math.min(begin, weights.begin[row]), Math.max(end, weights.end[row])];
    this.zoomAround(...(range ?? [begin, end]));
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
    if (isPicked || track === this.cursor.track)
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
    const {
        painter,
        app: {selection},
      } = this,
      range = this.drag?.range ?? selection.range;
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
    const time = this.drag?.range ? Lane.uniting([this.drag.range]) : selection.time;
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
    const {
      painter,
      shift,
      scroller: {clientWidth: width, clientHeight: height},
      cursor: {track, item},
    } = this;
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
      Object.assign(painter.context, {strokeStyle: painter.colors.ink.css, lineWidth: 1.5});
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

  /** @param {Timeline['cursor']} cursor Its tooltip goes at `x` and `y` on the canvas. */
  point(cursor, x = 0, y = 0) {
    const {left, top} = this.canvas.getBoundingClientRect(),
      before = this.cursor;
    this.cursor = cursor;
    if (cursor.item) this.app.tooltip.show(cursor.item, left + x, top + y);
    else this.app.tooltip.hide();
    if (cursor.track !== before.track || cursor.row !== before.row || cursor.item?.drawLinks)
      this.schedule();
  }

  /** @param {MouseEvent} event */
  timeOf({offsetX}) {
    return this.painter.timeAt(Math.min(Math.max(offsetX - LABELS_WIDTH, 0), this.painter.width));
  }

  /** @param {PointerEvent} event */
  hover(event) {
    const {offsetX: x, offsetY: y} = event,
      time = this.timeOf(event),
      {nsPerPixel} = this.painter,
      within = y - this.shift;
    const track =
      y < HEAD_HEIGHT
        ? undefined
        : this.tracks.find(({top, height}) => within >= top && within < top + height);
    const row = track && x >= LABELS_WIDTH ? track.lane.near(time, 3 * nsPerPixel) : -1;
    this.canvas.style.cursor =
      x >= LABELS_WIDTH ? 'crosshair' : track?.change ? 'pointer' : 'default';
    if (x < LABELS_WIDTH) this.point({track}, x, y);
    else if (y < HEAD_HEIGHT) this.point({item: this.head.item(time, time + nsPerPixel)}, x, y);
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
    if (drag.isPan) this.panBy(drag.begin - time);
    else drag.range = [Math.min(drag.begin, time), Math.max(drag.begin, time)];
    this.schedule();
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const {drag, cursor} = this;
    this.drag = null;
    clearTimeout(this.timers.click);
    if (drag?.range) this.selectRange(...drag.range);
    else if (drag && !drag.isPan && event.offsetX < LABELS_WIDTH) this.choose(cursor.track?.change);
    else if (drag && !drag.isPan)
      this.timers.click = setTimeout(() => this.choose(cursor.item?.change), DOUBLE_CLICK_MS);
  }

  onDoubleClick() {
    const {track, item} = this.cursor;
    clearTimeout(this.timers.click);
    if (track && item) this.zoomAround(item.begin, item.end);
    else this.setView(0, this.elapsed);
  }

  /**
   * To pick what is picked already lets go of it.
   * @param {import('./state.js').State} [change]
   */
  choose(change) {
    if (!change) return;
    const entries = /** @type {[keyof typeof change, string][]} */ (Object.entries(change));
    const isPicked =
      change.code === undefined && entries.every(([key, value]) => this.app.state[key] === value);
    this.app.go(
      isPicked
        ? Object.fromEntries(
            entries.filter(([key]) => key !== 'view').map(([key]) => [key, undefined]),
          )
        : change,
    );
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    if (event.offsetX < LABELS_WIDTH) return;
    event.preventDefault();
    const [across, down] = [event.deltaX, event.deltaY].map(
      delta => delta * (event.deltaMode ? 30 : 1),
    );
    if (event.shiftKey || Math.abs(across) > Math.abs(down))
      this.panBy((across || down) * this.painter.nsPerPixel);
    else
      this.zoomBy(
        Math.exp(Math.min(Math.max(down * (event.ctrlKey ? 0.01 : 0.003), -0.7), 0.7)),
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
    if (key === 'w' || key === '+' || key === '=') this.zoomBy(2 / 3, pivot);
    else if (key === 's' || key === '-') this.zoomBy(3 / 2, pivot);
    else if (key === 'a' || key === 'd') this.panBy((end - begin) / (key === 'a' ? -6 : 6));
    else if (key === '0') this.setView(0, this.elapsed);
    else if (key === 'f') this.zoomToSelection();
    else if (key === 'r') this.selectRange(begin, end);
  }

  /** @param {KeyboardEvent} event */
  onCursorKey(event) {
    const {painter, cursor} = this,
      tracks = this.tracks.filter(({isHeading}) => !isHeading);
    if (event.key === 'Enter') this.choose(cursor.item ? cursor.item.change : cursor.track?.change);
    if (!event.key.startsWith('Arrow') || event.altKey || !tracks.length) return;
    event.preventDefault();
    const step = event.key === 'ArrowDown' || event.key === 'ArrowRight' ? 1 : -1;
    if (event.key === 'ArrowUp' || event.key === 'ArrowDown' || !cursor.track) {
      const track =
        tracks[
          Math.min(
            Math.max(cursor.track ? tracks.indexOf(cursor.track) + step : 0, 0),
            tracks.length - 1,
          )
        ];
      this.reveal(track.top, track.height);
      return this.point({track});
    }
    const {
        track,
        track: {lane},
      } = cursor,
      place = cursor.item
        ? lane.rows.indexOf(cursor.row ?? -1) + step
        : lane.after(painter.begin - 1);
    if (place < 0 || place >= lane.rows.length) return this.point(place < 0 ? {track} : cursor);
    const row = lane.rows[place],
      middle = (lane.begin[row] + lane.end[row]) / 2,
      item = track.item(row, middle);
    if (item.end < painter.begin || item.begin > painter.end)
      this.panBy(middle - (painter.begin + painter.end) / 2);
    this.point(
      {track, row, item},
      painter.clampedX(middle),
      track.top + this.shift + track.height - 10,
    );
  }
}
