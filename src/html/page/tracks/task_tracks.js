/** @file The tracks of tasks: under each thread, and for each process's overlapped ones. */
import {GROUP, OVERLAPPED} from '../data/data.js';
import {HUES} from '../util/dom.js';
import {grouped} from '../util/format.js';
import {Stack} from '../util/intervals.js';
import {pick} from '../query/state.js';
import {barsOf, ROW_HEIGHT, tracksOf} from './track.js';

/** @typedef {import('./painter.js').Painter} Painter */

const MOST_LEVELS = 24,
  MOST_LINKS = 200;

export class TaskTracks {
  /**
   * @param {import('../widgets/app.js').App} app
   * @param {number[]} hosts By thread: the one whose track it is on.
   */
  constructor(app, hosts) {
    const {tasks, threads, processes} = app.profile;
    this.app = app;
    this.hosts = hosts;
    const stacks = [...threads, ...processes].map(() => new Stack(tasks, MOST_LEVELS));
    this.levels = new Int8Array(tasks.length).fill(-1);
    for (let row = 0; row < tasks.length; row++) {
      const parent = tasks.parent[row],
        stack = this.stackOf(row);
      const level = parent >= 0 && this.stackOf(parent) === stack ? this.levels[parent] + 1 : 0;
      if (tasks.kind[row] !== GROUP) this.levels[row] = stacks[stack].add(row, level);
    }
    /** Those of each thread, and then those of each process. */
    this.tracks = stacks.map((stack, id) =>
      tracksOf(stack, id < threads.length ? 'tasks' : 'overlapped tasks', (list, level) => ({
        isNested: id < threads.length,
        ...barsOf(list, row => this.bar(row)),
        draw: painter => this.draw(painter, list, this.tracks[id][level].y),
        drawLinks: painter =>
          painter.eachVisible(list, (row, _, width) => {
            if (width >= 16 && app.selection.hasTask(row)) this.drawLink(painter, row, false);
          }),
      })),
    );
  }

  /** @param {number} row */
  stackOf(row) {
    const {tasks, threads} = this.app.profile;
    return tasks.kind[row] === OVERLAPPED
      ? threads.length + threads[tasks.thread[row]].process
      : this.hosts[tasks.thread[row]];
  }

  /**
   * @param {Painter} painter @param {import('../util/intervals.js').Intervals} list
   * @param {number} y
   */
  draw(painter, list, y) {
    const {app} = this,
      {selection} = app,
      {tasks, taskNodes} = app.profile;
    painter.bars(list, y + 1, ROW_HEIGHT - 1, {
      color: row => `hue${tasks.node[row] % HUES}`,
      label: row =>
        taskNodes[tasks.node[row]].name +
        (tasks.count[row] > 1 ? ` ×${grouped(tasks.count[row])}` : ''),
      isFaded: row => !selection.hasTask(row) || !app.matches(taskNodes[tasks.node[row]].name),
    });
  }

  /**
   * From a task's parent, if that is on another thread.
   * @param {Painter} painter @param {number} row @param {boolean} isAskedFor
   */
  drawLink(painter, row, isAskedFor) {
    const {tasks} = this.app.profile;
    let parent = tasks.parent[row];
    while (parent >= 0 && tasks.kind[parent] === GROUP) parent = tasks.parent[parent];
    if (parent < 0 || this.stackOf(parent) === this.stackOf(row)) return;
    const [from, to] = [parent, row].map(
      each => this.tracks[this.stackOf(each)][this.levels[each]],
    );
    if (from?.isShown && to?.isShown && (isAskedFor || from.isInSight))
      painter.arrow('ink', from, to, tasks.begin[row], {since: tasks.end[parent], isAskedFor});
  }

  /** @param {number} row @returns {import('./track.js').Bar} */
  bar(row) {
    const {tasks, taskNodes} = this.app.profile,
      family = [row];
    for (let child = row; family.length < MOST_LINKS; family.push(child))
      if ((child = tasks.parent.indexOf(row, child + 1)) < 0) break;
    return {
      id: `task-instance:${row}`,
      begin: tasks.begin[row],
      end: tasks.end[row],
      change: pick.task(
        taskNodes[tasks.node[row]].path,
        tasks.count[row] > 1 ? undefined : tasks.number[row],
      ),
      drawLinks: painter => family.forEach(each => this.drawLink(painter, each, true)),
    };
  }
}
