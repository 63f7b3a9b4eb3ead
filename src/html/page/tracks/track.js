/** @file What a track is, and what those that show a list of rows have in common. */
import {grouped} from '../util/format.js';

/** @typedef {import('./painter.js').Painter} Painter */
/** @typedef {import('../query/state.js').State} State */
/** @typedef {import('../util/intervals.js').Intervals} Intervals */
/**
 * A bar. `id` is its `details` in the address, and `change` what a click picks besides.
 * @typedef {{id: string, begin: number, end: number, change?: State, row?: number,
 *   drawLinks?: (painter: Painter) => void}} Bar
 */
/**
 * @typedef {object} Track
 * @property {string} label
 * @property {string} [aside]
 * @property {number} height
 * @property {number} y On the canvas, as last drawn.
 * @property {boolean} [isShown] It is neither hidden nor collapsed.
 * @property {boolean} [isInSight] Nor is it scrolled away.
 * @property {boolean} [isCollapsed]
 * @property {boolean} [isHeading]
 * @property {boolean} [isNested] It belongs to the thread above.
 * @property {State} [change] What a click on its label picks.
 * @property {() => boolean} [isPicked]
 * @property {(painter: Painter) => void} draw
 * @property {(painter: Painter) => void} [drawLinks]
 * @property {(painter: Painter, time: number) => Bar | undefined} [barAt]
 * @property {(painter: Painter, bar: Bar | undefined, step: 1 | -1) => Bar | undefined} [barAfter]
 *   With no bar, the first in view.
 */
/**
 * Tracks that are pinned, collapsed and hidden together.
 * @typedef {object} Group
 * @property {string} key In the address.
 * @property {string} name
 * @property {Group} [parent] Its process.
 * @property {boolean} [hasMembers] It is such a parent.
 * @property {boolean} [isProcess] It is a process's only thread, which needs no heading.
 * @property {() => Track[]} tracks The first stays when it is collapsed.
 */

export const ROW_HEIGHT = 16;

/**
 * @param {Intervals} list @param {(row: number) => Bar} barOf
 * @returns {Pick<Track, 'barAt' | 'barAfter'>}
 */
export function barsOf(list, barOf) {
  /** @param {number | undefined} row */
  const bar = row => (row === undefined || row < 0 ? undefined : {...barOf(row), row});
  return {
    barAt: (painter, time) => bar(list.near(time, 3 * painter.nsPerPixel)),
    barAfter: (painter, from, step) =>
      bar(
        list.rows[from ? list.rows.indexOf(from.row ?? -1) + step : list.after(painter.begin - 1)],
      ),
  };
}

/**
 * A track for each level.
 * @param {import('../util/intervals.js').Stack} stack @param {string} label
 * @param {(list: Intervals, level: number) => Pick<Track, 'draw'> & Partial<Track>} parts
 * @returns {Track[]}
 */
export function tracksOf(stack, label, parts) {
  return stack.levels.map((list, level) => {
    const isLast = level === stack.levels.length - 1;
    return {
      y: 0,
      height: ROW_HEIGHT + (isLast || !level ? 1 : 0),
      label: level ? '' : label,
      ...parts(list, level),
      ...(stack.leftOut > 0 && isLast && {aside: `${grouped(stack.leftOut)} more do not fit`}),
    };
  });
}

/** @param {string} key @param {Track[]} tracks @returns {Group[]} None, if it has no track. */
export function groupOf(key, tracks) {
  return tracks.length ? [{key, name: tracks[0].label, tracks: () => tracks}] : [];
}
