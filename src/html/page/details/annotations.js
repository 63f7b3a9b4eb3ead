/** @file Describes tasks and regions, and their instances. */
import {siteLink, threadLink} from '../widgets/cells.js';
import {counted, duration, grouped, instant} from '../util/format.js';
import {regionRows, taskRows} from '../query/instances.js';
import {excerpt, narrowing, timeFacts} from './parts.js';
import {around, pick} from '../query/state.js';
import {flatten} from '../widgets/table_rows.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../util/dom.js').Description} Description */

/**
 * @param {App} app @param {'task' | 'region'} kind @param {string} name
 * @param {{file: string, line: number}} site @param {import('../query/tally.js').Row} row
 * @returns {Description}
 */
function describeAll(app, kind, name, {file, line}, row = {}) {
  return {
    kind,
    title: name,
    actions: [narrowing(app, kind, pick[kind](name))],
    facts: [
      [
        'instances',
        row.count
          ? `${grouped(row.count)}, in ${counted(row.threads, 'thread')}`
          : 'none in the selection',
      ],
      ...timeFacts(row, [
        'total',
        'self',
        'mean',
        'p50',
        'p99',
        'max',
        'imbalance',
        'wall',
        'cpu',
        'wait',
      ]),
      ['slowest thread', row.slowest_thread],
      ['outliers', row.outliers?.length > 0 && grouped(row.outliers.length)],
      ['begins at', siteLink(app, file, line)],
    ],
    body: excerpt(app, 'Source', file, line),
  };
}

/**
 * @param {App} app @param {'task' | 'region'} kind @param {string} name @param {number} row
 * @param {Description['facts']} facts @returns {Description}
 */
function describeInstance(app, kind, name, row, facts) {
  const sheet = kind === 'task' ? app.profile.tasks : app.profile.instances;
  const [begin, end, count, number] = [
    sheet.begin[row],
    sheet.end[row],
    sheet.count[row],
    sheet.number[row],
  ];
  return {
    kind,
    title: count > 1 ? `${name}, ${grouped(count)} merged` : `${name} #${number}`,
    actions: [
      narrowing(app, kind, pick[kind](name, count > 1 ? undefined : number)),
      ['Zoom to it', around(begin, end)],
    ],
    facts: [
      ['duration', duration(sheet.total[row])],
      ['begins', instant(begin, Math.max((end - begin) / 10, 1))],
      ['thread', threadLink(app, sheet.thread[row])],
      ...facts,
      ['metadata', sheet.metadata[row]],
    ],
  };
}

/** @param {App} app @param {number} row */
function describeTaskInstance(app, row) {
  const {tasks, taskNodes} = app.profile,
    node = taskNodes[tasks.node[row]];
  if (!node) return null;
  const parent = tasks.parent[row],
    label = parent >= 0 && `${taskNodes[tasks.node[parent]].name} #${tasks.number[parent]}`;
  return describeInstance(app, 'task', node.path, row, [
    ['self', tasks.self[row] !== tasks.total[row] && duration(tasks.self[row])],
    ['inside', label && app.link({details: `task-instance:${parent}`}, {}, label)],
    ['begins at', siteLink(app, node.file, node.line)],
  ]);
}

/** @param {App} app @param {number} row */
function describeRegionInstance(app, row) {
  const {instances, regions} = app.profile,
    region = regions[instances.region[row]];
  if (!region) return null;
  return describeInstance(app, 'region', region.selector, row, [
    ['outlier', instances.outlier[row] > 0 && `against a usual ${duration(region.usual)}`],
    ['threads', instances.threads[row] > 0 && `${instances.threads[row]}`],
    ['waited at its end', instances.barrierWait[row] > 0 && duration(instances.barrierWait[row])],
    ['slowest thread', threadLink(app, instances.slowest[row])],
    ['begins at', siteLink(app, region.file, region.line)],
  ]);
}

/** @param {App} app */
export function addAnnotationDescribers(app) {
  const {taskNodes, regions} = app.profile;
  app.describers
    .set('task', text => {
      const node = taskNodes[Number(text)],
        rows = flatten(taskRows(app.selectionWithout('task')));
      return (
        node &&
        describeAll(
          app,
          'task',
          node.path,
          node,
          rows.find(({id}) => id === node.id),
        )
      );
    })
    .set('region', text => {
      const region = regions[Number(text)],
        rows = regionRows(app.selectionWithout('region'));
      return (
        region &&
        describeAll(
          app,
          'region',
          region.selector,
          region,
          rows.find(({id}) => id === region.id),
        )
      );
    })
    .set('task-instance', row => describeTaskInstance(app, Number(row)))
    .set('region-instance', row => describeRegionInstance(app, Number(row)));
}
