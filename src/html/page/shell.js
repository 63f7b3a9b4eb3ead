/** @file The frame around the panels: the heading, the selection, the tabs and the help. */
import {definitions, h, refill, titledButton} from './util/dom.js';
import {brief, counted, duration, instant} from './util/format.js';
import {PANELS} from './panels/panel_list.js';
import {searchBox} from './panels/search.js';
import {FILTERS, pick, without} from './query/state.js';
import {detailsPane} from './details/pane.js';
import {functionRows} from './query/tally.js';
import {Timeline} from './timeline/timeline.js';

/** @typedef {import('./widgets/app.js').App} App */

const KEYS = [
  ['Drag', 'select a range of time'],
  ['Click', 'pick a thread, task, lock or instance'],
  ['Double-click', 'zoom to it'],
  ['Wheel, W, S', 'zoom the timeline'],
  ['Shift+wheel, Shift+drag, A, D', 'pan it'],
  ['Wheel over the names', 'scroll its tracks'],
  ['↑ ↓ ← →', 'move among tracks and bars, or frames'],
  ['Enter', 'pick the bar, or zoom to the frame'],
  ['C', "open a frame's code"],
  ['R', 'select the range in view'],
  ['F, 0', 'zoom to the selection, or out to the whole run'],
  ['Esc', 'clear the selection'],
  ['1 to 9', 'choose a panel'],
  ['/', 'search'],
];

/** @param {App} app */
function chips(app) {
  const {state} = app,
    {range, hasThread} = app.selection,
    number = state.instance ? ` #${state.instance}` : '';
  const threads = app.profile.threads.filter(({id}) => hasThread[id]);
  const step = range ? (range[1] - range[0]) / 100 : 0;
  const labels = {
    time:
      range &&
      `${instant(range[0], step)} – ${instant(range[1], step)} (${duration(range[1] - range[0])})`,
    thread: threads.length > 1 ? counted(threads.length, 'thread') : threads[0]?.name,
    process: app.profile.processes.find(({pid}) => `${pid}` === state.process)?.name,
    task: state.task + number,
    region: state.region + (state.task === undefined ? number : ''),
  };
  const set = FILTERS.filter(key => key !== 'instance' && state[key] !== undefined);
  if (!set.length)
    return h('span.dim', {}, 'Drag on the timeline, or click a thread, to narrow every panel.');
  return [
    ...set.map(key => {
      const label = labels[/** @type {keyof labels} */ (key)] ?? state[key] ?? '';
      return app.link(
        without(key === 'task' || key === 'region' ? [key, 'instance'] : [key]),
        {class: 'chip', title: `Remove: ${label}`},
        h('span.dim', {}, key),
        h('b', {}, brief(label)),
        '×',
      );
    }),
    app.link(pick.nothing(), {class: 'clear'}, 'Clear'),
  ];
}

/**
 * With nothing to show yet, the source panel shows the costliest function.
 * @param {App} app
 * @param {string} view
 */
function changeTo(app, view) {
  if (view !== 'source' || app.state.code !== undefined || app.state.file !== undefined)
    return {view};
  const {functions} = app.profile,
    rows = functionRows(app.selection).sort((a, b) => b.wall_self - a.wall_self);
  const top = rows.find(({id}) => functions[id].line && !functions[id].isSystem) ?? rows[0];
  return pick.code(app.state.function ?? functions[top?.id ?? 0].selector);
}

