/** @file The panels of tasks and regions, with the instances of the one that is picked. */
import {bar, optional, pickerColumn, siteColumn} from '../widgets/cells.js';
import {h} from '../util/dom.js';
import {grouped} from '../util/format.js';
import {regionInstanceRow, regionRows, taskInstanceRow, taskRows} from '../query/instances.js';
import {histogram} from '../widgets/charts.js';
import {pick, spanText} from '../query/state.js';
import {flatten, renderTable} from '../widgets/table.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../widgets/table.js').Column} Column */
/** @typedef {import('../query/tally.js').Row} Row */

const MOST_INSTANCES = 1000;

/**
 * Zooms to an instance, with some of what surrounds it.
 * @param {Row} row
 */
function around({begin, end}) {
  const margin = Math.max(end - begin, 1000) / 2;
  return {zoom: spanText(Math.max(begin - margin, 0), end + margin)};
}

/**
 * The longest instances of the picked task or region, if one is.
 * @param {App} app @param {'task' | 'region'} kind @param {Row[]} owners
 * @param {(Column | string)[]} columns
 */
function instanceTable(app, kind, owners, columns) {
  if (app.state[kind] === undefined) return null;
  /** @type {number[]} */
  const rows = flatten(owners).flatMap(owner => owner.rows);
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
    app.link(
      isPicked(row)
        ? {instance: undefined}
        : {...pick[kind](row.path ?? row.selector, row.instance), ...around(row)},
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

/** @param {import('../data/data.js').Profile['tasks' | 'instances']} sheet @returns {Column} */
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
      pickerColumn(app, 'task', isPicked, row => pick.task(row.path)),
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
  return [table, instanceTable(app, 'task', rows, [])];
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
    .../** @type {number[]} */ (row.rows)
      .filter(each => instances.outlier[each])
      .sort((a, b) => instances.total[b] - instances.total[a])
      .slice(0, MOST_OUTLIERS)
      .map(each => regionInstanceRow(app.selection, each))
      .map(each =>
        app.link(
          {...pick.region(row.selector, each.instance), ...around(each)},
          {class: 'outlier'},
          `#${each.instance}`,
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
      pickerColumn(app, 'region', isPicked, row => pick.region(row.selector)),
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
  /** @type {Column} */
  const outlier = {
    ...optional('outlier'),
    cell: row => (row.outlier ? h('span.outlier', {}, 'outlier') : ''),
  };
  const columns = [outlier, optional('imbalance'), optional('slowest_thread')];
  return [table, instanceTable(app, 'region', rows, columns)];
}
