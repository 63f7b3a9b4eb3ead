/** @file The search box. It offers what has a matching name, and the panels fade all else. */
import {h, refill} from '../util/dom.js';
import {brief} from '../util/format.js';
import {Selection} from '../query/selection.js';
import {pick, spanText} from '../query/state.js';
import {functionRows} from '../query/tally.js';

/** @typedef {{kind: string, name: string, change: import('../query/state.js').State}} Target */

const MOST_OFFERED = 12;

/** @param {import('../data/data.js').Profile} profile @returns {Target[]} */
function targetsOf(profile) {
  const {markers, run} = profile,
    margin = run.elapsed / 40;
  const firstMarks = new Map(
    [...markers.name.entries()].reverse().map(([row, name]) => [name, row]),
  );
  /** @type {(kind: string, name: string, change: Target['change']) => Target} */
  const target = (kind, name, change) => ({kind, name, change});
  return [
    ...profile.taskNodes.map(({path}) => target('task', path, {view: 'tasks', ...pick.task(path)})),
    ...profile.locks.map(({name}) => target('lock', name, {view: 'locks', lock: name})),
    ...profile.regions.map(({selector}) =>
      target('region', selector, {view: 'regions', ...pick.region(selector)}),
    ),
    ...functionRows(new Selection(profile, {}))
      .sort((a, b) => b.wall_self - a.wall_self || b.wall - a.wall)
      .map(row => target('function', row.function, pick.code(profile.functions[row.id].selector))),
    ...profile.threads
      .filter(({isShown}) => isShown)
      .map(({name, tid}) => target('thread', `${name} (${tid})`, {thread: `${tid}`})),
    ...[...firstMarks].map(([name, row]) =>
      target('mark', name, {
        zoom: spanText(Math.max(markers.begin[row] - margin, 0), markers.end[row] + margin),
      }),
    ),
  ];
}

/** @param {import('../widgets/app.js').App} app */
export function searchBox(app) {
  /** @type {Target[] | undefined} */
  let targets;
  /** @type {Target[]} */
  let offered = [];
  let current = 0;
  const list = h('ul', {id: 'offers', role: 'listbox', hidden: true});
  const input = /** @type {HTMLInputElement} */ (
    h('input', {
      type: 'search',
      placeholder: 'Search  ( / )',
      role: 'combobox',
      'aria-label': 'Search functions, tasks, locks, regions, threads and marks',
      'aria-controls': 'offers',
      spellcheck: 'false',
      oninput: () => look(input.value),
      onblur: () => offer([]),
      onkeydown: onKey,
    })
  );

  /** @param {Target[]} found */
  function offer(found) {
    offered = found;
    list.hidden = !found.length;
    input.setAttribute('aria-expanded', `${!list.hidden}`);
    input.setAttribute('aria-activedescendant', found.length ? `offer-${current}` : '');
    refill(
      list,
      found.map((target, at) =>
        h(
          'li',
          {
            id: `offer-${at}`,
            role: 'option',
            'aria-selected': `${at === current}`,
            title: target.name,
            onmousedown: () => choose(target),
          },
          h('span.dim', {}, target.kind),
          brief(target.name),
        ),
      ),
    );
  }

  /** @param {string} text */
  function look(text) {
    input.value = text;
    app.search = text.trim().toLowerCase();
    current = 0;
    offer(
      app.search
        ? (targets ??= targetsOf(app.profile))
            .filter(({name}) => app.matches(name))
            .slice(0, MOST_OFFERED)
        : [],
    );
    app.refresh();
  }

  /** @param {Target} target */
  function choose({change}) {
    look('');
    app.go(change);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.key === 'Escape') look('');
    if (!offered.length || !['Enter', 'ArrowDown', 'ArrowUp'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Enter') return choose(offered[current]);
    current = (current + (event.key === 'ArrowDown' ? 1 : offered.length - 1)) % offered.length;
    offer(offered);
  }

  addEventListener('keydown', event => {
    if (event.key !== '/' || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  return h('div.search', {}, input, list);
}
