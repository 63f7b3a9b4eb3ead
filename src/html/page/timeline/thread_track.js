/**
 * @file The track of a thread, or of threads that follow each other: its states, what it was doing,
 * and whom it waited for.
 */
import {BEHIND_LOCK, BLOCKED, BRIEF_WAITS, READY, RUNNING, SPINNING} from '../data/data.js';
import {brief, briefest, clamp, duration, grouped, instant, place} from '../util/format.js';
import {Intervals} from '../util/intervals.js';
import {pick} from '../query/state.js';

/** @typedef {import('./painter.js').Painter} Painter */
/** @typedef {import('./tracks.js').Track} Track */
/** @typedef {import('./tracks.js').Item} Item */

/** From the bottom up, where several share a pixel. */
export const STATES = [
  {id: RUNNING, color: 'running', name: 'running'},
  {id: SPINNING, color: 'spinning', name: 'spinning'},
  {id: READY, color: 'ready', name: 'waiting for a CPU'},
  {id: BEHIND_LOCK, color: 'behind-lock', name: 'waiting for a lock'},
  {id: BLOCKED, color: 'blocked', name: 'blocked'},
];
const BAR_HEIGHT = 17,
  TOP = 3,
  DEEPEST_SHOWN = 10;

/** @implements {Track} */
export class ThreadTrack {
  /**
   * @param {import('../widgets/app.js').App} app
   * @param {import('../data/data.js').Profile['threads']} threads
   * @param {(thread: number) => Track | undefined} trackOf
   */
  constructor(app, threads, trackOf) {
    const {profile} = app;
    this.app = app;
    this.threads = threads;
    this.trackOf = trackOf;
    this.label = threads[0].name;
    this.aside = threads.length > 1 ? `×${grouped(threads.length)}` : `${threads[0].tid}`;
    this.change = threads.length > 1 ? undefined : {thread: `${threads[0].tid}`};
    this.height = TOP + BAR_HEIGHT + 4;
    this.top = 0;
    this.hasRule = true;
    this.isProcess = false;
    /** All states together, which overlap where they were thinned. */
    this.list = new Intervals(profile.states);
    this.samples = new Intervals({begin: profile.weights.begin, end: profile.weights.begin});
    this.stretches = new Intervals(profile.weights);
    this.lockWaits = new Intervals(profile.lockWaits);
    this.path = new Intervals(profile.path);
    /** @type {{color: string, until: (time: number) => number}[] | undefined} */
    this.amounts = undefined;
  }

  /**
   * Deals the profile's rows out to the threads.
   * @param {import('../data/data.js').Profile} profile
   * @param {ThreadTrack[]} tracks By thread.
   */
  static deal({states, weights, buckets, lockWaits, path}, tracks) {
    for (let row = 0; row < states.length; row++) tracks[states.thread[row]].list.rows.push(row);
    for (let row = 0; row < path.length; row++) tracks[path.thread[row]].path.rows.push(row);
    for (let row = 0; row < lockWaits.length; row++)
      if (lockWaits.kind[row] < BRIEF_WAITS) tracks[lockWaits.thread[row]].lockWaits.rows.push(row);
    for (let row = 0; row < weights.length; row++) {
      const track = tracks[buckets.thread[weights.bucket[row]]],
        ns = weights.cpu[row] + weights.spin[row] + weights.ready[row] + weights.wait[row],
        length = weights.end[row] - weights.begin[row];
      // Merged events that fill little of their span are known only to have been at its start.
      if (ns > 0) (length && ns > length / 2 ? track.stretches : track.samples).rows.push(row);
    }
  }

  isPicked() {
    return this.threads.some(({tid}) => `${tid}` === this.app.state.thread);
  }

  /**
   * The weight that tells what the thread was doing, or -1.
   * @param {number} time
   */
  weightAt(time) {
    const {run} = this.app.profile,
      row = this.stretches.at(time);
    return row >= 0 || this.list.at(time) < 0
      ? row
      : this.samples.near(time, 4 * run.period + run.bin);
  }

  /** @param {number} bucket */
  nameOf(bucket) {
    const {profile} = this.app,
      {buckets} = profile;
    return (
      buckets.object[bucket] ||
      (buckets.isWaiting[bucket] && (buckets.via[bucket] || buckets.kind[bucket])) ||
      profile.functionAt(buckets.node[bucket]).name
    );
  }

