/**
 * @file The track of a thread, or of threads that follow each other: what ran, what it waited for,
 * and who woke it.
 */
import {BEHIND_LOCK, BLOCKED, READY, RUNNING, SPINNING} from '../data/data.js';
import {colorOf} from '../util/dom.js';
import {briefest, clamp, grouped} from '../util/format.js';
import {edgeOfBar} from './code_bars.js';
import {BLUR, Columns, NARROWEST_TURN} from './columns.js';

/** @typedef {import('./painter.js').Painter} Painter */
/** @typedef {import('./track.js').Track} Track */
/** @typedef {import('./track.js').Bar} Bar */
/** @typedef {import('./code_bars.js').CodeBar} CodeBar */
/** @typedef {import('../util/intervals.js').Intervals} Intervals */

/** From the bottom up, where several share a pixel. */
export const STATES = [
  {id: RUNNING, color: 'running', name: 'running'},
  {id: SPINNING, color: 'spinning', name: 'spinning'},
  {id: READY, color: 'ready', name: 'waiting for a CPU'},
  {id: BEHIND_LOCK, color: 'behind-lock', name: 'waiting for a lock'},
  {id: BLOCKED, color: 'blocked', name: 'blocked'},
];
/** By state. */
const COLORS = [...STATES].sort((a, b) => a.id - b.id).map(({color}) => color);
const BAR_HEIGHT = 18,
  TOP = 2;
/** In pixels. A process that shares a track is named as a whole until it is WIDEST_WHOLE. */
const NARROWEST_NAMED = 30,
  WIDEST_WHOLE = 240,
  NARROWEST_LINKED = 24;
/** @implements {Track} */
export class ThreadTrack {
  /**
   * @param {import('../widgets/app.js').App} app
   * @param {import('./thread_life.js').Life} life
   * @param {import('./lock_colors.js').LockColors} lockColors
   * @param {(thread: number) => Track | undefined} trackOf
   */
  constructor(app, life, lockColors, trackOf) {
    const {threads} = life;
    this.app = app;
    this.life = life;
    this.lockColors = lockColors;
    this.trackOf = trackOf;
    const {processes} = app.profile,
      process = processes[threads[0].process];
    this.hasProcesses = threads.some(thread => thread.process !== process.id);
    this.label = threads[0].name;
    if (threads.some(thread => processes[thread.process].name !== process.name))
      this.label = 'brief processes';
    else if (
      process.threadCount === 1 &&
      !this.hasProcesses &&
      processes.length > 1 &&
      this.label === process.name
    )
      this.label = process.briefCommand.replace(`${process.name}: `, '');
    this.aside = threads.length > 1 ? `×${grouped(threads.length)}` : `${threads[0].tid}`;
    this.change = {thread: threads.map(({tid}) => tid).join(',')};
    this.height = TOP + BAR_HEIGHT + 4;
    this.y = 0;
    this.isShown = this.isInSight = false;
    /** @type {Columns | undefined} */
    this.columns = undefined;
    /** @type {[string, Intervals][] | undefined} By colour. */
    this.holds = undefined;
    /** @type {WeakMap<object, Intervals>} By selection. */
    this.selectedHolds = new WeakMap();
  }

  isPicked() {
    const {state, selection} = this.app;
    return state.thread !== undefined && this.life.threads.some(({id}) => selection.hasThread[id]);
  }

  /** @param {Painter} painter */
  columnsIn(painter) {
    if (this.columns?.view !== painter.view) this.columns = new Columns(this.life, painter);
    return this.columns;
  }

  /**
   * The weight that tells what it did in a column, or -1.
   * @param {Columns} columns @param {number} at
   */
  weightAt({chief, sample, lockWait, otherWait}, at, state = chief[at]) {
    if (state === RUNNING || state === READY) return this.life.samples.rows[sample[at]] ?? -1;
    return state === BEHIND_LOCK ? lockWait[at] : otherWait[at];
  }

