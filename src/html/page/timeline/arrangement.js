/** @file Which tracks are shown, and where, from what the address pins, collapses and hides. */
import {listOf} from '../query/state.js';

/** @typedef {import('../tracks/track.js').Group} Group */
/** @typedef {import('../tracks/track.js').Track} Track */
/**
 * A track in its place. `top` counts from the first that is pinned, or the first that is not.
 * @typedef {object} Row
 * @property {Track} track
 * @property {Group} group
 * @property {number} top
 * @property {boolean} isFirst Of its group.
 * @property {boolean} isPinned
 * @property {boolean | undefined} isOpen Undefined if the group has nothing to collapse.
 */

/** @param {Row[]} rows */
export function heightOf(rows) {
  return rows.reduce((sum, {track}) => sum + track.height, 0);
}

/**
 * What is done to a process is done to its threads, but for one that is pinned by itself.
 * @param {Group[]} groups @param {import('../query/state.js').State} state
 * @returns {Row[]} Those that are pinned first.
 */
export function arrange(groups, state) {
  const [pinned, collapsed, hidden] = [state.pinned, state.collapsed, state.hidden].map(
    text => new Set(listOf(text)),
  );
  /** @type {Row[][]} */
  const [above, below] = [[], []];
  for (const group of groups) {
    const {key, parent} = group,
      isPinned = pinned.has(key) || (!!parent && pinned.has(parent.key)),
      isInside =
        parent && !pinned.has(key) && (collapsed.has(parent.key) || hidden.has(parent.key));
    if (hidden.has(group.key) || isInside) continue;
    const tracks = group.tracks(),
      isOpen = tracks.length > 1 || group.hasMembers ? !collapsed.has(group.key) : undefined,
      rows = isPinned ? above : below;
    for (const track of isOpen ? tracks : tracks.slice(0, 1)) {
      const last = rows[rows.length - 1],
        top = last ? last.top + last.track.height : 0;
      rows.push({track, group, top, isFirst: track === tracks[0], isPinned, isOpen});
    }
  }
  return [...above, ...below];
}