/** @param {App} app */
function heading(app) {
  const {run} = app.profile,
    root = document.documentElement,
    dark = matchMedia('(prefers-color-scheme: dark)');
  /** @param {boolean} isDark */
  const setTheme = isDark => {
    root.dataset.theme = isDark ? 'dark' : 'light';
    app.refresh();
  };
  setTheme(dark.matches);
  dark.addEventListener('change', () => setTheme(dark.matches));
  const help = /** @type {HTMLDialogElement} */ (
    h(
      'dialog',
      {'aria-label': 'Mouse and keys', onclick: () => help.close()},
      h('h2', {}, 'Mouse and keys'),
      definitions(KEYS),
    )
  );
  return h(
    'header.top',
    {},
    h('span.brand', {}, 'hotwait'),
    h('h1', {title: run.command}, run.label || run.command),
    h('span.outcome', {title: run.outcome}, run.outcome),
    searchBox(app),
    titledButton('◐', 'Light or dark', () => setTheme(root.dataset.theme !== 'dark')),
    titledButton('?', 'Mouse and keys', () => help.showModal()),
    help,
  );
}

/** @param {App} app */
function notices({profile: {run}}) {
  const filters = run.report
    .replace('hotwait report summary', '')
    .replace(/ -r ('[^']*'|\S)+/, '')
    .trim();
  return [
    filters && h('p.notice', {}, 'This page holds only what passes ', h('code', {}, filters), '.'),
    run.bin > 0 &&
      h(
        'p.notice',
        {},
        'This run is large, so the page is thinned: events ' +
          `briefer than ${duration(run.bin)} may be merged. ` +
          'Totals are exact; a range of time is right to within that at its ends. ' +
          'For full detail, export a part with --time.',
      ),
  ];
}

/** Keeps the picked line in sight, and else the place that the reader had scrolled to. */
function scrollListings(/** @type {HTMLElement} */ panel, /** @type {number[]} */ before) {
  panel.querySelectorAll('.listing').forEach((listing, at) => {
    listing.scrollTop = before[at] ?? 0;
    const row = listing.querySelector('.picked, .focus');
    if (
      row instanceof HTMLElement &&
      (row.offsetTop < listing.scrollTop + 24 ||
        row.offsetTop > listing.scrollTop + listing.clientHeight - 60)
    )
      listing.scrollTop = row.offsetTop - listing.clientHeight / 2;
  });
}

/** @param {App} app */
export function showPage(app) {
  const panels = PANELS.filter(({isOffered}) => isOffered?.(app.profile) ?? true);
  const tabs = h('nav', {'aria-label': 'Panels'}),
    selected = h('div.selected'),
    panel = h('main');
  const timeline = new Timeline(app);
  document.title = `${app.profile.run.label || app.profile.run.command} – hotwait`;
  refill(
    document.body,
    heading(app),
    notices(app),
    timeline.element,
    h('div.middle', {}, tabs, selected),
    h('div.lower', {}, panel, detailsPane(app)),
    app.tooltip.element,
  );
  let shown = '';
  app.listeners.push(
    () => {
      const current = panels.find(({view}) => view === app.state.view) ?? panels[0];
      const subject = `${current.view} ${app.state.code} ${app.state.file}`,
        isSame = subject === shown;
      const top = panel.scrollTop,
        tops = [...panel.querySelectorAll('.listing')].map(listing => listing.scrollTop);
      refill(
        tabs,
        panels.map(({view, title}) =>
          h(
            'button',
            {
              'aria-current': view === current.view && 'page',
              'data-key': view,
              onclick: () => app.go(changeTo(app, view)),
            },
            title,
          ),
        ),
      );
      refill(selected, chips(app));
      refill(panel, current.render(app));
      panel.scrollTop = isSame ? top : 0;
      scrollListings(panel, isSame ? tops : []);
      shown = subject;
    },
    () => timeline.follow(),
  );
  addEventListener('keydown', event => {
    if (
      (event.target instanceof HTMLInputElement && event.target.type === 'search') ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      event.defaultPrevented ||
      document.querySelector('dialog[open]')
    )
      return;
    const numbered = panels[Number(event.key) - 1];
    if (numbered) app.go(changeTo(app, numbered.view));
    else if (event.key === 'Escape') app.go(pick.nothing());
    else timeline.input.onViewKey(event);
  });
  app.refresh();
}