  /** @param {Painter} painter @param {number} y @param {Int32Array} weights By column. */
  drawStates(painter, y, weights) {
    const {app} = this,
      {profile, selection} = app,
      {state} = selection,
      {states} = profile;
    this.amounts ??= STATES.map(({id, color}) => ({
      color,
      list: new Intervals(
        states,
        this.list.rows.filter(row => states.state[row] === id),
      ),
    }))
      .filter(({list}) => list.rows.length)
      .map(({color, list}) => ({color, until: list.accumulate(states.ns)}));
    const isPartial = (state.task ?? state.lock ?? state.function ?? state.region) !== undefined;
    const isSought = !app.matches(this.label),
      before = this.amounts.map(({until}) => until(painter.begin));
    for (let column = 0; column < painter.width; column++) {
      const row = weights[column],
        time = painter.timeAt(column + 1),
        thread = profile.buckets.thread[profile.weights.bucket[row]];
      const isFaded =
        (state.thread !== undefined && !selection.hasThread[thread]) ||
        (isPartial && !(selection.hasWeight[row] && selection.share(thread, time, time))) ||
        (isSought && (row < 0 || !app.matches(this.nameOf(profile.weights.bucket[row]))));
      let filled = 0,
        bottom = BAR_HEIGHT;
      for (let at = 0; at < before.length; at++) {
        const {color, until} = this.amounts[at],
          sum = until(time);
        filled += sum - before[at];
        const share = filled / painter.nsPerPixel;
        const top =
          sum > before[at]
            ? Math.max(Math.min(Math.round(BAR_HEIGHT * (1 - share)), at ? bottom : bottom - 1), 0)
            : bottom;
        painter.stripColumn(color, column, top, bottom, isFaded);
        before[at] = sum;
        bottom = top;
      }
    }
    painter.flushStrip(BAR_HEIGHT, y + TOP, BAR_HEIGHT);
  }

  /** The colour of the state that fills most of a span. */
  colorOver(/** @type {number} */ from, /** @type {number} */ to) {
    return (this.amounts ?? [])
      .map(({color, until}) => ({color, ns: until(to) - until(from)}))
      .sort((a, b) => b.ns - a.ns)[0]?.color;
  }

  /** Names each stretch in which it did one thing, if there is room. */
  drawLabels(
    /** @type {Painter} */ painter,
    /** @type {number} */ y,
    /** @type {Int32Array} */ weights,
  ) {
    const NOISE = 4,
      {profile, selection} = this.app,
      {bucket, spin} = profile.weights;
    const names = Array.from(weights, row => (row < 0 ? '' : this.nameOf(bucket[row])));
    // A wait that spins and then sleeps has two colours, so it is named twice.
    const keys = names.map((name, column) => (spin[weights[column]] ? `${name} spins` : name));
    for (let first = 0, end; first < names.length; first = end) {
      end = first + 1;
      for (let column = end; column < names.length && column < end + NOISE; column++)
        if (keys[column] === keys[first] && (column === end || end - first > 2 * NOISE))
          end = column + 1;
      if (end - first < 32 || !names[first]) continue;
      if (first) painter.rect('paper', painter.left + first, y + TOP, 1, BAR_HEIGHT, 0.6);
      const x = painter.left + first + 5,
        text = painter.fit(briefest(names[first]), end - first - 9),
        width = painter.widthOf(text);
      if (!text) continue;
      const ground = this.colorOver(painter.timeAt(first), painter.timeAt(first + 5 + width));
      const isFaded =
        !selection.hasWeight[weights[(first + end) >> 1]] || !this.app.matches(names[first]);
      // Where states alternate, the words need a calm ground.
      if (!isFaded) painter.rect(ground, x - 2, y + TOP + 3, width + 4, BAR_HEIGHT - 6, 0.85);
      const color = isFaded || ground === 'blocked' ? 'dim' : 'on-color';
      painter.text(color, text, x, y + TOP + BAR_HEIGHT / 2);
    }
  }

  /** @param {Painter} painter @returns {Int32Array} By column. */
  weightsIn(painter) {
    return new Int32Array(painter.width).map((_, column) =>
      this.weightAt(painter.timeAt(column + 0.5)),
    );
  }

