/** @file Makes many items one stop of the Tab key, with the arrow keys to move among them. */
import {clamp} from '../util/format.js';

/** @type {Record<'across' | 'down', Record<string, number>>} */
const MOVES = {
  across: {ArrowLeft: -1, ArrowRight: 1},
  down: {ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity},
};
/** Where the Tab key comes in: the first of these that an item is. */
const STOPS = ['.current', '.described', '.picked', '.focus', '[aria-current]', '[aria-sort] > *'];

/**
 * @template {HTMLElement} E
 * @param {E} holder @param {string} selector Of the items. @param {keyof MOVES} direction
 */
export function rove(holder, selector, direction) {
  const items = /** @type {HTMLElement[]} */ ([...holder.querySelectorAll(selector)]);
  let stop = items[0];
  for (const kind of [...STOPS].reverse()) stop = items.find(item => item.matches(kind)) ?? stop;
  for (const each of holder.querySelectorAll(`${selector}, ${selector} :is(a, button)`))
    each.setAttribute('tabindex', each === stop ? '0' : '-1');
  /** @param {Event} event */
  const placeOf = ({target}) =>
    items.findIndex(item => item.contains(/** @type {Node} */ (target)));
  holder.addEventListener('focusin', event => {
    const item = items[placeOf(event)];
    if (!item) return;
    stop.tabIndex = -1;
    (stop = item).tabIndex = 0;
  });
  holder.addEventListener('keydown', event => {
    const move = MOVES[direction][event.key],
      place = placeOf(event);
    if (!move || place < 0 || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const next = items[clamp(place + move, 0, items.length - 1)];
    next.focus({preventScroll: true});
    next.scrollIntoView({block: 'nearest'});
  });
  return holder;
}

/**
 * The attributes of a row that a click, or Enter, makes a change for.
 * @param {import('./app.js').App} app @param {import('../query/state.js').State} change
 * @returns {import('../util/dom.js').Attributes}
 */
export function activating(app, change) {
  return {
    // A link in the row has had the click, or else the user has marked text to copy it.
    onclick: event => !event.defaultPrevented && getSelection()?.isCollapsed && app.go(change),
    onkeypress: event =>
      event.key === 'Enter' && event.target === event.currentTarget && app.go(change),
  };
}
