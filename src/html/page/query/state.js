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
const YES = 'only';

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

/** @param {string | undefined} text @param {number} elapsed @returns {[number, number] | null} */
export function parseSpan(text, elapsed) {
  const [from, to] = (text ?? '')
    .split(':')
    .map(part => (part ? Math.round(Number(part) * 1e9) : null));
  const begin = from ?? 0,
    end = to ?? elapsed;
  return text?.includes(':') && begin >= 0 && begin < end ? [begin, end] : null;
}

/** @param {number} begin @param {number} end */
export function spanText(begin, end) {
  return `${seconds(begin)}:${seconds(end)}`;
}

/** @param {string[]} keys @returns {State} The change that unsets them. */
export function without(keys) {
  return Object.fromEntries(keys.map(key => [key, undefined]));
}

/** An instance is of the task or of the region, so to pick one is to drop the other. */
export const pick = {
  /** @param {string} [task] @param {number} [number] @returns {State} */
  task: (task, number) => ({task, region: undefined, instance: number?.toString()}),
  /** @param {string} [region] @param {number} [number] @returns {State} */
  region: (region, number) => ({region, task: undefined, instance: number?.toString()}),
  /** @param {string} code @param {number} [line] @returns {State} */
  code: (code, line) => ({
    view: 'source',
    code,
    function: undefined,
    file: undefined,
    line: line ? `${line}` : undefined,
  }),
  /** @param {string} file @param {number} line @returns {State} */
  file: (file, line) => ({view: 'source', file, code: undefined, show: undefined, line: `${line}`}),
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
 * @param {string} base The command that the page was written under.
 * @param {string[]} words The view and its own options.
 * @param {State} state
 * @returns {string | null} Null where no command would do: an option that is given twice means
 *   either value, and the page means both.
 */
export function commandFor(base, words, state) {
  const inherited = wordsOf(base).slice(1),
    all = [...words];
  for (const key of FILTERS) {
    const value = state[key];
    if (value === undefined) continue;
    for (const each of key === 'thread' ? threadsIn(value) : [value])
      all.push(`--${key}`, ...(key === 'serial' ? [] : [each]));
    if (['rank', 'process', 'thread', 'lock'].includes(key))
      for (let at; (at = inherited.indexOf(`--${key}`)) >= 0;) inherited.splice(at, 2);
  }
  const narrowed = inherited.indexOf('--time');
  if (narrowed >= 0 && state.time) inherited.splice(narrowed, 2);
  const clashes =
    all.some(word => word.startsWith('--') && inherited.includes(word)) ||
    (inherited.includes('--instance') && state.task !== undefined);
  return clashes ? null : ['hotwait', 'report', ...all, ...inherited].map(quoted).join(' ');
}

/**
 * What shows the same as a finding's command.
 * @param {string} base
 * @param {string} command
 */
export function stateForCommand(base, command) {
  const [view, ...words] = wordsOf(command),
    inherited = wordsOf(base);
  const panels = {
    lines: 'source',
    asm: 'source',
    tree: 'flame',
    callers: 'flame',
    'critical-path': 'functions',
  };
  /** @type {State} */
  const state = {...pick.nothing(), view: panels[/** @type {keyof panels} */ (view)] ?? view};
  for (const key of FILTERS) {
    const at = words.indexOf(`--${key}`),
      theirs = inherited.indexOf(`--${key}`);
    if (key === 'serial') state.serial = at >= 0 && theirs < 0 ? YES : undefined;
    else if (at >= 0 && (theirs < 0 || inherited[theirs + 1] !== words[at + 1]))
      state[key] = words[at + 1];
  }
  if (state.view !== 'source')
    return {...state, direction: view === 'callers' ? 'up' : undefined, weight: undefined};
  const code = words[words.indexOf('--function') + 1];
  return {...state, ...pick.code(code), show: view === 'asm' ? 'asm' : undefined};
}
