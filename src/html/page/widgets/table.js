/**
 * @file A sortable table, or tree, of a report's rows. Headings and meanings are the command
 *   line's.
 */
import {cell, withBar} from './cells.js';
import {h} from '../util/dom.js';
import {emptyNote} from './empty.js';
import {brief, durationsUpTo, grouped, percent} from '../util/format.js';
import {activating, rove} from './roving.js';
import {flatten, Outline} from './table_rows.js';

/** @typedef {import('../util/dom.js').Child} Child */
/** @typedef {import('./app.js').App} App */
/** @typedef {import('../query/selection.js').Selection} Selection */
/** @typedef {import('../query/tally.js').Row} Row */
/**
 * @typedef {object} Column
 * @property {string} name The report's; or, with `meaning`, a picture's.
 * @property {string} [meaning]
 * @property {(row: Row) => Child | Child[]} [cell]
 * @property {boolean} [hasBar]
 * @property {boolean} [isName] It takes the spare width.
 * @property {boolean} [isOptional] It is left out if no row has a value.
 * @property {'some room' | 'room' | 'much room'} [needs] It is left out of a panel without that.
 * @property {(row: Row) => unknown} [has] Whether a row has a picture; if none does, it goes.
 */
/**
 * A tree whose rows are made as they are opened. It gives them a `mark` for the search.
 * @typedef {object} Growth
 * @property {(row: Row) => Row[]} childrenOf
 * @property {(row: Row) => boolean} hasChildren
 * @property {(row: Row) => boolean} isOpenAtFirst
 */
/**
 * @typedef {object} Table
 * @property {string} [title]
 * @property {string[]} words Of the command, from the view on.
 * @property {boolean} [lacksCommand]
 * @property {string} [key] Its name in the address, if that is not its view.
 * @property {(Column | string)[]} columns The first with a bar is the one to sort by.
 * @property {Row[]} rows In a tree, each has a `key`, and `children` unless there is `growth`.
 * @property {Growth} [growth]
 * @property {Selection} [selection] What the rows are of, if it is not the page's.
 * @property {number} [whole] What the first bar is a share of.
 * @property {string} empty
 * @property {(selection: Selection) => boolean} [hasRows] Whether it would, under other filters.
 * @property {string[]} [sections] Titles, by each row's `section`.
 * @property {(row: Row) => boolean} [isPicked]
 * @property {(row: Row) => string} [detailsOf]
 * @property {(row: Row) => import('../query/state.js').State} [codeOf]
 * @property {number} [limit]
 * @property {string} [note]
 * @property {Child[]} [controls]
 */

const ROWS_AT_ONCE = 150,
  MOST_INDENTS = 40;

/** @param {Child[]} headings @param {Child[]} rows */
export function tableOf(headings, rows) {
  return h(
    'table',
    {},
    rove(h('thead', {}, h('tr', {}, headings)), 'button', 'across'),
    rove(h('tbody', {}, rows), 'tr[data-key]', 'down'),
  );
}

/** @param {number} colspan @param {Child} title */
export function sectionRow(colspan, title) {
  return h('tr.section', {}, h('th', {colspan}, title));
}

/** @param {App} app @param {Table} table */
function columnsOf(app, table) {
  const all = flatten(table.rows);
  const columns = table.columns
    .map(column => (typeof column === 'string' ? {name: column} : column))
    .filter(({name, isOptional}) => !isOptional || all.some(row => row[name]?.length ?? row[name]))
    .filter(({has}) => !has || all.some(has));
  const first = columns.findIndex(({hasBar}) => hasBar),
    {whole} = table;
  if (whole && first >= 0 && all.some(row => row[columns[first].name] > 0)) {
    const {name} = columns[first];
    columns.splice(first + 1, 0, {
      name: 'share',
      meaning: `${name.replace('_', ' ')}, as a share of all that is selected`,
      cell: row => row[name] > 0 && percent(row[name], whole),
    });
  }
  return columns.map(column => {
    const known = column.meaning ? undefined : app.profile.column(table.words[0], column.name);
    const classes = [column.isName && 'name', column.name === 'share' && 'share'];
    return {
      ...column,
      unit: known?.unit ?? 'text',
      isPicture: !known,
      meaning: column.meaning ?? known?.meaning,
      classes: [...classes, column.needs?.replace(' ', '-')].filter(Boolean).join('.'),
    };
  });
}

