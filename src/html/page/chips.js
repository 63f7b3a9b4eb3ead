/** @file Shows the filters that are set, each as a link that removes it. */
import {h} from './util/dom.js';
import {brief, counted, duration, instant} from './util/format.js';
import {FILTERS, pick} from './query/state.js';

/** @param {import('./widgets/app.js').App} app @returns {import('./query/state.js').State} */
function labelsOf({state, profile, selection: {range, hasThread}}) {
  const number = state.instance ? ` #${state.instance}` : '',
    step = range ? (range[1] - range[0]) / 100 : 0,
    threads = profile.threads.filter(({id}) => hasThread[id]);
  return {
    ...state,
    time: range ? `${instant(range[0], step)} – ${instant(range[1], step)}` : state.time,
    thread:
      threads.length > 1 ? counted(threads.length, 'thread') : (threads[0]?.name ?? state.thread),
    process: profile.processes.find(({pid}) => `${pid}` === state.process)?.name ?? state.process,
    task: state.task + number,
    region: state.region + (state.task === undefined ? number : ''),
  };
}

/** @param {import('./widgets/app.js').App} app */
export function chips(app) {
  const set = FILTERS.filter(key => key !== 'instance' && app.state[key] !== undefined),
    labels = labelsOf(app);
  if (!set.length) return h('span.dim.hint', {}, 'Drag on the timeline to narrow every panel.');
  return [
    ...set.map(key =>
      app.link(
        app.removal(key),
        {class: 'chip', title: `Remove: ${labels[key]}`},
        h('span.dim', {}, key),
        h('b', {}, brief(labels[key] ?? '')),
        '×',
      ),
    ),
    h(
      'span.dim.total',
      {title: 'The real time that is selected'},
      duration(app.selection.total.wall),
    ),
    app.link(pick.nothing(), {class: 'clear'}, 'Clear'),
  ];
}
