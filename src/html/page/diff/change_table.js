/** @file The rows of a comparison: those that changed significantly, and then the rest. */
import {h} from '../util/dom.js';
import {duration, durationsUpTo, grouped} from '../util/format.js';
import {cell} from '../widgets/cells.js';
import {sectionRow, tableOf} from '../widgets/table.js';
import {signedDuration, signedPercent} from './changes.js';

/** @typedef {import('./comparison.js').Row} Row */
/** @typedef {import('./view.js').View} View */

const OTHERS_AT_FIRST = 3,
  ROWS_AT_ONCE = 150;

/**
 * The change, the row's name, and then what else any row has.
 * @param {import('./comparison.js').Comparison} comparison
 */
function columnsOf({columns, rows, facts}) {
  const name = {functions: 'function', tasks: 'path', locks: 'lock'}[facts.view] ?? 'region',
    first = ['change', 'percent', name, 'old', 'new', 'noise'];
  const rest = columns.filter(
    each =>
      ![...first, 'significant', ...(name === 'path' ? ['task'] : [])].includes(each.name) &&
      rows.some(row => row[each.name] !== undefined),
  );
  /** @param {string} own */
  const largest = own => rows.reduce((most, row) => Math.max(most, Math.abs(row[own] ?? 0)), 0);
  /** @type {Row[]} */
  const shown = [...first.flatMap(own => columns.filter(each => each.name === own)), ...rest].map(
    each => ({...each, format: each.unit === 'duration' && durationsUpTo(largest(each.name))}),
  );
  return {name, shown, most: largest('change')};
}

/** @param {Row} row @param {Row} column @param {number} most The largest change. */
function cellOf(row, {name, unit, format}, most) {
  const value = row[name],
    look = !row.significant ? 'dim' : row.change > 0 ? 'grew' : 'shrank';
  if (unit === 'path') return cell(name, unit, value, value?.split('/').pop());
  if (name !== 'change' && name !== 'percent')
    return cell(name, unit, value, format && value !== undefined ? format(value) : undefined);
  const node =
    name === 'change'
      ? cell(name, unit, value, value !== undefined && signedDuration(value, format))
      : cell(name, unit, value, signedPercent(row.old, row.new));
  node.classList.add(look);
  node.style.setProperty('--share', `${(100 * Math.abs(row.change)) / most || 0}%`);
  return node;
}

/** @param {View} view @param {Row} column */
function heading(view, {name, unit, meaning}) {
  const {sort} = view.state,
    [next, after] = unit === 'text' || unit === 'path' ? [name, `-${name}`] : [`-${name}`, name];
  return h(
    `th.${unit}`,
    {
      scope: 'col',
      title: meaning,
      'aria-sort': sort === name ? 'ascending' : sort === `-${name}` && 'descending',
    },
    h(
      'button',
      {'data-key': `sort ${name}`, onclick: () => view.go({sort: sort === next ? after : next})},
      name.replace(/_/g, ' '),
    ),
  );
}

/** @param {Row[]} rows @param {string} [sort] A column, after "-" if the largest is to be first. */
function sorted(rows, sort = '') {
  const name = sort.replace(/^-/, ''),
    sign = name === sort ? 1 : -1;
  return [...rows].sort(({[name]: a}, {[name]: b}) =>
    a === undefined || b === undefined
      ? Number(a === undefined) - Number(b === undefined)
      : sign * (typeof a === 'string' ? a.localeCompare(b) : a - b),
  );
}

/** @param {View} view */
export function changeTable(view) {
  const {comparison, state} = view,
    {facts} = comparison,
    {name, shown, most} = columnsOf(comparison);
  const found = sorted(
    comparison.rows.filter(row => view.matches(row[name] ?? '')),
    state.sort,
  );
  const significant = found.filter(row => row.significant),
    others = found.filter(row => !row.significant),
    limit = Number(state.rows) || OTHERS_AT_FIRST;
  /** @param {Row} row */
  const line = row => {
    const cells = shown.map(column => cellOf(row, column, most));
    cells[shown.findIndex(column => column.name === name)].classList.add('name');
    return h('tr', {}, cells);
  };
  const body = [
    sectionRow(shown.length, `Significant${significant.length ? '' : ': none'}`),
    ...significant.map(line),
    others.length > 0 &&
      sectionRow(shown.length, `Within the noise, or under ${duration(facts.least)}`),
    ...others.slice(0, limit).map(line),
  ];
  const empty = comparison.rows.length
    ? `No row matches “${state.search}”.`
    : `Neither result has any ${facts.view} with time to show.`;
  return h(
    'section.table.changes',
    {},
    h('header', {}, h('h2', {}, `Changes in ${facts.metric}`), h('span.dim', {}, facts.noise)),
    h(
      'div.rows',
      {},
      found.length
        ? tableOf(
            shown.map(column => heading(view, column)),
            body,
          )
        : h('p.empty', {}, empty),
      others.length > limit &&
        h(
          'button.more',
          {'data-key': 'more', onclick: () => view.go({rows: `${limit + ROWS_AT_ONCE}`})},
          `Show more (${grouped(others.length - limit)} left)`,
        ),
    ),
  );
}
