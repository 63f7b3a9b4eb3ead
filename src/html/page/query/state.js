/**
 * @file All that the page shows follows from one state, which is its URL fragment. The filters in
 * it have the names and the values of `hotwait report`'s options.
 */
import {seconds} from '../util/format.js';

/**
 * @typedef {'time' | 'process' | 'thread' | 'task' | 'region' | 'instance' | 'lock' | 'function' |
 *   'working' | 'serial' | 'rank'} Filter
 */
/**
 * The filters, and whatever keys the panels and the timeline keep. As a change, undefined unsets.
 * @typedef {Record<string, string | undefined>} State
 */

/** @type {Filter[]} */
export const FILTERS = [
  'time',
  'rank',
  'process',
  'thread',
  'task',
  'region',
  'instance',
  'lock',
  'function',
  'working',
  'serial',
];
/** The value of a filter whose option takes none. */
export const YES = 'only';

/** @param {string} fragment @returns {State} */
export function parseFragment(fragment) {
  return Object.fromEntries(new URLSearchParams(fragment.replace(/^#/, '')));
}

/**
 * Equal states have equal fragments.
 * @param {State} state
 */
export function fragmentOf(state) {
  /** @param {string} text */
  const escape = text => encodeURIComponent(text).replace(/%(3A|2F|2C)/g, decodeURIComponent);
  return `#${[...new Set(['view', ...FILTERS, ...Object.keys(state).sort()])]
    .filter(key => state[key] !== undefined)
    .map(key => `${escape(key)}=${escape(state[key] ?? '')}`)
    .join('&')}`;
}

/** @param {string | undefined} text A value that is a list, of items with no comma. */
export function listOf(text) {
  return text ? text.split(',') : [];
}

/** @param {string | undefined} text A list. @param {string} item To add, or else to take out. */
export function toggled(text, item) {
  const items = new Set(listOf(text));
  if (!items.delete(item)) items.add(item);
  return [...items].join(',') || undefined;
}

/** @param {string} value Of a filter on threads: one name, or several ids. */
export function threadsIn(value) {
  return /^[\d,]+$/.test(value) ? listOf(value) : [value];
}

/** @type {Record<string, number>} */
const UNITS = {us: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9};

/** @param {string} text Such as "2" or "500ms". @returns {number} NaN if it is no time. */
function parseTime(text) {
  const [, number, unit] = text.match(/^(\d+\.?\d*|\.\d+)(us|ms|s|m|h)?$/) ?? [];
  return Math.round(Number(number) * UNITS[unit ?? 's']);
}

/** @param {string | undefined} text @param {number} elapsed @returns {[number, number] | null} */
export function parseSpan(text, elapsed) {
  const parts = (text ?? '').split(':'),
    begin = parts[0] ? parseTime(parts[0]) : 0,
    end = parts[1] ? parseTime(parts[1]) : elapsed;
  return parts.length === 2 && begin < end ? [begin, end] : null;
}

/** @param {number} begin @param {number} end */
export function spanText(begin, end) {
  return `${seconds(begin)}:${seconds(end)}`;
}

/**
 * Zooms to an instance, with some of what surrounds it.
 * @param {number} begin @param {number} end
 */
export function around(begin, end) {
  const margin = Math.max(end - begin, 1000) / 2;
  return {zoom: spanText(Math.max(begin - margin, 0), end + margin)};
}

/** @param {string[]} keys @returns {State} The change that unsets them. */
export function without(keys) {
  return Object.fromEntries(keys.map(key => [key, undefined]));
}

/** @param {number} line @param {string} [path] */
export function lineText(line, path) {
  return path ? `${line}:${path}` : `${line}`;
}

/** An instance is of the task or of the region, so to pick one is to drop the other. */
export const pick = {
  /** @param {string} [task] @param {number} [number] @returns {State} */
  task: (task, number) => ({task, region: undefined, instance: number?.toString()}),
  /** @param {string} [region] @param {number} [number] @returns {State} */
  region: (region, number) => ({region, task: undefined, instance: number?.toString()}),
  /**
   * Source then shows this one, whatever it showed before.
   * @param {string} [key] @returns {State}
   */
  function: key => ({function: key, ...without(['code', 'file', 'line', 'at'])}),
  /**
   * @param {string} code A function's key. @param {number} [line]
   * @param {string} [path] The line's file, if that is not the function's. @returns {State}
   */
  code: (code, line, path) => ({
    view: 'source',
    code,
    line: line ? lineText(line, path) : undefined,
    ...without(['file', 'at', 'match']),
  }),
  /** @param {string} file @param {number} line @returns {State} */
  file: (file, line) => ({
    view: 'source',
    file,
    line: `${line}`,
    ...without(['code', 'show', 'at', 'match']),
  }),
  nothing: () => without(FILTERS),
};

/** @param {string} word As the reader's own shell needs it. */
function quoted(word) {
  if (globalThis.navigator?.userAgent.includes('Windows'))
    return /^[\w+=:./-]+$/.test(word)
      ? word
      : `"${word.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, '$&$&')}"`;
  return /^[\w+=:,./@%-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`;
}

/**
 * The words after `hotwait report`, of a command that C wrote.
 * @param {string} command
 */
function wordsOf(command) {
  return (command.match(/"(?:\\.|[^"\\])*"|(?:'[^']*'|\\.|[^\s'\\])+/g) ?? []).slice(2).map(word =>
    word.startsWith('"') // As on Windows.
      ? word.slice(1, -1).replace(/(\\*)\1(?:\\(")|$)/g, '$1$2')
      : word.replace(/'([^']*)'|\\(.)/g, '$1$2'),
  );
}

/**
 * The options that the page was written under, but for the result's name and --memory, which
 * selects nothing.
 * @param {string} base
 */
export function ownFilters(base) {
  const words = wordsOf(base).slice(1, -2);
  return words
    .filter((word, at) => word !== '--memory' && words[at - 1] !== '--memory')
    .map(quoted)
    .join(' ');
}

/**
 * @param {import('../data/data.js').Profile['run']} run
 * @param {string[]} words The view and its own options.
 * @param {State} state
 * @returns {string | null} Null where no command would do: an option that is given twice means
 *   either value, and the page means both.
 */
export function commandFor(run, words, state) {
  const inherited = wordsOf(run.report).slice(1),
    all = [...words];
  for (const key of FILTERS) {
    let value = state[key];
    if (value === undefined) continue;
    const span = key === 'time' && inherited.includes('--time') && parseSpan(value, run.elapsed);
    if (span) value = spanText(Math.max(span[0], run.begin), Math.min(span[1], run.end));
    for (const each of key === 'thread' ? threadsIn(value) : [value])
      all.push(`--${key}`, ...(key === 'serial' ? [] : [each]));
    if (['time', 'rank', 'process', 'thread', 'lock'].includes(key))
      for (let at; (at = inherited.indexOf(`--${key}`)) >= 0;) inherited.splice(at, 2);
  }
  const clashes =
    all.some(word => word.startsWith('--') && inherited.includes(word)) ||
    (inherited.includes('--instance') && state.task !== undefined);
  return clashes ? null : ['hotwait', 'report', ...all, ...inherited].map(quoted).join(' ');
}
