/** @file A comparison of two results, as diff_page.c wrote it. Times are in nanoseconds. */

/** @typedef {import('../data/sheets.js').RawSheet} RawSheet */
/** @typedef {Record<string, any>} Row */
/** @typedef {'wall' | 'cpu'} Weight */
/**
 * A function under its callers, with its old and new time. For a series those are means.
 * @typedef {object} Call
 * @property {number} id
 * @property {string} name
 * @property {Call | undefined} parent
 * @property {Call[]} children
 * @property {Row | undefined} row Its function's, in the table.
 * @property {boolean} isBacked The table finds a significant change in it or in a callee.
 * @property {number[]} wall
 * @property {number[]} cpu
 */

/** @type {Record<string, string>} These two are of one type in C. */
const UNITS = {change: 'duration', percent: 'count'};

/** @param {RawSheet} sheet @returns {Row[]} */
function entriesOf({length, columns}) {
  const names = Object.keys(columns);
  return Array.from({length}, (_, row) =>
    Object.fromEntries(names.map(name => [name, columns[name][row]])),
  );
}

/** @param {Row[]} entries @param {Row[]} rows @returns {Call[]} The root of all comes last. */
function growCalls(entries, rows) {
  /** @type {Call} */
  const root = {
    id: entries.length,
    name: 'all',
    parent: undefined,
    children: [],
    row: undefined,
    isBacked: false,
    wall: [0, 0],
    cpu: [0, 0],
  };
  /** @type {Call[]} */
  const calls = [];
  for (const {parent, name, row, oldWall, newWall, oldCpu, newCpu} of entries)
    calls.push({
      id: calls.length,
      name,
      parent: calls[parent] ?? root,
      children: [],
      row: rows[row],
      isBacked: !!rows[row]?.significant,
      wall: [oldWall, newWall],
      cpu: [oldCpu, newCpu],
    });
  for (const call of [...calls].reverse()) {
    const parent = call.parent ?? root;
    parent.children.push(call);
    parent.isBacked ||= call.isBacked;
    if (parent !== root) continue;
    root.wall = root.wall.map((ns, side) => ns + call.wall[side]);
    root.cpu = root.cpu.map((ns, side) => ns + call.cpu[side]);
  }
  return [...calls, root];
}

export class Comparison {
  /** @param {Record<string, RawSheet>} sheets */
  constructor(sheets) {
    /**
     * `direction` is the sign of the whole run's change, if that is significant.
     * @type {Record<'view' | 'metric' | 'filters' | 'oldLabel' | 'newLabel' | 'old' | 'new' |
     *   'verdict' | 'noise' | 'caveat', string> & Record<'direction' | 'least', number>}
     */
    this.facts = /** @type {any} */ (entriesOf(sheets.comparison)[0]);
    this.warnings = entriesOf(sheets.warnings).map(
      ({side, text}) => (['Old: ', 'New: '][side] ?? '') + text,
    );
    this.columns = entriesOf(sheets.columns);
    for (const column of this.columns) column.unit = UNITS[column.name] ?? column.unit;
    /** @type {Row[]} Significant ones first, and the largest change first. */
    this.rows = [];
    for (const {row, column, text, number} of entriesOf(sheets.cells)) {
      const {name, unit} = this.columns[column];
      (this.rows[row] ??= {})[name] = Number.isNaN(number)
        ? text
        : number * (unit === 'duration' ? 1e9 : 1);
    }
    this.calls = growCalls(entriesOf(sheets.calls), this.rows);
    this.root = this.calls[this.calls.length - 1];
  }
}
