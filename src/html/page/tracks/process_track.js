/** @file A process's heading. While it is collapsed, that shows how many of its threads ran. */
import {RUNNING} from '../data/data.js';

/** @typedef {import('./track.js').Track} Track */

const HEIGHT = 19,
  GRAPH_HEIGHT = 15;

/** @implements {Track} */
export class ProcessTrack {
  /**
   * @param {import('../data/data.js').Profile['processes'][0]} process
   * @param {import('./thread_track.js').ThreadTrack[]} members
   * @param {number} cpus
   */
  constructor(process, members, cpus) {
    this.process = process;
    this.members = members;
    this.most = Math.min(members.length, cpus || Infinity);
    this.label = process.name;
    this.aside = `pid ${process.pid}`;
    this.isHeading = true;
    this.isShown = this.isInSight = false;
    this.isCollapsed = false;
    this.height = HEIGHT;
    this.y = 0;
  }

  /** @param {import('./painter.js').Painter} painter */
  draw(painter) {
    if (!this.isCollapsed) return;
    const running = new Float32Array(painter.width);
    for (const {life} of this.members) painter.addShares(running, life.until(RUNNING));
    running.forEach((count, column) => {
      const height = Math.ceil(GRAPH_HEIGHT * Math.min(count / this.most, 1));
      painter.stripColumn('running', column, GRAPH_HEIGHT - height, GRAPH_HEIGHT);
    });
    painter.flushStrip(GRAPH_HEIGHT, this.y + 3, GRAPH_HEIGHT);
  }

  /** @param {import('./painter.js').Painter} _ @param {number} time */
  barAt(_, time) {
    const {begin, end} = this.process;
    return begin <= time && time < end ? {id: `process:${this.process.id}`, begin, end} : undefined;
  }
}
