/** @file The panels that are tables: functions, threads, waits, locks, tasks and regions. */
import {h} from './dom.js';
import {brief, grouped, place} from './format.js';
import {regionInstanceRow, regionRows, taskInstanceRow, taskRows} from './instances.js';
import {lockRows} from './lock_sums.js';
import {barsAroundMean, histogram, stateBar} from './pictures.js';
import {pick, spanText} from './state.js';
import {flatten, renderTable} from './table.js';
import {functionRows, threadRows, waitRows} from './tally.js';

/** @typedef {import('./app.js').App} App */
/** @typedef {import('./table.js').Column} Column */
/** @typedef {import('./tally.js').Row} Row */

export const NOTHING_SELECTED = 'No time passes all of the filters.';
const MOST_INSTANCES = 1000;

/** @param {string} name @returns {Column} */
const optional = name => ({name, isOptional: true});
/** @param {string} name @returns {Column} */
const bar = name => ({name, hasBar: true});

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

/** @param {App} app @param {string} meaning @returns {Column} */
function siteColumn(app, meaning) {
  return {name: 'source', meaning, has: row => row.line, cell: row => siteLink(app, row)};
}

/** @param {App} app @param {Row} row */
function siteLink(app, {file, line}) {
  return line && app.link(pick.file(file, line), {title: `${file}:${line}`}, place(file, line));
}

/** A name that picks its row, or lets go of it. */
function picker(
  /** @type {App} */ app,
  /** @type {string} */ name,
  /** @type {boolean} */ isPicked,
  /** @type {import('./state.js').State} */ change,
) {
  const undo = Object.fromEntries(Object.keys(change).map(key => [key, undefined]));
  return app.link(
    isPicked ? undo : change,
    {'data-key': `pick ${Object.values(change)}`},
    brief(name),
  );
}

/**
 * Zooms to an instance, with some of what surrounds it.
 * @param {Row} row
 */
