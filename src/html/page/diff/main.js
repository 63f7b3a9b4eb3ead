/** @file Starts the page of a comparison. */
import {start} from '../data/start.js';
import {definitions, h, refill, titledButton} from '../util/dom.js';
import {changeFlame} from './change_flame.js';
import {changeTable} from './change_table.js';
import {Comparison} from './comparison.js';
import {View} from './view.js';

/** @param {Comparison} comparison */
function overview({facts, warnings}) {
  const look = facts.direction > 0 ? 'grew' : facts.direction < 0 ? 'shrank' : '';
  return h(
    'section.runs',
    {},
    facts.verdict && h(`h2.${look}`, {}, facts.verdict),
    definitions([
      ['old', facts.old],
      ['new', facts.new],
    ]),
    facts.filters && h('p', {}, 'Only what passes ', h('code', {}, facts.filters.trim()), '.'),
    facts.caveat &&
      h(
        'p.dim',
        {},
        facts.caveat.split('`').map((part, at) => (at % 2 ? h('code', {}, part) : part)),
      ),
    warnings.length > 0 &&
      h(
        'ul.warnings',
        {},
        warnings.map(text => h('li', {}, text)),
      ),
  );
}

start(sheets => {
  const comparison = new Comparison(sheets),
    {oldLabel, newLabel} = comparison.facts,
    view = new View(comparison, draw),
    root = document.documentElement,
    dark = matchMedia('(prefers-color-scheme: dark)'),
    body = h('main.diff');
  const search = /** @type {HTMLInputElement} */ (
    h('input', {
      type: 'search',
      placeholder: 'Search',
      'aria-label': 'Search names',
      oninput: () => view.go({search: search.value || undefined}, !view.state.search),
    })
  );
  function draw() {
    root.dataset.theme = view.state.theme ?? (dark.matches ? 'dark' : 'light');
    if (search.value !== (view.state.search ?? '')) search.value = view.state.search ?? '';
    const hasCalls = comparison.calls.length > 1;
    refill(body, overview(comparison), changeTable(view), hasCalls && changeFlame(view));
  }
  document.title = `${oldLabel} → ${newLabel} – hotwait`;
  refill(
    document.body,
    h(
      'header.top',
      {},
      h('span.brand', {}, 'hotwait'),
      h('h1', {}, `${oldLabel} → ${newLabel}`),
      h('span.outcome'),
      h('div.search', {}, search),
      titledButton('◐', 'Light or dark', () =>
        view.go({theme: root.dataset.theme === 'dark' ? 'light' : 'dark'}),
      ),
    ),
    body,
    view.tooltip.element,
  );
  dark.addEventListener('change', draw);
  draw();
});
