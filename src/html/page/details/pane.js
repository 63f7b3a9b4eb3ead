/** @file The pane that describes whatever was clicked last, beside the open panel. */
import {addAnnotationDescribers} from './annotations.js';
import {addCodeDescribers} from './code.js';
import {addWaitingDescribers} from './waiting.js';
import {functionLink} from '../widgets/cells.js';
import {definitions, h, refill, titledButton} from '../util/dom.js';
import {brief, place} from '../util/format.js';
import {describeProcess} from '../panels/processes.js';
import {describeCurve} from '../panels/what_if.js';

/** @typedef {import('../widgets/app.js').App} App */

/** @param {App} app @param {string} heading @param {number} innermost */
function stackOf(app, heading, innermost) {
  const {nodes, functions} = app.profile,
    frames = [];
  for (let node = innermost; node >= 0; node = nodes.caller[node]) {
    const line = nodes.line[node],
      id = nodes.function[node];
    frames.push(
      h(
        'li',
        {},
        functionLink(app, id, nodes.file[node] === functions[id].file ? line : 0),
        ' ',
        line > 0 && h('span.dim', {title: nodes.file[node]}, place(nodes.file[node], line)),
      ),
    );
  }
  return frames.length ? [h('h3', {}, heading), h('ol.stack', {}, frames)] : [];
}

/** @param {App} app @param {import('../util/dom.js').Description} description */
function contentOf(app, {kind, title, facts, actions = [], stacks = [], body = []}) {
  return [
    h(
      'header',
      {},
      h('h2', {title}, kind && h('span.dim', {}, `${kind} `), brief(title, 160)),
      titledButton('×', 'Close the details (Esc)', () => app.go({details: undefined})),
    ),
    actions.length > 0 &&
      h(
        'p.actions',
        {},
        actions.map(([label, change]) => app.link(change, {'data-key': `do ${label}`}, label)),
      ),
    definitions(facts.filter(([, value]) => value)),
    ...body,
    ...stacks.flatMap(([heading, node]) => stackOf(app, heading, node)),
  ];
}

/** @param {App} app */
export function detailsPane(app) {
  const pane = h('aside.details', {'aria-label': 'Details', hidden: true});
  app.describers.set('process', id => describeProcess(app, id));
  app.describers.set('curve', id => describeCurve(app, id));
  let shown = '';
  addCodeDescribers(app);
  addWaitingDescribers(app);
  addAnnotationDescribers(app);
  const draw = () => {
    const [subject = '', kind, id] = app.state.details?.match(/^([^:]*):(.*)$/s) ?? [];
    const description = app.describers.get(kind)?.(id),
      top = subject === shown ? pane.scrollTop : 0;
    pane.hidden = !description;
    refill(pane, description && contentOf(app, description));
    pane.scrollTop = top;
    shown = subject;
  };
  return {element: pane, draw};
}