class TableView {
  /** @param {App} app @param {Table} table */
  constructor(app, table) {
    this.app = app;
    this.table = table;
    const columns = columnsOf(app, table),
      sortable = columns.filter(({isPicture}) => !isPicture);
    this.outline = new Outline(app, table, sortable.length ? sortable : columns);
    this.rows = this.outline.visible();
    this.isTree = !!table.growth || this.outline.all.some(row => row.children?.length);
    const known = table.growth ? this.rows.map(([row]) => row) : this.outline.all;
    this.columns = columns.map(column => {
      const isDuration = column.unit === 'duration';
      const most =
        isDuration || column.hasBar
          ? known.reduce((best, row) => Math.max(best, row[column.name] ?? 0), 0)
          : 0;
      return {...column, most, format: isDuration ? durationsUpTo(most) : null};
    });
    this.nameColumn = columns.find(column => column.isName)?.name ?? '';
    this.current = this.findCurrent();
  }

  /** The match that the user has gone to. */
  findCurrent() {
    const {app, outline, table} = this,
      shown = this.rows.map(([row]) => row);
    if (!outline.filters) return shown.find(row => row.mark === 'found current');
    const matches = shown.filter(row => outline.matches.has(row)),
      {name, unit} = outline.usual;
    const total = {ns: outline.matchedTotal(), whole: table.whole ?? 0, name};
    return matches[app.report({count: matches.length, ...(unit === 'duration' && {total})})];
  }

  /** @param {Row} row @param {number} depth */
  twisty(row, depth) {
    const {app, outline} = this,
      style = `margin-left: ${Math.min(depth, MOST_INDENTS) * 12}px`;
    if (!outline.hasChildren(row)) return h('span.twisty', {style});
    return h('button.twisty', {
      style,
      'aria-expanded': `${outline.isOpen(row, depth)}`,
      'aria-label': `Children of ${row[this.nameColumn]}`,
      onclick: event => {
        event.preventDefault();
        app.go(outline.toggling(row));
      },
    });
  }

