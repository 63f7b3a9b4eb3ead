/** @file Sums the selected instances of tasks and of regions. */
import {GROUP} from '../data/data.js';
import {addTimes, noTimes} from './selection.js';
import {weigh} from './tally.js';

/** @typedef {import('./selection.js').Selection} Selection */
/** @typedef {import('./tally.js').Row} Row */
/** @typedef {import('../data/data.js').Profile} Profile */

/**
 * Where instances were folded, their spread is unknown.
 * @param {Selection} selection @param {Profile['tasks' | 'instances']} sheet
 * @param {number[]} rows @returns {Row}
 */
function durations({profile}, sheet, rows) {
  const lanes = new Set(),
    all = new Float64Array(rows.length);
  let count = 0,
    total = 0,
    min = Infinity,
    max = 0;
  rows.forEach((row, place) => {
    count += sheet.count[row];
    total += all[place] = sheet.total[row];
    min = Math.min(min, sheet.min[row]);
    max = Math.max(max, sheet.max[row]);
    lanes.add(profile.threads[sheet.thread[row]].lane);
  });
  const mean = total / count,
    known = {count, threads: lanes.size, ...(count ? {total, mean, min, max} : {})};
  if (!count || count > rows.length) return known;
  all.sort();
  return {
    ...known,
    p50: all[Math.floor((count * 50 - 1) / 100)],
    p99: all[Math.floor((count * 99 - 1) / 100)],
    stddev: Math.sqrt(all.reduce((sum, ns) => sum + (ns - mean) ** 2, 0) / count),
  };
}

/** @param {Selection} selection @param {number} row */
function hasTaskInstance(selection, row) {
  const {counts, thread, begin, end} = selection.profile.tasks;
  return (
    !!counts[row] && selection.hasTask(row) && selection.touches(thread[row], begin[row], end[row])
  );
}

/** @param {Selection} selection @returns {Row[]} The roots, each with its `children`. */
export function taskRows(selection) {
  return selection.cached('tasks', () => sumTasks(selection));
}

/** @param {Selection} selection */
function sumTasks(selection) {
  const {tasks, taskNodes} = selection.profile;
  const entries = taskNodes.map(() => ({
    rows: /** @type {number[]} */ ([]),
    groups: 0,
    self: 0,
    isShown: false,
    hasParent: false,
    times: noTimes(),
    children: /** @type {Row[]} */ ([]),
  }));
  for (let row = 0; row < tasks.length; row++) {
    if (!hasTaskInstance(selection, row)) continue;
    const entry = entries[tasks.node[row]];
    if (tasks.kind[row] === GROUP) entry.groups += tasks.count[row];
    else entry.rows.push(row);
    entry.self += tasks.self[row];
    for (let at = row; !entries[tasks.node[at]].isShown; at = tasks.parent[at]) {
      const hasParent = tasks.parent[at] >= 0 && selection.hasTask(tasks.parent[at]);
      Object.assign(entries[tasks.node[at]], {isShown: true, hasParent});
      if (!hasParent) break;
    }
  }
  /** @type {Row[]} */
  const roots = [];
  for (const node of [...taskNodes].reverse()) {
    const {rows, groups, self, isShown, hasParent, times, children} = entries[node.id];
    addTimes(times, selection.byTaskNode[node.id]);
    if (node.parent >= 0) addTimes(entries[node.parent].times, times);
    if (!isShown) continue;
    const cells = durations(selection, tasks, rows);
    (hasParent ? entries[node.parent].children : roots).unshift({
      ...times,
      ...cells,
      ...node,
      key: node.id,
      task: node.name,
      count: cells.count + groups,
      self: rows.length ? self : null,
      rows,
      children,
    });
  }
  return roots;
}

/** @param {Profile} profile @param {Profile['tasks' | 'instances']} sheet @param {number} row */
function instanceRow({threads}, sheet, row) {
  return {
    row,
    threadId: sheet.thread[row],
    instance: sheet.number[row],
    begin: sheet.begin[row],
    end: sheet.end[row],
    duration: sheet.total[row],
    thread: threads[sheet.thread[row]].name,
    metadata: sheet.metadata[row],
  };
}

/** @param {Selection} selection @param {number} row @returns {Row} */
export function taskInstanceRow({profile}, row) {
  const {id, name, path} = profile.taskNodes[profile.tasks.node[row]];
  return {...instanceRow(profile, profile.tasks, row), task: name, path, node: id};
}

/** @param {Selection} selection @returns {number[][]} Rows of the instances, by region. */
function selectedInstances(selection) {
  const {instances, parts, regions} = selection.profile;
  const touches = Array.from(instances.thread, (thread, row) =>
    selection.touches(thread, instances.begin[row], instances.end[row]),
  );
  for (let row = 0; row < parts.length; row++)
    touches[parts.instance[row]] ||= selection.touches(
      parts.thread[row],
      parts.begin[row],
      parts.end[row],
    );
  const byRegion = regions.map(() => /** @type {number[]} */ ([]));
  for (let row = 0; row < instances.length; row++)
    if (touches[row] && selection.isAskedInstance(row) && selection.hasTask(instances.task[row]))
      byRegion[instances.region[row]].push(row);
  return byRegion;
}

/** @param {Selection} selection @param {number[]} rows @returns {Row} */
function balance({profile: {instances, threads}}, rows) {
  const timesLast = new Map();
  let most = 0,
    imbalance = 0,
    slowest = null,
    timesSlowest = 0;
  for (const row of rows.filter(each => instances.threads[each])) {
    most = Math.max(most, instances.threads[row]);
    imbalance += instances.barrierWait[row] / instances.threads[row];
    const last = threads[instances.slowest[row]];
    if (last) weigh(timesLast, last.lane, instances.count[row]);
    if (last && timesLast.get(last.lane) > timesSlowest)
      [slowest, timesSlowest] = [last.name, timesLast.get(last.lane)];
  }
  return most ? {threads: most, imbalance, slowest_thread: slowest} : {};
}

/** @param {Selection} selection @returns {Row[]} */
export function regionRows(selection) {
  const {instances, regions} = selection.profile;
  return selectedInstances(selection)
    .map((rows, id) => ({
      ...regions[id],
      region: regions[id].name,
      rows,
      ...durations(selection, instances, rows),
      ...balance(selection, rows),
      outliers: rows.map(row => instances.outlier[row]).filter(Boolean),
    }))
    .filter(({rows}) => rows.length);
}

/** @param {Selection} selection @param {number} row @returns {Row} */
export function regionInstanceRow(selection, row) {
  const {instances, regions} = selection.profile,
    {name, selector} = regions[instances.region[row]];
  return {
    ...balance(selection, [row]),
    ...instanceRow(selection.profile, instances, row),
    region: name,
    selector,
    outlier: !!instances.outlier[row],
  };
}