  /** @param {Columns} columns @param {number} at @param {number} state */
  colorAt(columns, at, state) {
    const {lockColors, app} = this,
      {buckets, weights} = app.profile;
    if (app.state.color === 'state') return COLORS[state];
    if (state === RUNNING) {
      // The flame graph's greys would pass for waits.
      const called = app.profile.functions[columns.bar[at]?.called ?? -1];
      return !called || called.isSystem || called.isPseudo ? 'code-other' : colorOf(called);
    }
    const lock = state === BEHIND_LOCK ? buckets.lock[weights.bucket[columns.lockWait[at]]] : -1;
    return lockColors.of[lock] ?? COLORS[state];
  }

  /** @param {Columns} columns @param {number} at */
  nameAt(columns, at, state = columns.chief[at]) {
    const {profile} = this.app,
      {buckets} = profile;
    if (state === RUNNING || state === READY)
      return profile.functions[columns.bar[at]?.called ?? -1]?.name ?? '';
    const bucket = profile.weights.bucket[this.weightAt(columns, at, state)];
    if (bucket === undefined) return '';
    return (
      buckets.object[bucket] ||
      buckets.via[bucket] ||
      buckets.kind[bucket] ||
      profile.functionAt(buckets.node[bucket]).name
    );
  }

  /**
   * Where processes take turns on it, names those that are too narrow to show their insides.
   * @param {Painter} painter @param {unknown[]} keys By column. Theirs are cleared.
   */
  nameProcesses(painter, keys) {
    for (const {process, begin, end} of this.life.threads) {
      if (end < painter.begin || begin > painter.end) continue;
      const [left, right] = [painter.clampedX(begin), painter.clampedX(end)],
        {briefCommand} = this.app.profile.processes[process];
      if (end - begin > WIDEST_WHOLE * painter.nsPerPixel) continue;
      keys.fill('', Math.floor(left - painter.left), Math.ceil(right - painter.left));
      if (right - left < NARROWEST_NAMED) continue;
      const name = briefCommand.replace(`${this.label} ... `, '').replace(`${this.label}: `, '');
      painter.label(
        'ink',
        name,
        left + 5,
        this.y + TOP + BAR_HEIGHT / 2 + 0.5,
        right - left - 9,
        'paper',
      );
    }
  }

  /** The time in which it held a lock that a selected wait was for. */
  holdsOfSelection() {
    const {selection, profile} = this.app,
      {lock, task, node, thread, begin, end} = profile.lockWaits;
    const holds =
      this.selectedHolds.get(selection) ??
      this.life.holds(
        row =>
          selection.hasLock[lock[row]] &&
          selection.hasTask(task[row]) &&
          selection.hasNode(node[row]) &&
          selection.hasThread[thread[row]] &&
          selection.share(thread[row], begin[row], end[row]) > 0,
      );
    this.selectedHolds.set(selection, holds);
    return holds;
  }

  /**
   * What the selection or the search leaves out fades. A picked thread leaves the others as they
   * are, and a holder stays bright, since they are why it waited.
   * @param {Painter} painter @param {Columns} columns
   * @returns {(at: number, state: number) => boolean}
   */
  fading(painter, columns) {
    const {app, life} = this,
      {selection} = app,
      {state: asked} = selection,
      {buckets, weights, functions, threads, processes} = app.profile;
    const isPartial = (asked.task ?? asked.lock ?? asked.function ?? asked.region) !== undefined,
      isSought = !app.matches(this.label),
      holds = isPartial ? this.holdsOfSelection() : undefined;
    /** @type {Map<number, boolean>} By bucket. */
    const found = new Map();
    return (at, state) => {
      if (!holds && !isSought) return false;
      const row = this.weightAt(columns, at, state),
        bucket = weights.bucket[row],
        time = painter.timeAt(at + 0.5);
      if (isSought && row >= 0 && !found.has(bucket))
        found.set(
          bucket,
          app.matches(buckets.object[bucket]) ||
            app.matches(buckets.via[bucket]) ||
            (processes.length > 1 &&
              app.matches(processes[threads[buckets.thread[bucket]].process].briefCommand)) ||
            life.callsOf(row).some(id => app.matches(functions[id].name)),
        );
      if (isSought && !found.get(bucket)) return true;
      if (!holds || holds.touches(painter.timeAt(at), painter.timeAt(at + 1))) return false;
      return !selection.hasWeight[row] || !selection.share(buckets.thread[bucket], time, time);
    };
  }

