/** @file The panels of functions, threads, waits and locks. */
import {
  bar,
  functionActions,
  functionColumns,
  functionLink,
  lockLink,
  minor,
  NOTHING_SELECTED,
  optional,
  pickerColumn,
  processLink,
  siteColumn,
  threadLink,
} from '../widgets/cells.js';
import {h} from '../util/dom.js';
import {place} from '../util/format.js';
import {lockRows} from '../query/lock_sums.js';
import {stateBar} from '../widgets/charts.js';
import {renderTable} from '../widgets/table.js';
import {functionRows, threadRows, waitRows} from '../query/tally.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../widgets/table.js').Column} Column */
/** @typedef {import('../query/tally.js').Row} Row */

/**
 * The choice of --group-by, and what it adds to a table.
 * @param {App} app @param {string} view
 */
function splitting(app, view) {
  const {threads, processes} = app.profile;
  const offered = [
    threads.length > 1 && 'thread',
    processes.length > 1 && 'process',
    processes.some(({rank}) => rank >= 0) && 'rank',
  ].flatMap(key => key || []);
  const by = offered.find(key => key === app.state[`by.${view}`]);
  /** @type {[string | undefined, string][]} */
  const options = offered.map(key => [key, `By ${key}`]);
  /** @param {Row} row */
  const cell = row => (by === 'thread' ? threadLink(app, row.threadId) : undefined);
  return {
    by,
    words: [view, ...(by ? ['--group-by', by] : [])],
    controls: offered.length
      ? [app.choice(`by.${view}`, [[undefined, 'Together'], ...options], by)]
      : [],
    columns: by ? [{name: by, cell}] : [],
  };
}

/** @param {App} app */
export function functionsPanel(app) {
  const {selection} = app,
    [name, spread] = functionColumns(app),
    {by, words, controls, columns} = splitting(app, 'functions');
  const balance = [
    minor('threads', 'some room'),
    spread,
    minor('thread_mean'),
    minor('thread_dev'),
  ];
  return renderTable(app, {
    words,
    controls,
    note: 'Wall is real time, shared among the threads that worked. Self leaves out callees.',
    rows: functionRows(selection, by),
    whole: selection.total.wall,
    empty: NOTHING_SELECTED,
    isPicked: row => !!selection.isAskedFor?.[row.id],
    ...functionActions(app),
    columns: [
      bar('wall_self'),
      name,
      ...columns,
      'wall',
      minor('critical', 'some room'),
      'cpu_self',
      'cpu',
      minor(optional('cpu_kernel'), 'much room'),
      'wait',
      ...(by === 'thread' ? [] : balance),
      minor('module', 'much room'),
      minor(optional('via'), 'much room'),
    ],
  });
}

/** @param {App} app */
export function threadsPanel(app) {
  const selection = app.selectionWithout('thread'),
    {threads, processes} = app.profile;
  /** @param {Row} row */
  const isPicked = row => app.state.thread !== undefined && app.selection.hasThread[row.id];
  return renderTable(app, {
    words: ['threads'],
    note: app.state.thread ? '' : 'Pick a thread by its name, to see its calls on the timeline.',
    selection,
    rows: threadRows(selection),
    whole: selection.total.wall,
    empty: NOTHING_SELECTED,
    isPicked,
    detailsOf: row => `thread:${row.tid}`,
    columns: [
      bar('wall'),
      pickerColumn(app, 'thread', isPicked, row => ({thread: `${row.tid}`})),
      minor('tid', 'some room'),
      {name: 'states', meaning: "its time, in the timeline's colours", cell: stateBar},
      'cpu',
      minor(optional('cpu_kernel')),
      optional('spin'),
      'ready',
      'wait',
      minor('critical', 'some room'),
      minor('samples', 'much room'),
      minor('begin'),
      minor('end'),
      minor('switches', 'much room'),
      {
        name: 'process',
        cell: row => processLink(app, threads[row.id].process),
        needs: processes.length > 1 ? 'some room' : 'much room',
      },
    ],
  });
}

