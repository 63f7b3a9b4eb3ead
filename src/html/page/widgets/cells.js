/** @file The links, cells and columns that several panels have. A link opens the details. */
import {h} from '../util/dom.js';
import {brief, duration, grouped, instant, place} from '../util/format.js';
import {barsAroundMean} from './charts.js';
import {pick, without} from '../query/state.js';

/** @typedef {import('./app.js').App} App */
/** @typedef {import('./table.js').Column} Column */
/** @typedef {import('../query/tally.js').Row} Row */
/** @typedef {import('../util/dom.js').Child} Child */

export const NOTHING_SELECTED = 'No time passes all of the filters.';

/** @type {Record<string, (value: any) => string>} */
const FORMATS = {
  duration,
  instant: ns => instant(ns),
  count: grouped,
  id: String,
  text: brief,
  path: brief,
};

/** @param {string} name @returns {Column} */
export const optional = name => ({name, isOptional: true});
/** @param {string} name @returns {Column} */
export const bar = name => ({name, hasBar: true});
/** @param {Column | string} column @param {Column['needs']} needs @returns {Column} */
export const minor = (column, needs = 'room') => ({
  ...(typeof column === 'string' ? {name: column} : column),
  needs,
});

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

/** @param {App} app @param {number} id A function. @param {number} [line] */
export function functionDetails(app, id, line) {
  const {key} = app.profile.functions[id];
  return line ? `call:${line}:${key}` : `function:${key}`;
}

/**
 * A double-click opens its source.
 * @param {App} app @param {number} id A function, or -1. @param {number} [line]
 * @param {string} [details] If they are not the function's own.
 */
export function functionLink(app, id, line, details) {
  const called = app.profile.functions[id];
  if (!called) return null;
  const name = brief(called.name),
    [, scope, own] = name.match(/^(.*::)([^:<>()]+(?:<…>|\(\))?)$/) ?? [];
  const change = {details: details ?? functionDetails(app, id, line)};
  return app.link(
    change,
    {
      class: `${called.isSystem || called.isPseudo ? 'system' : ''} ${scope ? 'scoped' : ''}`,
      onclick: event => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        // In the pane, the first click has put another link under the pointer.
        const opens = event.detail > 1 && !details && app.state.details === change.details;
        app.go(opens ? pick.code(called.key, line) : change);
      },
    },
    scope ? h('bdi', {}, h('span.dim', {}, scope), own) : name,
  );
}

/** @param {App} app @param {string} name */
export function lockLink(app, name) {
  return app.link({details: `lock:${name}`}, {}, brief(name));
}

/** @param {App} app @param {number} id A thread, or -1. */
export function threadLink(app, id) {
  const thread = app.profile.threads[id];
  return thread && app.link({details: `thread:${thread.tid}`}, {}, thread.name);
}

/** @param {App} app @param {number} id A process, or -1. */
export function processLink(app, id) {
  const process = app.profile.processes[id];
  return process && app.link({details: `process:${id}`}, {}, brief(process.briefCommand));
}

/** @param {App} app @param {string} file @param {number} line */
export function siteLink(app, file, line) {
  const title = `${file}:${line}`;
  return line > 0 && app.link({details: `site:${line}:${file}`}, {title}, place(file, line));
}

/** @param {App} app @param {string} meaning @returns {Column} */
export function siteColumn(app, meaning) {
  /** @param {Row} row */
  const link = row => siteLink(app, row.file, row.line);
  return {name: 'source', meaning, has: row => row.line, cell: link, needs: 'some room'};
}

/**
 * Names that pick their row, or let go of it.
 * @param {App} app @param {string} name @param {(row: Row) => boolean} isPicked
 * @param {(row: Row) => import('../query/state.js').State} changeOf @returns {Column}
 */
export function pickerColumn(app, name, isPicked, changeOf) {
  /** @param {Row} row */
  const link = (row, change = changeOf(row)) =>
    app.link(
      isPicked(row) ? without(Object.keys(change)) : change,
      {class: 'picker', title: isPicked(row) ? 'Let go of it' : 'Narrow every panel to it'},
      brief(row[name]),
    );
  return {name, isName: true, cell: link};
}

/** @param {App} app @returns {Column[]} */
export function functionColumns(app) {
  return [
    {name: 'function', isName: true, cell: row => functionLink(app, row.id)},
    {
      name: 'around the mean',
      meaning: "each thread's time in it, against their mean",
      has: row => row.lanes.length > 1,
      cell: row => barsAroundMean(row.lanes),
      needs: 'some room',
    },
  ];
}

/**
 * What a table of functions needs for its rows to be clicked, and opened by a key.
 * @param {App} app
 */
export function functionActions(app) {
  return {
    /** @param {Row} row */
    detailsOf: row => functionDetails(app, row.id),
    /** @param {Row} row */
    codeOf: row => pick.code(app.profile.functions[row.id].key, row.line),
  };
}