  /**
   * Where states share a pixel, each gets its part of the height.
   * @param {Painter} painter @param {Columns} columns
   * @param {(at: number, state: number) => boolean} isFaded
   */
  drawStates(painter, columns, isFaded) {
    for (let at = 0; at < painter.width; at++) {
      for (let state = 0, filled = 0, bottom = BAR_HEIGHT; state < STATES.length; state++) {
        const id = STATES[state].id,
          share = columns.shares[id][at];
        if (!share) continue;
        filled += share;
        const most = id === RUNNING ? bottom - 1 : bottom,
          top = clamp(Math.round(BAR_HEIGHT * (1 - filled)), 0, most);
        const color = this.colorAt(columns, at, id);
        painter.stripColumn(color, at, top, bottom, isFaded(at, id), id === BEHIND_LOCK);
        bottom = top;
      }
    }
    painter.flushStrip(BAR_HEIGHT, this.y + TOP, BAR_HEIGHT);
  }

  /**
   * Names each stretch in which it did one thing, if there is room.
   * @param {Painter} painter @param {Columns} columns
   * @param {(at: number, state: number) => boolean} isFaded
   */
  drawLabels(painter, columns, isFaded) {
    const {chief, bar} = columns,
      y = this.y + TOP;
    // A wait that spins and then sleeps has two colours, so it is named twice.
    const keys = Array.from(chief, (state, at) =>
      state === RUNNING ? bar[at] : state < 0 ? '' : this.nameAt(columns, at),
    );
    if (this.hasProcesses) this.nameProcesses(painter, keys);
    for (let first = 0, end; first < keys.length; first = end) {
      end = first + 1;
      for (let at = end; at < keys.length && at <= end + BLUR; at++) {
        const isAlike = keys[at] === keys[first] && chief[at] === chief[first];
        if (isAlike && (at === end || end - first > 2 * BLUR)) end = at + 1;
      }
      const state = chief[first],
        x = painter.left + first;
      if (!keys[first] || end - first < 4 * BLUR) continue;
      if (first) painter.rect('paper', x, y, 1, BAR_HEIGHT, 0.7);
      if (end - first < NARROWEST_NAMED) continue;
      const faded = isFaded(first + 4 * BLUR, state) && isFaded((first + end) >> 1, state),
        ink = faded || state === BLOCKED ? 'dim' : 'on-color',
        ground = faded ? undefined : this.colorAt(columns, first, state),
        name = briefest(this.nameAt(columns, first).replace(/^lock in /, ''));
      painter.label(ink, name, x + 6, y + BAR_HEIGHT / 2 + 0.5, end - first - 11, ground);
    }
  }

  /** @param {Painter} painter */
  drawHolds(painter) {
    const {lockColors, life, app} = this,
      {lock} = app.profile.lockWaits;
    this.holds ??= [...new Set(life.heldUp.map(row => lockColors.of[lock[row]]))]
      .sort()
      .reverse()
      .map(color => [color, life.holds(row => lockColors.of[lock[row]] === color)]);
    for (const [color, list] of this.holds)
      painter.line(list, `${app.state.color === 'state' ? 'lock0' : color}-deep`, this.y + 1, 3);
  }

  /** @param {Painter} painter */
  draw(painter) {
    const columns = this.columnsIn(painter),
      isFaded = this.fading(painter, columns);
    this.drawStates(painter, columns, isFaded);
    this.drawLabels(painter, columns, isFaded);
    this.drawHolds(painter);
    if (this.app.state.path !== 'off')
      painter.line(this.life.path, 'ink', this.y + TOP + BAR_HEIGHT, 2);
  }

