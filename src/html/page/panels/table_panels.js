/** @file The panels of functions, threads, waits and locks. */
import {
  bar,
  functionColumns,
  functionLink,
  NOTHING_SELECTED,
  optional,
  pickerColumn,
  siteColumn,
} from '../widgets/cells.js';
import {h} from '../util/dom.js';
import {brief, place} from '../util/format.js';
import {lockRows} from '../query/lock_sums.js';
import {stateBar} from '../widgets/charts.js';
import {renderTable} from '../widgets/table.js';
import {functionRows, threadRows, waitRows} from '../query/tally.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../widgets/table.js').Column} Column */
/** @typedef {import('../query/tally.js').Row} Row */

/** @param {App} app */
export function functionsPanel(app) {
  const [name, spread] = functionColumns(app);
  /** @type {Column} */
  const only = {
    name: '',
    meaning: '',
    cell: ({id}) =>
      app.link(
        {function: app.profile.functions[id].selector},
        {class: 'action', title: 'Only time with this function on the stack'},
        'only this',
      ),
  };
  return renderTable(app, {
    words: ['functions'],
    note: 'Wall is real time, shared among the threads that worked. Self leaves out callees.',
    rows: functionRows(app.selection),
    empty: NOTHING_SELECTED,
    isPicked: row => !!app.selection.isAskedFor?.[row.id],
    columns: [
      bar('wall_self'),
      name,
      only,
      'wall',
      'critical',
      'cpu_self',
      'cpu',
      {...optional('cpu_kernel'), isMinor: true},
      'wait',
      'threads',
      spread,
      'thread_mean',
      'thread_dev',
      {name: 'module', isMinor: true},
      {...optional('via'), isMinor: true},
    ],
  });
}

/** @param {App} app */
export function threadsPanel(app) {
  /** @param {Row} row */
  const isPicked = row => app.state.thread === `${row.tid}`;
  return renderTable(app, {
    words: ['threads'],
    note: app.state.thread ? '' : 'Pick a thread to see its calls on the timeline.',
    rows: threadRows(app.selection),
    empty: NOTHING_SELECTED,
    isPicked,
    columns: [
      bar('wall'),
      pickerColumn(app, 'thread', isPicked, row => ({thread: `${row.tid}`})),
      'tid',
      {name: 'states', meaning: "its time, in the timeline's colours", cell: stateBar},
      'cpu',
      optional('cpu_kernel'),
      optional('spin'),
      'ready',
      'wait',
      'critical',
      'samples',
      'begin',
      'end',
      'switches',
      'process',
    ],
  });
}

/** @param {App} app */
export function waitsPanel(app) {
  const locks = new Set(app.profile.locks.map(lock => lock.name));
  return renderTable(app, {
    words: ['waits'],
    note: 'A wait costs real time only while no thread works.',
    rows: waitRows(app.selection),
    empty: 'No thread blocked.',
    columns: [
      bar('wall'),
      {name: 'function', isName: true, cell: row => functionLink(app, row.id, row.line)},
      {name: 'file', isOptional: true, cell: row => row.file && place(row.file, row.line)},
      optional('asked_by'),
      'via',
      'kind',
      optional('waker'),
      {
        name: 'object',
        isOptional: true,
        cell: row =>
          locks.has(row.object)
            ? app.link({view: 'locks', lock: row.object}, {}, brief(row.object))
            : undefined,
      },
      bar('wait'),
      {name: 'spin', has: row => row.spin},
      'wait_count',
      'threads',
    ],
  });
}

/** @param {App} app @param {'holder' | 'waiter'} party */
function partyTable(app, party) {
  const name = party === 'holder' ? 'holder' : 'function';
  return renderTable(app, {
    title: party === 'holder' ? 'Who held it' : 'Who waited',
    words: ['locks', '--group-by', name],
    rows: lockRows(app.selection, party),
    empty: 'No thread waited for it.',
    columns: [
      bar('waited'),
      {name, isName: true, cell: row => functionLink(app, row.id)},
      'wait_count',
      'critical',
    ],
  });
}

/** @param {App} app */
export function locksPanel(app) {
  /** @param {Row} row */
  const isPicked = row => app.state.lock === row.lock;
  const table = renderTable(app, {
    words: ['locks'],
    note: app.state.lock ? '' : 'Pick a lock to see who held it and who waited.',
    rows: lockRows(app.selection),
    empty: app.profile.run.lacksLocks
      ? 'Not known: hotwait dropped these events for lack of memory.'
      : 'No thread waited for a lock.',
    isPicked,
    sections: ['Contended', 'Waiting for work, which is not contention', 'Never waited for'],
    columns: [
      bar('waited'),
      pickerColumn(app, 'lock', isPicked, row => ({lock: row.lock})),
      siteColumn(app, 'where it is declared or initialized'),
      'kind',
      'wait_count',
      'max_waited',
      'critical',
      optional('acquired'),
      optional('held'),
      {name: 'top_holder', cell: row => functionLink(app, row.holderId)},
      {name: 'top_waiter', cell: row => functionLink(app, row.waiterId)},
      'locks',
    ],
  });
  return [
    table,
    app.state.lock !== undefined &&
      h('div.pair', {}, partyTable(app, 'holder'), partyTable(app, 'waiter')),
  ];
}
