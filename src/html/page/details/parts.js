/** @file What several descriptions are made of. */
import {h} from '../util/dom.js';
import {duration, durationsUpTo, percent} from '../util/format.js';
import {highlighted} from '../widgets/highlight.js';
import {listOf, toggled} from '../query/state.js';
import {withBar} from '../widgets/cells.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../util/dom.js').Child} Child */
/** @typedef {import('../util/dom.js').Description} Description */

/** @param {number} ns @param {number} whole */
export function withShare(ns, whole) {
  return ns > 0 && whole ? `${duration(ns)} (${percent(ns, whole)})` : duration(ns);
}

/**
 * Those of a row's times that it has.
 * @param {import('../query/tally.js').Row} row @param {string[]} names
 * @returns {Description['facts']}
 */
export function timeFacts(row, names) {
  return names.map(name => [name.replace('_', ' '), row[name] > 0 && duration(row[name])]);
}

/**
 * The largest of some times, each with a bar. The state's `unfolded` lists the headings of those
 * that show the rest too.
 * @template T
 * @param {App} app @param {string} heading @param {[T, number][]} entries
 * @param {(item: T) => Child | Child[]} label @param {number} whole What a full bar is.
 * @returns {Child[]}
 */
export function ranking(app, heading, entries, label, whole) {
  const FIRST = 6,
    sorted = [...entries].sort((a, b) => b[1] - a[1]),
    format = durationsUpTo(sorted[0]?.[1] ?? 0);
  if (!sorted.length) return [];
  const name = heading.replace(/,.*/, ''),
    isUnfolded = listOf(app.state.unfolded).includes(name);
  const rows = sorted
    .slice(0, isUnfolded || sorted.length <= FIRST + 1 ? undefined : FIRST)
    .map(([item, ns]) =>
      h(
        'tr',
        {},
        withBar(h('td.duration', {}, format(ns)), ns / whole),
        h('td.text.name', {}, label(item)),
      ),
    );
  return [
    h('h3', {}, heading),
    h('table.ranking', {}, rows),
    sorted.length > FIRST + 1 &&
      app.link(
        {unfolded: toggled(app.state.unfolded, name)},
        {class: 'fold', 'data-key': `fold ${name}`},
        isUnfolded ? 'Fewer' : `${sorted.length - FIRST} more`,
      ),
  ];
}

/**
 * A line of source with its neighbours, if the page has it.
 * @param {App} app @param {string} heading @param {string} file @param {number} line
 * @returns {Child[]}
 */
export function excerpt({profile: {lines}}, heading, file, line) {
  const AROUND = 2;
  /** @type {Map<number, string>} */
  const texts = new Map();
  for (let row = 0; row < lines.length; row++)
    if (
      Math.abs(lines.line[row] - line) <= AROUND &&
      lines.hasSource[row] &&
      lines.file[row] === file
    )
      texts.set(lines.line[row], lines.source[row].replaceAll('\t', '  '));
  if (!texts.has(line)) return [];
  const indent = Math.min(
    ...[...texts.values()].map(text => text.search(/\S/)).filter(at => at >= 0),
  );
  const rows = [...texts]
    .sort((a, b) => a[0] - b[0])
    .map(([number, text]) =>
      h(
        number === line ? 'tr.picked' : 'tr',
        {},
        h('td.id.dim', {}, `${number}`),
        h('td.code', {title: text.trim()}, h('div', {}, highlighted(text.slice(indent), file))),
      ),
    );
  return [h('h3', {}, heading), h('table.excerpt', {}, rows)];
}

/**
 * The action that sets a filter, or takes it away if it is set.
 * @param {App} app @param {string} key @param {import('../query/state.js').State} change
 * @returns {[string, import('../query/state.js').State]}
 */
export function narrowing(app, key, change) {
  const isSet = [key, 'instance'].every(
    each => !(each in change) || app.state[each] === change[each],
  );
  return isSet
    ? ['Stop narrowing to it', app.removal(change.instance ? 'instance' : key)]
    : ['Only this', change];
}
