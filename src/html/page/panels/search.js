/**
 * @file The search box. It counts the open panel's matches and goes through them, and it offers
 *   whatever in the page has a matching name.
 */
import {h, refill, titledButton} from '../util/dom.js';
import {brief, counted, duration, grouped, percent} from '../util/format.js';
import {spanText} from '../query/state.js';
import {functionRows} from '../query/tally.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {{kind: string, name: string, change: import('../query/state.js').State}} Target */

const MOST_OFFERED = 8;

/** @param {App} app @returns {Target[]} */
function targetsOf(app) {
  const {markers, run, taskNodes, locks, regions, functions, threads} = app.profile,
    margin = run.elapsed / 40;
  const firstMarks = new Map(
    [...markers.name.entries()].reverse().map(([row, name]) => [name, row]),
  );
  /** @type {(kind: string, name: string, id: string | number) => Target} */
  const target = (kind, name, id) => ({kind, name, change: {details: `${kind}:${id}`}});
  return [
    ...taskNodes.map(({path, id}) => target('task', path, id)),
    ...locks.map(({name}) => target('lock', name, name)),
    ...regions.map(({selector, id}) => target('region', selector, id)),
    ...[...functionRows(app.select({}))]
      .sort((a, b) => b.wall_self - a.wall_self || b.wall - a.wall)
      .map(row => target('function', row.function, functions[row.id].key)),
    ...threads
      .filter(({isShown}) => isShown)
      .map(({name, tid}) => target('thread', `${name} (${tid})`, tid)),
    ...[...firstMarks].map(([name, row]) => ({
      kind: 'mark',
      name,
      change: {zoom: spanText(Math.max(markers.begin[row] - margin, 0), markers.end[row] + margin)},
    })),
  ];
}

/** @param {App} app */
function countText({found, state}) {
  if (!found) return '';
  if (!found.count) return 'No match in this panel';
  const {count, total} = found,
    current = Number(state.match);
  const place =
    current >= 1 && current <= count
      ? `${current} of ${grouped(count)}`
      : counted(count, 'match', 'matches');
  if (!total?.ns) return place;
  const share = total.whole ? ` (${percent(total.ns, total.whole)})` : '';
  return `${place} · ${total.name.replace('_', ' ')} ${duration(total.ns)}${share}`;
}

export class SearchBox {
  /** @param {App} app @param {() => void} leave Gives the focus to the panel. */
  constructor(app, leave) {
    this.app = app;
    this.leave = leave;
    /** @type {Target[] | undefined} */
    this.targets = undefined;
    /** @type {Target[]} */
    this.offered = [];
    /** Among the offers; or -1. */
    this.chosen = -1;
    this.list = h('ul', {id: 'offers', role: 'listbox', hidden: true});
    this.count = h('output.dim');
    this.input = /** @type {HTMLInputElement} */ (
      h('input', {
        type: 'search',
        placeholder: 'Search  ( / )',
        role: 'combobox',
        'aria-label': 'Search the panel, and all names',
        'aria-controls': 'offers',
        'aria-expanded': 'false',
        spellcheck: 'false',
        oninput: () => this.look(),
        onblur: () => this.offer([]),
        onkeydown: event => this.onKey(event),
      })
    );
    this.steps = h(
      'span.buttons',
      {},
      titledButton('‹', 'The match before (Shift+N)', () => this.advance(-1)),
      titledButton('›', 'The next match (N)', () => this.advance(1)),
    );
    this.element = h('div.search', {}, this.count, this.steps, this.input, this.list);
  }

  /** After the panel has been drawn. */
  follow() {
    const {state, found} = this.app;
    if (this.input.value !== (state.search ?? '')) this.input.value = state.search ?? '';
    this.count.textContent = countText(this.app);
    this.steps.hidden = !found?.count;
  }

  focus() {
    this.input.focus();
    this.input.select();
  }

  /** @param {number} step */
  advance(step) {
    const {app} = this,
      count = app.found?.count;
    if (!count) return;
    const current = Number(app.state.match) || (step > 0 ? 0 : 1),
      index = (((current - 1 + step) % count) + count) % count;
    app.step({match: `${index + 1}`, ...app.found?.reveal?.(index)});
  }

  /** @param {Target[]} found */
  offer(found, chosen = -1) {
    const {input, list} = this;
    Object.assign(this, {offered: found, chosen});
    list.hidden = !found.length;
    input.setAttribute('aria-expanded', `${!list.hidden}`);
    input.setAttribute('aria-activedescendant', chosen < 0 ? '' : `offer-${chosen}`);
    refill(
      list,
      found.map((target, at) =>
        h(
          'li',
          {
            id: `offer-${at}`,
            role: 'option',
            'aria-selected': `${at === chosen}`,
            title: target.name,
            onmousedown: () => this.choose(target),
          },
          h('span.dim', {}, target.kind),
          brief(target.name),
        ),
      ),
    );
  }

  look() {
    const {app} = this;
    app.step({search: this.input.value || undefined, match: undefined});
    const all = app.search ? (this.targets ??= targetsOf(app)) : [];
    this.offer(all.filter(({name}) => app.matches(name)).slice(0, MOST_OFFERED));
  }

  /** @param {Target} target */
  choose({change}) {
    this.app.go({...change, search: undefined, match: undefined});
    this.leave();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const {app, offered, chosen} = this;
    if (event.key === 'Escape') {
      app.go({search: undefined, match: undefined});
      this.leave();
    } else if (event.key === 'Enter' && offered.length && (chosen >= 0 || !app.found?.count)) {
      this.choose(offered[Math.max(chosen, 0)]);
    } else if (event.key === 'Enter') {
      this.advance(event.shiftKey ? -1 : 1);
      this.leave();
    } else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') {
      const next = event.key === 'ArrowDown' ? chosen + 1 : Math.max(chosen, 0) - 1;
      if (offered.length) this.offer(offered, (next + offered.length) % offered.length);
    } else {
      return;
    }
    event.preventDefault();
  }
}
