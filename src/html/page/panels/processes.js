/** @file The panel of processes, and what the details pane says of one. */
import {bar, NOTHING_SELECTED, optional, processLink} from '../widgets/cells.js';
import {h} from '../util/dom.js';
import {duration, instant} from '../util/format.js';
import {processRows} from '../query/process_sums.js';
import {spanText} from '../query/state.js';
import {lifeBar} from '../widgets/charts.js';
import {renderTable} from '../widgets/table.js';

/** @typedef {import('../widgets/app.js').App} App */

/** @param {App} app @param {string} id @returns {import('../util/dom.js').Description | null} */
export function describeProcess(app, id) {
  const MOST_CHILDREN = 12,
    {processes} = app.profile,
    process = processes[Number(id)];
  if (!process) return null;
  const {begin, end, pid} = process,
    row = processRows(app.selectionWithout('process')).find(each => each.id === process.id),
    children = processes.filter(({parent}) => parent === process.id);
  return {
    kind: 'process',
    title: process.briefCommand,
    facts: [
      ['pid', `${pid}`],
      ['lived', `${duration(end - begin)}, from ${instant(begin)}`],
      ['wall', row && duration(row.wall)],
      ['critical', row && duration(row.critical)],
      ['cpu', row && duration(row.cpu)],
      ['exit status', process.exitStatus >= 0 && `${process.exitStatus}`],
      ['started by', processLink(app, process.parent)],
      [
        'started',
        children.length > 0 && [
          ...children
            .slice(0, MOST_CHILDREN)
            .map(child => h('div', {}, processLink(app, child.id))),
          children.length > MOST_CHILDREN && `and ${children.length - MOST_CHILDREN} more`,
        ],
      ],
      ['command', h('code', {}, process.command)],
    ],
    actions: [
      ['Only this process', {process: `${pid}`}],
      ['Select its time', {time: spanText(begin, end)}],
    ],
  };
}

/** @param {App} app */
export function processesPanel(app) {
  const selection = app.selectionWithout('process');
  return renderTable(app, {
    words: ['processes'],
    selection,
    rows: processRows(selection),
    empty: NOTHING_SELECTED,
    whole: selection.total.wall,
    isPicked: row => app.state.process === `${row.pid}`,
    detailsOf: row => `process:${row.id}`,
    columns: [
      bar('wall'),
      {name: 'brief_command', isName: true, cell: row => processLink(app, row.id)},
      'pid',
      {name: 'parent', isOptional: true, needs: 'much room'},
      optional('rank'),
      {
        name: 'life',
        meaning: 'when it lived, within the whole run',
        cell: row => lifeBar(row.begin, row.end, app.profile.run.elapsed),
      },
      'critical',
      'cpu',
      {name: 'ready', needs: 'much room'},
      'wait',
      'threads',
      'begin',
      'end',
      optional('exit_status'),
    ],
  });
}
