/** @file What each column of pixels shows of a thread, in one view. */
import {BEHIND_LOCK, BLOCKED, READY, RUNNING, SPINNING} from '../data/data.js';
import {findBars, narrowestBar} from './code_bars.js';

/** @typedef {import('./code_bars.js').CodeBar} CodeBar */
/** @typedef {import('./thread_life.js').Life} Life */
/** @typedef {import('./painter.js').Painter} Painter */

/** In pixels. What is narrower cannot be told from its neighbours. */
export const BLUR = 3;
/** Turns on a CPU that are narrower than this are drawn as their mean, over at most MEAN_WIDTH. */
export const NARROWEST_TURN = 16;
const MEAN_WIDTH = 64;
/** States that change twice or more in each pixel are drawn as their mean over this many. */
const FLICKER_WIDTH = 12;

/** @type {number[]} */
const NO_CALLS = [];

export class Columns {
  /** @param {Life} life @param {Painter} painter */
  constructor(life, painter) {
    const {width, nsPerPixel} = painter,
      reach = nsPerPixel + life.profile.run.bin + 4 * life.profile.run.period;
    this.view = painter.view;
    /** By state. */
    this.shares = Array.from({length: BEHIND_LOCK + 1}, () => new Float32Array(width));
    this.shares.forEach((shares, state) => painter.addShares(shares, life.until(state)));
    this.evenOutFlicker(life, painter);
    const {[RUNNING]: running, [READY]: ready, [BEHIND_LOCK]: locked} = this.shares,
      {[SPINNING]: spinning, [BLOCKED]: blocked} = this.shares;
    /** Indexes among the samples; then weights. Each is -1 if there is none. */
    this.sample = new Int32Array(width).fill(-1);
    this.lockWait = new Int32Array(width).fill(-1);
    this.otherWait = new Int32Array(width).fill(-1);
    /** The state that fills most of each, where ready counts as running; or -1. */
    this.chief = new Int8Array(width).fill(-1);
    const calls = new Array(width).fill(null);
    for (let at = 0; at < width; at++) {
      const time = painter.timeAt(at + 0.5),
        awake = running[at] + ready[at],
        most = Math.max(awake, locked[at], spinning[at], blocked[at]);
      if (!most) continue;
      if (awake) {
        const index = (this.sample[at] = life.sampleAt(time, BLUR * nsPerPixel));
        calls[at] = index < 0 ? NO_CALLS : life.callsOf(life.samples.rows[index]);
      }
      if (locked[at]) this.lockWait[at] = life.contended.near(time, reach);
      if (spinning[at] || blocked[at]) this.otherWait[at] = life.waits.near(time, reach);
      if (most === awake) this.chief[at] = RUNNING;
      else if (most === locked[at]) this.chief[at] = BEHIND_LOCK;
      else this.chief[at] = most === blocked[at] ? BLOCKED : SPINNING;
    }
    this.bars = findBars(
      calls,
      at => (ready[at] ? running[at] / (running[at] + ready[at]) : 1),
      narrowestBar(life.profile.run.period, nsPerPixel),
    );
    /** @type {(CodeBar | undefined)[]} */
    this.bar = new Array(width);
    for (const bar of this.bars) this.bar.fill(bar, bar.first, bar.end);
    /** @type {Map<CodeBar, import('./track.js').Bar>} */
    this.measured = new Map();
    for (const bar of this.bars) this.evenOutTurns(bar);
  }

  /**
   * A server that waits and runs thousands of times a second would else be noise.
   * @param {Life} life @param {Painter} painter
   */
  evenOutFlicker({states}, painter) {
    /** @param {number} first @param {number} end */
    const even = (first, end) => {
      for (const shares of this.shares) {
        let sum = 0;
        for (let at = first; at < end; at++) sum += shares[at];
        shares.fill(sum / (end - first), first, end);
      }
    };
    let first = 0;
    for (let at = 0, row = states.after(painter.timeAt(0)); at < painter.width; at++) {
      const next = states.soonAfter(painter.timeAt(at + 1), row, 2),
        flickers = next - row >= 2;
      row = next;
      if (flickers && at - first < FLICKER_WIDTH) continue;
      if (at - first > 1) even(first, at);
      first = flickers ? at : at + 1;
    }
  }

  /**
   * Threads that take turns on a CPU would else be a speckle that hides what they run.
   * @param {CodeBar} bar
   */
  evenOutTurns({first, end}) {
    const {[RUNNING]: running, [READY]: ready} = this.shares;
    /** @param {number} from @param {number} to */
    const even = (from, to) => {
      let [ran, queued] = [0, 0];
      for (let at = from; at < to; at++) [ran, queued] = [ran + running[at], queued + ready[at]];
      for (let at = from; ran && queued && at < to; at++) {
        const scale = (running[at] + ready[at]) / (ran + queued);
        [running[at], ready[at]] = [ran * scale, queued * scale];
      }
    };
    let from = first;
    for (let at = first, next; at < end; at = next) {
      const other = running[at] ? ready : running;
      for (next = at; next < end && !other[next];) next++;
      const isTurn = next - at >= NARROWEST_TURN;
      next = Math.max(next, at + 1);
      if (!isTurn && next - from < MEAN_WIDTH) continue;
      even(from, isTurn ? at : next);
      from = next;
    }
    even(from, end);
  }
}
