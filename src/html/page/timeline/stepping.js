/** @file Goes from one instance of a task or a region to the next. */
import {pick} from '../query/state.js';

/**
 * The picked task's or region's instances; with neither, those of the longest region. Merged ones
 * cannot be picked, and are left out.
 * @param {import('../widgets/app.js').App} app
 */
function instancesOf({profile, selection, state}) {
  const {tasks, taskNodes, instances, regions} = profile;
  if (state.task !== undefined) {
    const isAsked = taskNodes.map(({id}) => selection.isAskedTask(id));
    return {
      sheet: tasks,
      has: (/** @type {number} */ row) => isAsked[tasks.node[row]] && tasks.counts[row] > 0,
      kind: 'task-instance',
      change: (/** @type {number} */ number) => pick.task(state.task, number),
    };
  }
  const totals = regions.map(() => 0);
  for (let row = 0; row < instances.length; row++)
    if (regions[instances.region[row]].kind !== 'threads' || regions.length === 1)
      totals[instances.region[row]] += instances.total[row];
  const longest = totals.indexOf(Math.max(...totals));
  return {
    sheet: instances,
    has: (/** @type {number} */ row) =>
      state.region === undefined
        ? instances.region[row] === longest
        : selection.hasRegion[instances.region[row]],
    kind: 'region-instance',
    change: (/** @type {number} */ number) =>
      pick.region(state.region ?? regions[longest].selector, number),
  };
}

/**
 * With no instance picked, the first or the last.
 * @param {import('../widgets/app.js').App} app @param {1 | -1} step
 * @returns {{begin: number, end: number, change: import('../query/state.js').State} | undefined}
 */
export function neighbour(app, step) {
  const {sheet, has, kind, change} = instancesOf(app),
    {number, count, begin, end} = sheet,
    current = app.selection.instance || -step * Infinity;
  let best = -1;
  for (let row = 0; row < sheet.length; row++) {
    const isNearer = best < 0 || step * (number[row] - number[best]) < 0;
    if (isNearer && step * (number[row] - current) > 0 && count[row] === 1 && has(row)) best = row;
  }
  if (best < 0) return undefined;
  const details = app.state.details && `${kind}:${best}`;
  return {begin: begin[best], end: end[best], change: {...change(number[best]), details}};
}