  /** @param {KeyboardEvent} event @param {number} place Of the row. */
  onKey(event, place) {
    const {app, outline, table, rows} = this,
      [row, depth] = rows[place],
      element = /** @type {HTMLElement} */ (event.currentTarget);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const isOpen = this.isTree && outline.hasChildren(row) && outline.isOpen(row, depth);
    if (event.key === ' ') {
      /** @type {HTMLElement | null} */ (element.querySelector('.picker'))?.click();
    } else if (event.key === 'c' && table.codeOf) {
      app.go(table.codeOf(row));
    } else if (event.key === (isOpen ? 'ArrowLeft' : 'ArrowRight') && outline.hasChildren(row)) {
      app.step(outline.toggling(row));
    } else if (event.key === 'ArrowRight' && isOpen) {
      /** @type {HTMLElement | null} */ (element.nextElementSibling)?.focus();
    } else if (event.key === 'ArrowLeft' && depth) {
      const parent = rows
        .slice(0, place)
        .map(each => each[1])
        .lastIndexOf(depth - 1);
      /** @type {HTMLElement} */ (element.parentElement?.children[parent]).focus();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {number} place */
  renderRow(place) {
    const {app, table} = this,
      [row, depth] = this.rows[place],
      details = table.detailsOf?.(row);
    const classes = [
      table.isPicked?.(row) && 'picked',
      details && details === app.state.details && 'described',
      row === this.current ? 'found current' : row.mark,
    ];
    return h(
      'tr',
      {
        class: classes.filter(Boolean).join(' '),
        'data-key': `${this.outline.key} ${row.key ?? details ?? place} ${row.group ?? ''}`,
        'data-path': row.path,
        'data-depth': this.isTree && depth,
        onkeydown: event => this.onKey(event, place),
        ...(details && activating(app, {details})),
      },
      this.columns.map(column => {
        const value = row[column.name],
          content =
            column.cell?.(row) ?? (typeof value === 'number' ? column.format?.(value) : null);
        if (column.isPicture) return h(`td.picture.${column.classes}`, {}, content);
        const node = cell(column.name, column.unit, value, content);
        node.classList.add(...column.classes.split('.').filter(Boolean));
        if (column.isName && this.isTree) node.prepend(this.twisty(row, depth));
        return column.hasBar ? withBar(node, value / column.most) : node;
      }),
    );
  }

  /** @param {TableView['columns'][0]} column */
  heading({name, unit, meaning, isPicture, classes}) {
    const {app, outline} = this,
      label = name.replace(/_/g, ' '),
      isOrder = outline.order.name === name;
    const onclick = () => app.go(outline.sorting(name));
    return h(
      `th.${unit}.${classes}`,
      {
        scope: 'col',
        title: meaning,
        'aria-sort': isOrder && (outline.isDescending ? 'descending' : 'ascending'),
      },
      isPicture ? label : h('button', {'data-key': `sort ${outline.key} ${name}`, onclick}, label),
    );
  }

  body() {
    const {app, table, rows} = this,
      key = `rows.${this.outline.key}`;
    if (!table.rows.length) return [emptyNote(app, table.empty, table.hasRows)];
    if (!rows.length) return [h('p.empty', {}, `No row matches “${app.search}”.`)];
    const limit = Math.max(
      Number(app.state[key]) || (table.limit ?? ROWS_AT_ONCE),
      rows.findIndex(([row]) => row === this.current) + 1,
    );
    const body = rows.slice(0, limit).flatMap(([row], place) => {
      const title = row.section !== rows[place - 1]?.[0].section && table.sections?.[row.section];
      return [title && sectionRow(this.columns.length, title), this.renderRow(place)];
    });
    const onclick = () => app.go({[key]: `${limit + 2 * ROWS_AT_ONCE}`}),
      rest = rows.length - limit;
    return [
      tableOf(this.columns.map(this.heading, this), body),
      rest > 0 && h('button.more', {'data-key': key, onclick}, `Show more (${grouped(rest)} left)`),
    ];
  }

  render() {
    const {app, table, outline} = this;
    // On a wide screen, numbers stay near the names that they belong to.
    const longestName = this.rows
      .slice(0, ROWS_AT_ONCE)
      .reduce(
        (most, [row, depth]) => Math.max(most, brief(`${row[this.nameColumn]}`).length + 2 * depth),
        0,
      );
    const sort = outline.order === outline.usual ? [] : ['--sort', outline.order.name];
    return h(
      'section.table',
      {style: `max-width: ${Math.max(1420, 100 * this.columns.length + 8 * longestName)}px`},
      h(
        'header',
        {},
        table.title && h('h2', {}, table.title),
        table.controls,
        table.note && h('span.dim', {title: table.note}, table.note),
        app.command(table.lacksCommand ? null : [...table.words, ...sort], table.selection?.state),
      ),
      h('div.rows', {}, this.body()),
    );
  }
}

/** @param {App} app @param {Table} table */
export function renderTable(app, table) {
  // What the user has sorted by stays, however narrow the panel.
  const asked = app.state[`sort.${table.key ?? table.words[0]}`]?.replace(/^-/, '');
  const columns = table.columns.map(column =>
    typeof column !== 'string' && column.name === asked ? {...column, needs: undefined} : column,
  );
  return new TableView(app, {...table, columns}).render();
}
