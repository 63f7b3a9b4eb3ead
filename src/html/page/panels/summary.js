/** @file The first panel: what to look at, where the real time went, and how parallel it was. */
import {functionActions, functionColumns, minor, NOTHING_SELECTED} from '../widgets/cells.js';
import {h} from '../util/dom.js';
import {duration, percent} from '../util/format.js';
import {evidenceOf} from '../query/findings.js';
import {fragmentOf} from '../query/state.js';
import {renderTable} from '../widgets/table.js';
import {functionRows} from '../query/tally.js';

/** @typedef {import('../widgets/app.js').App} App */

const MOST_FINDINGS = 4;
/** @type {Record<string, string>} */
const EVIDENCE = {source: 'its code', tree: 'the call tree'};

/** @param {App} app */
function findings(app) {
  const {profile} = app,
    isNarrowed = fragmentOf(app.selection.state) !== '#';
  const shown = profile.findings.slice(0, app.state['rows.findings'] ? undefined : MOST_FINDINGS);
  return h(
    'section.findings',
    {},
    h(
      'header',
      {},
      h('h2', {}, 'Look at first'),
      isNarrowed && h('span.dim', {}, 'in the whole run'),
    ),
    profile.findings.length
      ? h(
          'ol',
          {},
          shown.map(({id, text, command}) => {
            const state = evidenceOf(profile, id),
              view = state.view ?? '';
            return h(
              'li',
              {},
              app.link(
                state,
                {title: command},
                text.replace(/(\d) (?=[mu]?s\b)/g, '$1\u00a0'),
                ' ',
                h('span', {}, `See ${EVIDENCE[view] ?? `the ${view}`}\u00a0→`),
              ),
            );
          }),
        )
      : h('p.empty', {}, 'Nothing stands out.'),
    shown.length < profile.findings.length &&
      h(
        'button.more',
        {onclick: () => app.go({'rows.findings': 'all'})},
        `Show ${profile.findings.length - shown.length} more`,
      ),
    Boolean(profile.run.assumptions) && h('p.dim.trust', {}, profile.run.assumptions),
  );
}

/**
 * With many threads, neighbouring counts share a bar.
 * @param {App} app
 */
function working(app) {
  const MOST = 6,
    {byWorking, total} = app.selection;
  let end = byWorking.length;
  while (end > 2 && !(byWorking[end - 1] >= total.wall / 200)) end--;
  const stride = end <= MOST ? 1 : Math.ceil((end - 2) / (MOST - 2)),
    none = app.profile.run.hasEscapes ? 'none recorded' : 'none',
    rows = [];
  for (let first = 0, last; first < end; first = last + 1) {
    last = first < 2 ? first : Math.min(first + stride, end) - 1;
    const ns = byWorking.slice(first, last + 1).reduce((sum, each) => sum + each, 0);
    const name = !first ? none : first === last ? `${first}` : `${first}–${last}`;
    if (ns < total.wall / 200) continue;
    rows.push(
      first === last && app.profile.hasEveryStep
        ? app.link({working: `${first}`}, {title: 'Only this time'}, name)
        : h('span', {}, name),
      h(
        'span.meter',
        {},
        h('span', {
          style:
            `width: ${(100 * ns) / total.wall}%; ` +
            `background: var(--${first ? 'running' : 'idle'})`,
        }),
      ),
      h('span', {}, duration(ns)),
      h('span.dim', {}, percent(ns, total.wall)),
    );
  }
  return (
    total.wall > 0 &&
    // One rank's long wait has no one count of working threads.
    app.profile.processes.every(({rank}) => rank < 0) &&
    h('section', {}, h('header', {}, h('h2', {}, 'Threads working')), h('div.working', {}, rows))
  );
}

/** @param {App} app */
export function summaryPanel(app) {
  const {run, warnings} = app.profile,
    {total} = app.selection,
    [name, spread] = functionColumns(app);
  const rows = functionRows(app.selection).filter(row => row.wall_self > 0);
  return h(
    'div.summary',
    {},
    h(
      'div',
      {},
      findings(app),
      warnings.length > 0 &&
        h(
          'ul.warnings',
          {},
          warnings.map(text => h('li', {}, text)),
        ),
      working(app),
      h(
        'p.dim.trust',
        {},
        run.sampling,
        h('br'),
        `Recorded ${run.started}${run.host && ` on ${run.host}`}.`,
      ),
    ),
    renderTable(app, {
      title: `Where ${total.wall ? duration(total.wall) : 'the time'} went`,
      words: ['functions'],
      key: 'summary',
      rows,
      whole: total.wall,
      ...functionActions(app),
      limit: 12,
      empty: NOTHING_SELECTED,
      columns: [
        {name: 'wall_self', hasBar: true},
        name,
        'cpu_self',
        minor('threads', 'some room'),
        minor(spread),
      ],
    }),
  );
}
