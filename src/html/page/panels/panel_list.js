/** @file The panels, in the order of their tabs. */
import {callTreePanel} from './call_tree.js';
import {flamePanel} from './flame.js';
import {regionsPanel, tasksPanel} from './instance_panels.js';
import {processesPanel} from './processes.js';
import {sourcePanel} from './source.js';
import {summaryPanel} from './summary.js';
import {functionsPanel, locksPanel, threadsPanel, waitsPanel} from './table_panels.js';
import {whatIfPanel} from './what_if.js';

/** @typedef {import('../util/dom.js').Child} Child */
/**
 * @typedef {object} Panel
 * @property {string} view Its name in the address, which is its report's if it has just one.
 * @property {string} title
 * @property {(app: import('../widgets/app.js').App) => Child | Child[]} render
 * @property {(profile: import('../data/data.js').Profile) => boolean} [isOffered]
 */

/** @type {Panel[]} */
export const PANELS = [
  {view: 'summary', title: 'Summary', render: summaryPanel},
  {view: 'flame', title: 'Flame graph', render: flamePanel},
  {view: 'tree', title: 'Call tree', render: callTreePanel},
  {view: 'functions', title: 'Functions', render: functionsPanel},
  {view: 'threads', title: 'Threads', render: threadsPanel},
  {
    view: 'processes',
    title: 'Processes',
    render: processesPanel,
    isOffered: ({processes}) => processes.length > 1,
  },
  {view: 'waits', title: 'Waits', render: waitsPanel},
  {view: 'locks', title: 'Locks', render: locksPanel, isOffered: ({locks}) => locks.length > 0},
  {view: 'tasks', title: 'Tasks', render: tasksPanel, isOffered: ({tasks}) => tasks.length > 0},
  {
    view: 'regions',
    title: 'Regions',
    render: regionsPanel,
    isOffered: ({regions}) => regions.length > 0,
  },
  {
    view: 'what-if',
    title: 'What if',
    render: whatIfPanel,
    isOffered: ({whatIfs}) => whatIfs.length > 0,
  },
  {view: 'source', title: 'Source', render: sourcePanel},
];
