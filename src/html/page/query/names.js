/** @file What a filter's value picks, by the rules of the command line. */
import {parseSpan, threadsIn} from './state.js';

/** @typedef {import('../data/data.js').Profile} Profile */

/** What stands for the part that is left out of a shortened name. */
const GAP = /\.\.\.|…/;

/** @param {string} text */
const literally = text => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** @param {string} glob */
function globExpression(glob) {
  return glob.replace(/\\(.)|\[([!^]?)([^\][\\]+)\]|./gs, (token, escaped, negation, set) => {
    if (set) return `[${negation && '^'}${set}]`;
    return token === '*' ? '.*' : token === '?' ? '.' : literally(escaped ?? token);
  });
}

/**
 * An exact name wins over a shortened one, and that over a glob.
 * @template T @param {string} pattern @param {T[]} items @param {(item: T) => string[]} namesOf
 */
function named(pattern, items, namesOf) {
  const names = items.map(namesOf),
    exact = names.map(own => own.includes(pattern));
  if (exact.includes(true)) return exact;
  for (const source of [pattern.split(GAP).map(literally).join('.*'), globExpression(pattern)]) {
    try {
      const expression = new RegExp(`^${source}$`, 's'),
        found = names.map(own => own.some(name => name && expression.test(name)));
      if (found.includes(true)) return found;
    } catch {
      // A set such as [z-a] holds nothing.
    }
  }
  return exact;
}

/** @param {string} path @returns {string[]} It, and each part that follows a slash. */
function tails(path) {
  return path.split('/').map((_, at, parts) => parts.slice(at).join('/'));
}

/** @param {Profile} profile @param {string} pattern */
function pickFunctions({functions}, pattern) {
  const byKey = functions.map(({key}) => key === pattern),
    place = pattern.match(/^([^:]+):(?!:)/)?.[1];
  if (byKey.includes(true)) return byKey;
  return named(pattern, functions, ({name, fullName, selector, module, file}) => {
    const names = [name, fullName, selector];
    return place && named(place, [module, ...tails(file)], each => [each]).includes(true)
      ? [...names, `${place}:${name}`, `${place}:${fullName}`]
      : names;
  });
}

/**
 * By filter: a flag for each row of the sheet that it names.
 * @type {Record<string, (profile: Profile, pattern: string) => boolean[]>}
 */
export const PICKERS = {
  rank: ({processes}, pattern) => named(pattern, processes, ({rank}) => [`${rank}`]),
  process: ({processes}, pattern) => named(pattern, processes, ({name, pid}) => [name, `${pid}`]),
  thread: ({threads}, patterns) =>
    threadsIn(patterns)
      .map(pattern => named(pattern, threads, ({name, tid}) => [name, `${tid}`]))
      .reduce(
        (all, some) => all.map((is, id) => is || some[id]),
        threads.map(() => false),
      ),
  task: ({taskNodes}, pattern) =>
    named(pattern, taskNodes, ({name, path}) => [name, ...(/\//.test(pattern) ? tails(path) : [])]),
  region: ({regions}, pattern) =>
    named(pattern, regions, ({name, line}) => [name, `${name}:${line}`]),
  lock: ({locks}, pattern) => {
    const exact = locks.map(({name}) => name === pattern);
    return exact.includes(true)
      ? exact
      : named(pattern, locks, ({name}) => [name, name.split(' in ')[0]]);
  },
  function: pickFunctions,
};

/**
 * Why a filter of the state cannot be applied, or "".
 * @param {Profile} profile @param {import('./state.js').State} state @param {string} key
 */
export function faultOf(profile, state, key) {
  const value = state[key],
    THINNED = 'the page is too thinned to tell that time apart';
  if (value === undefined) return '';
  if (key === 'time') {
    const {begin, end, elapsed} = profile.run,
      span = parseSpan(value, elapsed);
    if (!span) return 'it takes a start and a later end, such as 1.5:2';
    return span[0] < end && span[1] > begin ? '' : 'the page holds none of that time';
  }
  if (key === 'serial') return profile.hasExactSerialTime ? '' : THINNED;
  if (key === 'working')
    return !/^\d+$/.test(value) ? 'it takes a count' : profile.hasEveryStep ? '' : THINNED;
  if (key === 'instance') {
    if (!/^[1-9]\d*$/.test(value)) return 'it takes a number, from 1';
    return (state.task ?? state.region) === undefined ? 'it needs a task or a region' : '';
  }
  return PICKERS[key](profile, value).includes(true) ? '' : `no ${key} in this page matches it`;
}

/**
 * Tells whether a text holds what was typed, in any case. A gap or a star stands for any text.
 * @param {string} typed @returns {(text: string) => boolean}
 */
export function searcherFor(typed) {
  const parts = typed
    .toLowerCase()
    .split(GAP)
    .flatMap(part => part.split('*'));
  return text => {
    const lower = text.toLowerCase();
    let from = 0;
    return parts.every(part => {
      const at = lower.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
  };
}
