/** @file The panels of tasks and regions, with the instances of the one that is picked. */
import {bar, minor, optional, pickerColumn, siteColumn, threadLink} from '../widgets/cells.js';
import {h} from '../util/dom.js';
import {grouped} from '../util/format.js';
import {regionInstanceRow, regionRows, taskInstanceRow, taskRows} from '../query/instances.js';
import {histogram} from '../widgets/charts.js';
import {around, pick} from '../query/state.js';
import {renderTable} from '../widgets/table.js';
import {flatten} from '../widgets/table_rows.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../widgets/table.js').Column} Column */
/** @typedef {import('../query/tally.js').Row} Row */

const MOST_INSTANCES = 1000;

/**
 * The longest instances of the picked task or region, if one is.
 * @param {App} app @param {'task' | 'region'} kind @param {(Column | string)[]} columns
 */
function instanceTable(app, kind, columns) {
  if (app.state[kind] === undefined) return null;
  // An instance is of the task, if there is one, and then it narrows the regions too.
  const isOwner = kind === 'task' || app.state.task === undefined,
    selection = isOwner ? app.selectionWithout('instance') : app.selection,
    owners = (kind === 'task' ? taskRows : regionRows)(selection);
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
    isOwner &&
    app.state.instance === `${row.instance}` &&
    (kind === 'region' || app.selection.isAskedTask(row.node));
  /** @param {Row} row */
  const link = row =>
    app.link(
      isPicked(row)
        ? {instance: undefined}
        : {...pick[kind](row.path ?? row.selector, row.instance), ...around(row.begin, row.end)},
      {class: 'picker'},
      `#${row.instance}`,
    );
  return renderTable(app, {
    title: 'Instances',
    words: [`${kind}s`, '--group-by', 'instance'],
    key: `${kind}-instances`,
    selection,
    empty: all ? 'None is kept by itself.' : 'None is in the selection.',
    detailsOf: row => `${kind}-instance:${row.row}`,
    note: longest.length < all ? `the longest ${grouped(longest.length)} of ${grouped(all)}` : '',
    limit: 30,
    rows: longest.map(row =>
      (kind === 'task' ? taskInstanceRow : regionInstanceRow)(selection, row),
    ),
    isPicked,
    columns: [
      bar('duration'),
      {name: 'instance', cell: link},
      {name: kind, isName: true},
      'begin',
      ...columns,
      {name: 'thread', cell: row => threadLink(app, row.threadId)},
      optional('metadata'),
    ],
  });
}

/** @param {HTMLElement} table @param {HTMLElement | null} instances */
function withInstances(table, instances) {
  return instances ? h('div.split', {}, table, instances) : table;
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
  const selection = app.selectionWithout('task'),
    rows = taskRows(selection);
  /** @param {Row} row */
  const isPicked = row => app.selection.isAskedTask(row.id);
  const table = renderTable(app, {
    words: ['tasks'],
    note: app.state.task ? '' : 'Pick a task by its name, to list its instances.',
    selection,
    whole: selection.total.wall,
    hasRows: other => taskRows(other).length > 0,
    detailsOf: row => `task:${row.id}`,
    rows,
    empty: 'No task is in the selection.',
    isPicked,
    columns: [
      bar('wall'),
      pickerColumn(app, 'task', isPicked, row => pick.task(row.path)),
      siteColumn(app, 'where it begins'),
      'count',
      'total',
      minor('self', 'some room'),
      histogramColumn(app.profile.tasks),
      'mean',
      minor(optional('p50'), 'much room'),
      minor(optional('p99')),
      'max',
      minor('threads'),
      minor('cpu'),
      minor('wait'),
    ],
  });
  return withInstances(table, instanceTable(app, 'task', []));
}

/** @param {App} app */
export function regionsPanel(app) {
  const MOST_OUTLIERS = 4,
    selection = app.selectionWithout('region'),
    rows = regionRows(selection),
    {instances} = app.profile;
  /** @param {Row} row */
  const isPicked = row => app.state.region !== undefined && app.selection.hasRegion[row.id];
  /** @param {Row} row */
  const outliers = row => [
    .../** @type {number[]} */ (row.rows)
      .filter(each => instances.outlier[each])
      .sort((a, b) => instances.total[b] - instances.total[a])
      .slice(0, MOST_OUTLIERS)
      .map(each => regionInstanceRow(selection, each))
      .map(each =>
        app.link(
          {...pick.region(row.selector, each.instance), ...around(each.begin, each.end)},
          {class: 'outlier'},
          `#${each.instance}`,
        ),
      ),
    row.outliers.length > MOST_OUTLIERS && ` +${grouped(row.outliers.length - MOST_OUTLIERS)}`,
  ];
  const table = renderTable(app, {
    words: ['regions'],
    note: app.state.region ? '' : 'Pick a region by its name, to list its instances.',
    selection,
    hasRows: other => regionRows(other).length > 0,
    detailsOf: row => `region:${row.id}`,
    rows,
    empty: 'No region is in the selection.',
    isPicked,
    columns: [
      bar('total'),
      pickerColumn(app, 'region', isPicked, row => pick.region(row.selector)),
      siteColumn(app, 'where it begins'),
      minor('kind'),
      {...bar('imbalance'), isOptional: true},
      'count',
      histogramColumn(instances),
      'mean',
      minor('stddev', 'much room'),
      'max',
      {name: 'outliers', isOptional: true, cell: outliers},
      minor('threads'),
      minor(optional('slowest_thread')),
    ],
  });
  /** @type {Column} */
  const outlier = {
    ...optional('outlier'),
    cell: row => (row.outlier ? h('span.outlier', {}, 'outlier') : ''),
  };
  const columns = [outlier, optional('imbalance'), optional('slowest_thread')];
  return withInstances(table, instanceTable(app, 'region', columns));
}
