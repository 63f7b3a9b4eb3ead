/** @file Which rows of a table are shown, and in what order. All of it follows from the address. */
import {listOf, toggled} from '../query/state.js';

/** @typedef {import('../query/tally.js').Row} Row */
/** @typedef {{name: string, unit: string, hasBar?: boolean, isName?: boolean}} SortColumn */

const SMALL_TREE = 12;

/** @param {Row[]} rows @returns {Row[]} With all their descendants. */
export function flatten(rows) {
  return rows.flatMap(row => [row, ...flatten(row.children ?? [])]);
}

export class Outline {
  /**
   * @param {import('./app.js').App} app @param {import('./table.js').Table} table
   * @param {SortColumn[]} columns Those that can be sorted by.
   */
  constructor(app, table, columns) {
    this.app = app;
    this.table = table;
    this.key = table.key ?? table.words[0];
    this.all = flatten(table.rows);
    const asked = app.state[`sort.${this.key}`] ?? '';
    this.usual =
      columns.find(each => each.hasBar) ?? columns.find(each => each.isName) ?? columns[0];
    this.order = columns.find(({name}) => name === asked.replace(/^-/, '')) ?? this.usual;
    this.isReversed = asked === `-${this.order.name}`;
    this.isDescending = ['duration', 'count'].includes(this.order.unit) !== this.isReversed;
    this.toggled = new Set(listOf(app.state[`open.${this.key}`]));
    /** A tree that grows marks its own matches, and keeps its other rows. */
    this.filters = !!app.search && !table.growth;
    const texts = columns.filter(({unit}) => ['text', 'path', 'id'].includes(unit));
    /** @param {Row} row */
    const textOf = row =>
      texts.map(({name}) => (name === 'file' ? `${row.file ?? ''}:${row.line}` : row[name]));
    this.matches = new Set(
      this.filters
        ? this.all.filter(row => textOf(row).some(text => app.matches(`${text ?? ''}`)))
        : [],
    );
  }

  /**
   * The change for a click on a heading.
   * @param {string} name
   */
  sorting(name) {
    const reverses = name === this.order.name && !this.isReversed,
      plain = name === this.usual.name ? undefined : name;
    return {[`sort.${this.key}`]: reverses ? `-${name}` : plain};
  }

  /** @param {Row} row */
  toggling(row) {
    const key = `open.${this.key}`;
    return {[key]: toggled(this.app.state[key], `${row.key}`)};
  }

  /** @param {Row} row @returns {Row[]} */
  childrenOf(row) {
    return this.table.growth?.childrenOf(row) ?? row.children ?? [];
  }

  /** @param {Row} row */
  hasChildren(row) {
    return this.table.growth?.hasChildren(row) ?? row.children?.length > 0;
  }

  /** @param {Row} row @param {number} depth */
  isOpen(row, depth) {
    const {growth, rows} = this.table;
    const isOpenAtFirst =
      this.filters ||
      (growth?.isOpenAtFirst(row) ??
        (this.all.length <= SMALL_TREE || (!depth && rows.length < 8)));
    return isOpenAtFirst !== this.toggled.has(`${row.key}`);
  }

  /** @param {Row} a @param {Row} b */
  compare(a, b) {
    const {name} = this.order;
    const [left, right] = [a[name] ?? null, b[name] ?? null].map(value =>
      Array.isArray(value) ? value.length : value,
    );
    const difference = typeof left === 'string' ? left.localeCompare(right) : left - right;
    return (
      (a.section ?? 0) - (b.section ?? 0) ||
      Number(left === null) - Number(right === null) ||
      (this.isDescending ? -difference : difference) ||
      (b.wall ?? b.total ?? 0) - (a.wall ?? a.total ?? 0) ||
      (b.wait ?? 0) - (a.wait ?? 0)
    );
  }

  /** @param {Row} row @returns {boolean} */
  isKept(row) {
    return !this.filters || this.matches.has(row) || !!row.children?.some(this.isKept, this);
  }

  /** Each row that is shown, with its depth. */
  visible() {
    /** @type {[Row, number][][]} */
    const [shown, waiting] = [[], []];
    /** @param {Row[]} rows @param {number} depth */
    const add = (rows, depth) => {
      for (const row of rows
        .filter(this.isKept, this)
        .sort((a, b) => this.compare(a, b))
        .reverse())
        waiting.push([row, depth]);
    };
    add(this.table.rows, 0);
    for (let next; (next = waiting.pop());) {
      shown.push(next);
      if (this.isOpen(...next)) add(this.childrenOf(next[0]), next[1] + 1);
    }
    return shown;
  }

  /**
   * The first bar's sum over the matches, but not over those that are inside another.
   * @param {Row[]} rows @returns {number}
   */
  matchedTotal(rows = this.table.rows) {
    /** @param {Row} row */
    const of = row =>
      this.matches.has(row) ? (row[this.usual.name] ?? 0) : this.matchedTotal(row.children ?? []);
    return rows.reduce((sum, row) => sum + of(row), 0);
  }
}