/** @param {App} app */
export function waitsPanel(app) {
  const locks = new Set(app.profile.locks.map(lock => lock.name)),
    {by, words, controls, columns} = splitting(app, 'waits');
  /** @param {Row} row */
  const detailsOf = row => `wait:${row.bucket}`;
  return renderTable(app, {
    words,
    controls,
    note: 'A wait costs real time only while no thread works.',
    rows: waitRows(app.selection, by),
    whole: app.selection.total.wall,
    empty: 'No thread blocked.',
    hasRows: selection => waitRows(selection).length > 0,
    ...functionActions(app),
    detailsOf,
    columns: [
      bar('wall'),
      {name: 'function', isName: true, cell: row => functionLink(app, row.id, 0, detailsOf(row))},
      ...columns,
      minor({...optional('file'), cell: row => row.file && place(row.file, row.line)}),
      minor(optional('asked_by'), 'much room'),
      minor('via', 'some room'),
      'kind',
      minor(optional('waker')),
      {
        ...optional('object'),
        cell: row => (locks.has(row.object) ? lockLink(app, row.object) : undefined),
      },
      bar('wait'),
      {name: 'spin', has: row => row.spin},
      minor('wait_count', 'some room'),
      minor('threads', 'much room'),
    ],
  });
}

/** @param {App} app @param {'holder' | 'waiter'} party @param {Row} row @param {number} id */
function partyDetails(app, party, {lockId}, id) {
  return id < 0 ? '' : `${party}:${lockId}:${app.profile.functions[id].key}`;
}

/** @param {App} app @param {'holder' | 'waiter'} party */
function partyTable(app, party) {
  const name = party === 'holder' ? 'holder' : 'function',
    rows = lockRows(app.selection, party);
  /** @param {Row} row */
  const detailsOf = row => partyDetails(app, party, row, row.id);
  return renderTable(app, {
    title: party === 'holder' ? 'Who held it' : 'Who waited',
    words: ['locks', '--group-by', name],
    key: `${party}s`,
    rows,
    limit: 12,
    whole: rows.reduce((sum, row) => sum + row.waited, 0),
    empty: 'No thread waited for it.',
    hasRows: selection =>
      selection.state.lock !== undefined && lockRows(selection, party).length > 0,
    detailsOf,
    columns: [
      bar('waited'),
      {name, isName: true, cell: row => functionLink(app, row.id, 0, detailsOf(row))},
      minor('wait_count', 'some room'),
      minor('critical'),
    ],
  });
}

/** @param {App} app */
export function locksPanel(app) {
  const selection = app.selectionWithout('lock'),
    rows = lockRows(selection),
    hasPick = app.state.lock !== undefined;
  /** @param {Row} row */
  const isPicked = row => hasPick && app.selection.hasLock[row.lockId];
  /** @param {'holder' | 'waiter'} party @returns {Column} */
  const topColumn = party => ({
    name: `top_${party}`,
    cell: (row, id = row[`${party}Id`]) =>
      functionLink(app, id, 0, partyDetails(app, party, row, id)),
  });
  const table = renderTable(app, {
    words: ['locks'],
    note: hasPick ? '' : 'Pick a lock by its name, to see who held it and who waited.',
    selection,
    rows,
    whole: rows.reduce((sum, row) => sum + row.waited, 0),
    empty: app.profile.run.lacksLocks
      ? 'Not known: hotwait dropped these events for lack of memory.'
      : 'No thread waited for a lock.',
    hasRows: other => lockRows(other).length > 0,
    isPicked,
    detailsOf: row => `lock:${row.lock}`,
    sections: ['Contended', 'Waiting for work, which is not contention', 'Never waited for'],
    columns: [
      bar('waited'),
      pickerColumn(app, 'lock', isPicked, row => ({lock: row.lock})),
      minor(siteColumn(app, 'where it is declared or initialized')),
      minor('kind', 'some room'),
      'wait_count',
      minor('max_waited'),
      'critical',
      minor(optional('acquired')),
      minor(optional('held'), 'some room'),
      topColumn('holder'),
      minor(topColumn('waiter'), 'some room'),
      minor('locks', 'much room'),
    ],
  });
  if (!hasPick) return table;
  return h(
    'div.split',
    {},
    table,
    h('div.pair', {}, partyTable(app, 'holder'), partyTable(app, 'waiter')),
  );
}