  /** @param {Painter} painter @param {number} row Of the wake-ups. @param {boolean} isAskedFor */
  drawWakeUp(painter, row, isAskedFor) {
    const {waker, at, end, isInferred} = this.app.profile.wakeUps,
      from = this.trackOf(waker[row]),
      color = this.life.contended.at(end[row] - 1) >= 0 ? 'hot' : 'accent';
    if (from && from !== this && (isAskedFor || from.isInSight))
      painter.arrow(color, from, this, end[row], {
        since: at[row],
        isDashed: !!isInferred[row],
        isAskedFor,
      });
  }

  /** @param {Painter} painter */
  drawLinks(painter) {
    const {life} = this,
      {selection, profile} = this.app,
      {buckets, weights, wakeUps} = profile;
    painter.eachVisible(life.wakeUps, (row, _, width) => {
      if (width < NARROWEST_LINKED) return;
      const lock = buckets.lock[weights.bucket[life.waits.at(wakeUps.end[row] - 1)]];
      if (selection.state.lock === undefined || selection.hasLock[lock])
        this.drawWakeUp(painter, row, false);
    });
  }

  /** @param {Painter} painter @param {Columns} columns @param {CodeBar} bar @returns {Bar} */
  measure(painter, columns, bar) {
    const {life} = this,
      {nsPerPixel, width} = painter;
    const own = [...columns.sample.subarray(bar.first, bar.end)].filter(
      index =>
        index >= 0 &&
        (bar.level < 0 || life.callsOf(life.samples.rows[index])[bar.level] === bar.called),
    );
    /** @param {number} column @param {number | undefined} index @param {1 | -1} step */
    const edge = (column, index, step) => {
      const drawn = painter.timeAt(column),
        near = drawn - step * nsPerPixel,
        far = column === 0 || column === width ? step * Infinity : drawn + step * nsPerPixel;
      const time = index === undefined ? drawn : edgeOfBar(life, bar, index, step, far, nsPerPixel);
      return Math.round(clamp(time, Math.min(near, far), Math.max(near, far)));
    };
    const begin = edge(bar.first, own[0], -1),
      end = edge(bar.end, own[own.length - 1], 1),
      thread = life.threads.find(each => each.end > begin) ?? life.threads[0];
    return {id: `running:${thread.id}:${begin}:${end}:${bar.called}`, begin, end};
  }

  /** @param {Painter} painter @param {number} time @returns {Bar | undefined} */
  barAt(painter, time) {
    const {life} = this,
      {states} = this.app.profile,
      columns = this.columnsIn(painter),
      at = clamp(Math.floor(painter.xOf(time) - painter.left), 0, painter.width - 1),
      row = life.states.near(time, BLUR * painter.nsPerPixel),
      bar = columns.bar[at];
    if (row < 0) return undefined;
    const [begin, end] = [states.begin[row], states.end[row]],
      least = states.state[row] === READY ? NARROWEST_TURN : BLUR,
      state = end - begin >= least * painter.nsPerPixel ? states.state[row] : columns.chief[at];
    if (state === RUNNING && bar && (bar.level >= 0 || columns.sample[at] >= 0)) {
      if (!columns.measured.has(bar))
        columns.measured.set(bar, this.measure(painter, columns, bar));
      return columns.measured.get(bar);
    }
    const wakeUp = states.state[row] >= BLOCKED ? life.wakeUps.at(end - 1) : -1;
    return {
      id: `state:${row}`,
      begin,
      end,
      drawLinks: each => wakeUp >= 0 && this.drawWakeUp(each, wakeUp, true),
    };
  }

  /** @param {Painter} painter @param {Bar | undefined} from @param {1 | -1} step */
  barAfter(painter, from, step) {
    const edge = !from ? painter.begin : step > 0 ? from.end : from.begin;
    for (
      let at = painter.xOf(edge) - painter.left + step / 2;
      at >= 0 && at < painter.width;
      at += step
    ) {
      const bar = this.barAt(painter, painter.timeAt(at));
      if (bar && (!from || (step > 0 ? bar.end > from.end : bar.begin < from.begin))) return bar;
    }
    return undefined;
  }
}
