/**
 * @file A sortable table, or tree, of a report's rows. Headings and meanings are the command
 *   line's.
 */
import {h, refill} from '../util/dom.js';
import {brief, duration, grouped, instant} from '../util/format.js';

/** @typedef {import('../util/dom.js').Child} Child */

/** @typedef {import('./app.js').App} App */
/** @typedef {import('../query/tally.js').Row} Row */
/**
 * @typedef {object} Column
 * @property {string} name The report's; or, with `meaning`, a picture's.
 * @property {string} [meaning]
 * @property {(row: Row) => Child | Child[]} [cell]
 * @property {boolean} [hasBar]
 * @property {boolean} [isName] It takes the spare width, and is what the search looks at.
 * @property {boolean} [isOptional] It is left out if no row has a value.
 * @property {boolean} [isMinor] It is left out of a narrow window.
 * @property {(row: Row) => unknown} [has] Whether a row has a picture; if none does, it goes.
 */
/**
 * @typedef {object} Table
 * @property {string} [title]
 * @property {string[]} words Of the command, from the view on.
 * @property {(Column | string)[]} columns The first with a bar is the one to sort by.
 * @property {Row[]} rows In a tree, each has `children`.
 * @property {string} empty
 * @property {string[]} [sections] Titles, by each row's `section`.
 * @property {(row: Row) => boolean} [isPicked]
 * @property {number} [limit]
 * @property {string} [note]
 */

const ROWS_AT_ONCE = 150,
  SMALL_TREE = 12;
/** @type {Record<string, (value: any) => string>} */
const FORMATS = {
  duration,
  instant: ns => instant(ns),
  count: grouped,
  id: String,
  text: brief,
  path: brief,
};

/** A cell that keeps its exact value, as JSON has it. */
export function cell(
  /** @type {string} */ name,
  /** @type {string} */ unit,
  /** @type {any} */ value,
  /** @type {Child | Child[]} */ content = undefined,
) {
  const isTime = unit === 'duration' || unit === 'instant',
    isSet = value !== null && value !== undefined;
  const exact = !isSet ? null : isTime ? Math.round(value) / 1e9 : value;
  return h(
    `td.${unit}.${value === 0 ? 'dim' : ''}`,
    {
      'data-column': name,
      'data-value': JSON.stringify(exact),
      title: isSet && (isTime ? `${exact} s` : `${exact}`),
    },
    content ?? (isSet && FORMATS[unit](value)),
  );
}

/** @param {HTMLElement} node @param {number} share */
export function withBar(node, share) {
  node.classList.add('bar');
  node.style.setProperty('--share', `${(100 * share || 0).toFixed(1)}%`);
  return node;
}

/** @param {Child[]} headings @param {Child[]} rows */
export function tableOf(headings, rows) {
  return h('table', {}, h('thead', {}, h('tr', {}, headings)), h('tbody', {}, rows));
}

/** @param {number} colspan @param {Child} title */
export function sectionRow(colspan, title) {
  return h('tr.section', {}, h('th', {colspan}, title));
}

/** @param {Row[]} rows @returns {Row[]} With all their descendants. */
export function flatten(rows) {
  return rows.flatMap(row => [row, ...flatten(row.children ?? [])]);
}