function around({begin, end}) {
  const margin = Math.max(end - begin, 1000) / 2;
  return {zoom: spanText(Math.max(begin - margin, 0), end + margin)};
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
      {
        name: 'thread',
        isName: true,
        cell: row => picker(app, row.thread, isPicked(row), {thread: `${row.tid}`}),
      },
      'tid',
      {name: 'states', meaning: "its time, in the timeline's colours", cell: stateBar},
      'cpu',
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
      'via',
      'kind',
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
    empty: 'No thread waited for a lock.',
    isPicked,
    sections: ['Contended', 'Waiting for work, which is not contention', 'Never waited for'],
    columns: [
      bar('waited'),
      {
        name: 'lock',
        isName: true,
        cell: row => picker(app, row.lock, isPicked(row), {lock: row.lock}),
      },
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

/**
 * The longest instances of the picked task or region.
 * @param {App} app @param {'task' | 'region'} kind @param {number[]} rows @param {(Column |
 *   string)[]} columns
 */
function instanceTable(app, kind, rows, columns) {
  const {total, count} = kind === 'task' ? app.profile.tasks : app.profile.instances;
  const single = rows.filter(row => count[row] === 1);
  const least =
    Float64Array.from(single, row => total[row]).sort()[single.length - MOST_INSTANCES] ?? 0;
  const longest = single
    .filter(row => total[row] >= least)
    .sort((a, b) => total[b] - total[a])
    .slice(0, MOST_INSTANCES);
  const all = rows.reduce((sum, row) => sum + count[row], 0);
  /** @param {Row} row */
  const isPicked = row =>
    app.state.instance === `${row.instance}` &&
    (kind === 'region' || app.selection.isAskedTask(row.node));
  /** @param {Row} row */
  const link = row =>
    isPicked(row)
      ? app.link(
          {instance: undefined},
          {'data-key': `instance ${row.instance}`},
          `#${row.instance}`,
        )
      : app.link(
          {...pick[kind](row.path ?? row.selector, row.instance), ...around(row)},
          {'data-key': `instance ${row.instance}`},
          `#${row.instance}`,
        );
  return renderTable(app, {
    title: 'Instances',
    words: [`${kind}s`, '--group-by', 'instance'],
    empty: 'None is kept by itself.',
    note: longest.length < all ? `the longest ${grouped(longest.length)} of ${grouped(all)}` : '',
    limit: 30,
    rows: longest.map(row =>
      (kind === 'task' ? taskInstanceRow : regionInstanceRow)(app.selection, row),
    ),
    isPicked,
    columns: [
      bar('duration'),
      {name: 'instance', cell: link},
      {name: kind, isName: true},
      'begin',
      ...columns,
      'thread',
      optional('metadata'),
    ],
  });
}

/** @param {import('./data.js').Profile['tasks' | 'instances']} sheet @returns {Column} */
function histogramColumn(sheet) {
  return {
    name: 'durations',
    meaning: 'how many instances took how long, from zero to the longest',
    has: row => row.count > 1,
    cell: row => histogram(sheet, row),
  };
}

/** @param {App} app */
export function tasksPanel(app) {
  const rows = taskRows(app.selection);
  /** @param {Row} row */
  const isPicked = row => app.selection.isAskedTask(row.id);
  const table = renderTable(app, {
    words: ['tasks'],
    note: app.state.task ? '' : 'Pick a task to list its instances.',
    rows,
    empty: 'No task is in the selection.',
    isPicked,
    columns: [
      bar('wall'),
      {
        name: 'task',
        isName: true,
        cell: row => picker(app, row.task, isPicked(row), pick.task(row.path)),
      },
      siteColumn(app, 'where it begins'),
      'count',
      'total',
      'self',
      histogramColumn(app.profile.tasks),
      'mean',
      optional('p50'),
      optional('p99'),
      'max',
      'threads',
      'cpu',
      'wait',
    ],
  });
  return [
    table,
    app.state.task !== undefined &&
      instanceTable(
        app,
        'task',
        flatten(rows).flatMap(row => row.rows),
        [],
      ),
  ];
}

/** @param {App} app */
export function regionsPanel(app) {
  const MOST_OUTLIERS = 4,
    rows = regionRows(app.selection),
    {instances} = app.profile;
  /** @param {Row} row */
  const isPicked = row => app.state.region !== undefined && app.selection.hasRegion[row.id];
  /** @param {Row} row */
  const outliers = row => [
    ...row.rows
      .filter((/** @type {number} */ each) => instances.outlier[each])
      .sort(
        (/** @type {number} */ a, /** @type {number} */ b) =>
          instances.total[b] - instances.total[a],
      )
      .slice(0, MOST_OUTLIERS)
      .map((/** @type {number} */ each) =>
        app.link(
          {
            ...pick.region(row.selector, instances.number[each]),
            ...around(regionInstanceRow(app.selection, each)),
          },
          {class: 'outlier'},
          `#${instances.number[each]}`,
        ),
      ),
    row.outliers.length > MOST_OUTLIERS && ` +${grouped(row.outliers.length - MOST_OUTLIERS)}`,
  ];
  const table = renderTable(app, {
    words: ['regions'],
    note: app.state.region ? '' : 'Pick a region to list its instances.',
    rows,
    empty: 'No region is in the selection.',
    isPicked,
    columns: [
      bar('total'),
      {
        name: 'region',
        isName: true,
        cell: row => picker(app, row.region, isPicked(row), pick.region(row.selector)),
      },
      siteColumn(app, 'where it begins'),
      'kind',
      {...bar('imbalance'), isOptional: true},
      'count',
      histogramColumn(instances),
      'mean',
      'stddev',
      'max',
      {name: 'outliers', isOptional: true, cell: outliers},
      'threads',
      optional('slowest_thread'),
    ],
  });
  return [
    table,
    app.state.region !== undefined &&
      instanceTable(
        app,
        'region',
        rows.flatMap(row => row.rows),
        [
          {
            name: 'outlier',
            isOptional: true,
            cell: row => (row.outlier ? h('span.outlier', {}, 'outlier') : ''),
          },
          optional('imbalance'),
          optional('slowest_thread'),
        ],
      ),
  ];
}
