/** @file What a panel says when it has nothing to show, and which filter is to blame. */
import {h} from '../util/dom.js';
import {brief} from '../util/format.js';
import {FILTERS, pick} from '../query/state.js';

/** @typedef {import('./app.js').App} App */
/** @typedef {import('../query/selection.js').Selection} Selection */

/**
 * Offers to remove each filter without which there would be something to show.
 * @param {App} app @param {string} text @param {(selection: Selection) => boolean} [hasAny]
 */
export function emptyNote(app, text, hasAny = selection => !selection.isEmpty) {
  const set = FILTERS.filter(key => app.state[key] !== undefined),
    culprits = set.filter(key => hasAny(app.selectionWithout(key)));
  const offers = culprits.map(key =>
    app.link(app.removal(key), {}, `Remove ${key} ${brief(app.state[key] ?? '')}`),
  );
  if (!offers.length && set.length > 1 && hasAny(app.selectionWithout(...set)))
    offers.push(app.link(pick.nothing(), {}, 'Remove all filters'));
  return h('div.empty', {}, h('p', {}, text), offers.length > 0 && h('p.actions', {}, offers));
}