/** @param {App} app @param {Table} table */
export function renderTable(app, table) {
  const key = table.words.join(' ') + (table.limit ?? '');
  const all = flatten(table.rows),
    isTree = all.some(row => row.children?.length);
  const columns = table.columns
    .map(given => {
      const column = typeof given === 'string' ? {name: given} : given;
      const known = app.profile.column(table.words[0], column.name);
      return {
        unit: known?.unit ?? 'text',
        ...column,
        isPicture: !known,
        meaning: column.meaning ?? known?.meaning,
        most: column.hasBar
          ? all.reduce((most, row) => Math.max(most, row[column.name] ?? 0), 0)
          : 0,
      };
    })
    .filter(({name, isOptional}) => !isOptional || all.some(row => row[name]?.length ?? row[name]))
    .filter(({has}) => !has || all.some(has));
  const nameColumn = columns.find(column => column.isName)?.name ?? '';
  const order = app.remembered(key, {
    by: columns.find(column => column.hasBar)?.name ?? nameColumn,
    sign: -1,
    toggled: new Set(),
  });
  let limit = table.limit ?? ROWS_AT_ONCE;
  const holder = h('div.rows');

  /** @param {Row} a @param {Row} b */
  const compare = (a, b) => {
    const [left, right] = [a, b].map(row =>
      Array.isArray(row[order.by]) ? row[order.by].length : (row[order.by] ?? null),
    );
    const difference = typeof left === 'string' ? left.localeCompare(right) : left - right;
    return (
      (a.section ?? 0) - (b.section ?? 0) ||
      Number(left === null) - Number(right === null) ||
      order.sign * difference ||
      (b.wall ?? b.total ?? 0) - (a.wall ?? a.total ?? 0) ||
      (b.wait ?? 0) - (a.wait ?? 0)
    );
  };
  /** @param {Row} row @returns {boolean} */
  const isFound = row => app.matches(`${row[nameColumn]}`) || !!row.children?.some(isFound);
  /** @param {Row} row @param {number} depth */
  const isOpen = (row, depth) =>
    !!app.search ||
    (all.length <= SMALL_TREE || (!depth && table.rows.length < 8)) !== order.toggled.has(row.path);
  /** @param {Row[]} rows @param {number} depth @returns {[Row, number][]} */
  const visible = (rows, depth) =>
    rows
      .filter(isFound)
      .sort(compare)
      .flatMap(row => [
        [row, depth],
        ...(row.children && isOpen(row, depth) ? visible(row.children, depth + 1) : []),
      ]);

  /** @param {Row} row @param {number} depth */
  function twisty(row, depth) {
    const style = `margin-left: ${Math.min(depth, 24) * 16}px`;
    if (!row.children.length) return h('span.twisty', {style});
    return h('button.twisty', {
      style,
      'aria-expanded': `${isOpen(row, depth)}`,
      'data-key': `open ${row.path}`,
      'aria-label': `Children of ${row[nameColumn]}`,
      onclick: () => {
        if (!order.toggled.delete(row.path)) order.toggled.add(row.path);
        draw();
      },
    });
  }

  /** @param {Row} row @param {number} depth */
  function renderRow(row, depth) {
    return h(
      table.isPicked?.(row) ? 'tr.picked' : 'tr',
      {'data-path': row.path},
      columns.map(column => {
        const content = column.cell?.(row),
          value = row[column.name];
        if (column.isPicture) return h('td.picture', {}, content);
        const node = cell(column.name, column.unit, value, content);
        if (column.isName) node.classList.add('name');
        if (column.isMinor) node.classList.add('minor');
        if (column.isName && isTree) node.prepend(twisty(row, depth));
        return column.hasBar ? withBar(node, value / column.most) : node;
      }),
    );
  }

  /** @param {typeof columns[0]} column */
  function heading({name, unit, meaning, isPicture, isName, isMinor}) {
    const label = name.replace(/_/g, ' '),
      isAmount = unit === 'duration' || unit === 'count';
    return h(
      `th.${unit}.${isName ? 'name' : ''}.${isMinor ? 'minor' : ''}`,
      {
        scope: 'col',
        title: meaning,
        'aria-sort': order.by === name && (order.sign < 0 ? 'descending' : 'ascending'),
      },
      isPicture
        ? label
        : h(
            'button',
            {
              'data-key': `sort ${name}`,
              onclick: () => {
                order.sign = order.by === name ? -order.sign : isAmount ? -1 : 1;
                order.by = name;
                draw();
              },
            },
            label,
          ),
    );
  }

  function draw() {
    const rows = visible(table.rows, 0),
      rest = rows.length - limit;
    const body = rows.slice(0, limit).flatMap(([row, depth], place) => {
      const title = row.section !== rows[place - 1]?.[0].section && table.sections?.[row.section];
      return [title && sectionRow(columns.length, title), renderRow(row, depth)];
    });
    refill(
      holder,
      rows.length
        ? tableOf(columns.map(heading), body)
        : h('p.empty', {}, table.rows.length ? `No row matches “${app.search}”.` : table.empty),
      rest > 0 &&
        h(
          'button.more',
          {
            'data-key': 'more',
            onclick: () => {
              limit += 2 * ROWS_AT_ONCE;
              draw();
            },
          },
          `Show more (${grouped(rest)} left)`,
        ),
    );
  }

  draw();
  // On a wide screen, numbers stay near the names that they belong to.
  const longestName = all.reduce(
    (most, row) => Math.max(most, brief(`${row[nameColumn]}`).length),
    0,
  );
  return h(
    'section.table',
    {style: `max-width: ${Math.max(1420, 100 * columns.length + 8 * longestName)}px`},
    h(
      'header',
      {},
      table.title && h('h2', {}, table.title),
      table.note && h('span.dim', {title: table.note}, table.note),
      app.command(table.words),
    ),
    holder,
  );
}
