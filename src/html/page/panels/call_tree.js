/** @file The tree of calls as a table. It opens along what costs most. */
import {searchTree, shapeControls, treeOf, viewOf} from './call_controls.js';
import {bar, functionActions, functionLink, minor, NOTHING_SELECTED} from '../widgets/cells.js';
import {renderTable} from '../widgets/table.js';

/** @typedef {import('../query/call_tree.js').Frame} Frame */

/** A frame with this share of the time is open at first. */
const HOT = 0.1;

/** @param {import('../widgets/app.js').App} app */
export function callTreePanel(app) {
  const {functions} = app.profile,
    {total, isAskedFor} = app.selection,
    weight = total.wall > 0 ? 'wall' : 'wait',
    tree = treeOf(app, weight),
    {isInverted} = tree.shape;
  const search = searchTree(app, tree),
    sought = new Set((search?.current ?? search?.first)?.parent?.chain);
  /** @param {Frame} parent */
  const rowsUnder = parent =>
    tree.childrenOf(parent).map(frame => ({
      frame,
      key: frame.hash.toString(36),
      id: frame.id,
      function: functions[frame.id].name,
      module: functions[frame.id].module,
      wall: frame.wall,
      cpu: frame.cpu,
      wait: frame.wait,
      wall_self: isInverted ? null : tree.ownOf(frame, 'wall'),
      cpu_self: isInverted ? null : tree.ownOf(frame, 'cpu'),
      mark: search?.markOf(frame),
    }));
  /** @param {Frame} frame Bottom-up, each long chain of callers would push the next root away. */
  const isHot = frame =>
    frame[weight] >= HOT * total[weight] &&
    (!isInverted || !!isAskedFor || frame.parent === tree.root);
  return renderTable(app, {
    words: [isInverted ? 'callers' : 'tree'],
    lacksCommand: !viewOf(tree),
    key: 'tree',
    controls: shapeControls(app, tree),
    rows: rowsUnder(tree.root),
    growth: {
      childrenOf: row => rowsUnder(row.frame),
      hasChildren: row => tree.childrenOf(row.frame).length > 0,
      isOpenAtFirst: ({frame}) => sought.has(frame) || isHot(frame),
    },
    whole: total.wall,
    empty: NOTHING_SELECTED,
    isPicked: row => !!isAskedFor?.[row.id],
    ...functionActions(app),
    columns: [
      bar('wall'),
      ...(isInverted ? [] : ['wall_self']),
      {name: 'function', isName: true, cell: row => functionLink(app, row.id)},
      'cpu',
      ...(isInverted ? [] : [minor('cpu_self')]),
      'wait',
      minor('module', 'some room'),
    ],
  });
}
