/** @file The cells and columns that several tables have. */
import {h} from '../util/dom.js';
import {brief, place} from '../util/format.js';
import {barsAroundMean} from './charts.js';
import {pick, without} from '../query/state.js';

/** @typedef {import('./app.js').App} App */
/** @typedef {import('./table.js').Column} Column */
/** @typedef {import('../query/tally.js').Row} Row */

export const NOTHING_SELECTED = 'No time passes all of the filters.';

/** @param {string} name @returns {Column} */
export const optional = name => ({name, isOptional: true});
/** @param {string} name @returns {Column} */
export const bar = name => ({name, hasBar: true});

/** @param {App} app @param {number} id A function, or -1. @param {number} [line] */
export function functionLink(app, id, line) {
  const called = app.profile.functions[id];
  if (!called) return null;
  const name = brief(called.name),
    [, scope, own] = name.match(/^(.*::)([^:<>()]+(?:<…>|\(\))?)$/) ?? [];
  return app.link(
    pick.code(called.selector, line),
    {class: `${called.isSystem || called.isPseudo ? 'system' : ''} ${scope ? 'scoped' : ''}`},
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

/** @param {App} app @param {string} meaning @returns {Column} */
export function siteColumn(app, meaning) {
  /** @param {Row} row */
  const cell = ({file, line}) =>
    line && app.link(pick.file(file, line), {title: `${file}:${line}`}, place(file, line));
  return {name: 'source', meaning, has: row => row.line, cell};
}

/**
 * Names that pick their row, or let go of it.
 * @param {App} app @param {string} name @param {(row: Row) => boolean} isPicked
 * @param {(row: Row) => import('../query/state.js').State} changeOf @returns {Column}
 */
export function pickerColumn(app, name, isPicked, changeOf) {
  /** @param {Row} row */
  const cell = (row, change = changeOf(row)) =>
    app.link(
      isPicked(row) ? without(Object.keys(change)) : change,
      {'data-key': `pick ${Object.values(change)}`},
      brief(row[name]),
    );
  return {name, isName: true, cell};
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
    },
  ];
}
