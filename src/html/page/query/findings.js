/** @file The state of the page that shows what a finding's command prints. */
import {FILTERS, pick, YES} from './state.js';

/** @typedef {import('../data/data.js').Profile} Profile */
/** @typedef {import('./state.js').State} State */

/** @type {Record<string, State>} The reports that have no panel of their own name. */
const VIEWS = {
  lines: {view: 'source'},
  callers: {view: 'tree', direction: 'up'},
  'critical-path': {view: 'functions', 'sort.functions': 'critical'},
};

/** @param {Profile} profile @param {number} id @returns {State} */
export function evidenceOf({findings, functions}, id) {
  const {view, groupBy, sort, lock, region, rank, instance, alone, serial} = findings[id];
  const subject = functions[findings[id].function]?.key,
    panel = VIEWS[view]?.view ?? view;
  return {
    ...pick.nothing(),
    view: panel,
    details: `finding:${id}`,
    lock: lock || undefined,
    region: region || undefined,
    rank: rank || undefined,
    instance: instance ? `${instance}` : undefined,
    working: alone ? '1' : undefined,
    serial: serial ? YES : undefined,
    ...(panel === 'source' ? {...pick.code(subject), show: undefined} : pick.function(subject)),
    // Whatever was set before could hide the figure.
    search: undefined,
    zoom: undefined,
    direction: undefined,
    fold: undefined,
    recursion: undefined,
    [`open.${panel}`]: undefined,
    [`by.${panel}`]: panel === 'locks' ? undefined : groupBy || undefined,
    [`sort.${panel}`]: sort || undefined,
    ...VIEWS[view],
  };
}

/**
 * The sentences that the command prints under its table, if the state shows a finding's evidence.
 * @param {Profile} profile @param {State} state
 */
export function notesFor(profile, state) {
  const keys = ['view', ...FILTERS, ...(state.view === 'source' ? ['code', 'file'] : [])];
  const shown = profile.findings.filter(({id, notes}) => {
    const evidence = evidenceOf(profile, id);
    return notes && keys.every(key => evidence[key] === state[key]);
  });
  return [...new Set(shown.map(({notes}) => notes))];
}