  /** @param {Painter} painter @param {number} y */
  draw(painter, y) {
    const weights = this.weightsIn(painter);
    this.drawStates(painter, y, weights);
    this.drawLabels(painter, y, weights);
    if (!this.app.memory.get('hides path'))
      painter.bars(this.path, y + TOP + BAR_HEIGHT, 2, {
        color: () => 'ink',
        label: () => '',
        isFaded: () => false,
      });
  }

  /** From the holder, as it let go, to this thread. */
  drawHandover(
    /** @type {Painter} */ painter,
    /** @type {number} */ shift,
    /** @type {number} */ row,
    alpha = 1,
  ) {
    const {lockWaits, locks} = this.app.profile,
      holder = this.trackOf(lockWaits.holderThread[row]);
    if (!holder || holder === this) return;
    const to = this.top + TOP + (holder.top < this.top ? 1 : BAR_HEIGHT - 1);
    painter.arrow(
      locks[lockWaits.lock[row]].isIdle ? 'accent' : 'hot',
      painter.xOf(lockWaits.end[row]) - 1,
      shift + holder.top + TOP + BAR_HEIGHT / 2,
      shift + to,
      alpha,
    );
  }

  /** @param {Painter} painter @param {number} shift */
  drawLinks(painter, shift) {
    const {lockWaits, locks, path} = this.app.profile,
      base = TOP + BAR_HEIGHT + 1;
    painter.eachVisible(this.lockWaits, (row, _, width) => {
      if (
        width >= 24 &&
        !locks[lockWaits.lock[row]].isIdle &&
        this.app.selection.hasLock[lockWaits.lock[row]]
      )
        this.drawHandover(painter, shift, row, 0.7);
    });
    if (this.app.memory.get('hides path')) return;
    painter.eachVisible(this.path, (row, x, width) => {
      const from =
        row && path.end[row - 1] === path.begin[row] && this.trackOf(path.thread[row - 1]);
      if (from && width >= 12 && x > painter.left)
        painter.rect(
          'ink',
          Math.round(x),
          shift + Math.min(from.top, this.top) + base,
          1,
          Math.abs(from.top - this.top),
          0.35,
        );
    });
  }

  /** @param {number} node */
  stackOf(node) {
    const {profile} = this.app,
      {nodes} = profile,
      frames = [];
    for (; node >= 0 && frames.length < DEEPEST_SHOWN; node = nodes.caller[node])
      frames.push(
        `${brief(profile.functionAt(node).name)}  ${place(nodes.file[node], nodes.line[node])}`,
      );
    return node >= 0 ? [...frames, '…'] : frames;
  }

  /** @param {number} row @param {number} time @returns {Item} */
  item(row, time) {
    const {profile} = this.app,
      {states, buckets, lockWaits, threads, path} = profile,
      [begin, end] = [states.begin[row], states.end[row]];
    const at = clamp(time, begin, end - 1),
      weight = this.weightAt(at),
      id = weight < 0 ? -1 : profile.weights.bucket[weight];
    const lock = profile.locks[buckets.lock[id]],
      wait = lock ? this.lockWaits.at(at) : -1,
      step = this.path.at(at);
    const holder =
      wait < 0 || lockWaits.holder[wait] < 0
        ? ''
        : brief(profile.functionAt(lockWaits.holder[wait]).name);
    const thread = threads[states.thread[row]],
      state = STATES.find(each => each.id === states.state[row])?.name,
      called = id >= 0 && profile.functionAt(buckets.node[id]);
    return {
      begin,
      end,
      title: `${thread.name} (${thread.tid}): ${state}`,
      stack: id < 0 ? undefined : this.stackOf(buckets.node[id]),
      facts: [
        ['for', duration(states.ns[row])],
        ['from', instant(begin, (end - begin) / 10)],
        ['on', buckets.object[id]],
        ['in', buckets.via[id]],
        [
          lock?.isIdle ? 'woken by' : 'held by',
          wait < 0
            ? ''
            : [threads[lockWaits.holderThread[wait]]?.name, holder].filter(Boolean).join(', in '),
        ],
        ['critical path', step < 0 ? '' : path.isInferred[step] ? 'yes, by inference' : 'yes'],
      ],
      hint: lock ? 'Click to pick the lock.' : called ? 'Click for the source.' : undefined,
      change: lock
        ? {view: 'locks', lock: lock.name}
        : called
          ? pick.code(called.selector, profile.nodes.line[buckets.node[id]])
          : undefined,
      drawLinks: (painter, shift) => wait >= 0 && this.drawHandover(painter, shift, wait),
    };
  }
}
