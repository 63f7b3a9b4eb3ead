/** @file Holds the state, keeps it in the address, and tells the panels when it changes. */
import {h, Tooltip} from '../util/dom.js';
import {faultOf, searcherFor} from '../query/names.js';
import {Selection} from '../query/selection.js';
import {commandFor, FILTERS, fragmentOf, parseFragment, without} from '../query/state.js';
import {rove} from './roving.js';

/** @typedef {import('../query/state.js').State} State */
/**
 * What the search finds in the open panel.
 * @typedef {object} Found
 * @property {number} count
 * @property {{ns: number, whole: number, name: string}} [total]
 * @property {(index: number) => State} [reveal] The change that brings a match into view.
 */

/** Changes that follow each other this closely are one step in the history. */
const GESTURE_MS = 1000;
/** Browsers limit how often the address may change. */
const ADDRESS_MS = 200;

export class App {
  /** @param {import('../data/data.js').Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.tooltip = new Tooltip();
    /** @type {(() => void)[]} */
    this.listeners = [];
    /**
     * By kind: what the details pane shows for `details=KIND:ID`.
     * @type {Map<string, (id: string) => import('../util/dom.js').Description | null>}
     */
    this.describers = new Map();
    this.gesture = {keys: '', time: 0, timer: 0};
    /**
     * Those that were last used, by their filters.
     * @type {Map<string, Selection>}
     */
    this.selections = new Map();
    /** @type {State} */
    this.state = {};
    /** @type {string[]} Why filters that were asked for are not applied. */
    this.faults = [];
    this.search = '';
    this.searcher = searcherFor('');
    /** @type {Found | null} Null while the panel has searched nothing. */
    this.found = null;
    this.selection = this.take(parseFragment(location.hash));
    addEventListener('hashchange', () => {
      this.endGesture();
      this.show(parseFragment(location.hash));
    });
  }

  /**
   * Makes a state the current one, without the filters that cannot be applied.
   * @param {State} state
   */
  take(state) {
    this.faults = [];
    for (const key of FILTERS) {
      const isNew = state[key] !== this.state[key] || key === 'instance',
        fault = isNew && faultOf(this.profile, state, key);
      if (!fault) continue;
      this.faults.push(`${key}=${state[key]} is ignored: ${fault}.`);
      state[key] = undefined;
    }
    this.state = state;
    this.search = state.search?.trim() ?? '';
    this.searcher = searcherFor(this.search);
    return this.select(Object.fromEntries(FILTERS.map(key => [key, state[key]])));
  }

  /** @param {State} state */
  show(state) {
    this.selection = this.take(state);
    this.tooltip.hide();
    this.refresh();
  }

  refresh() {
    this.found = null;
    for (const listener of this.listeners) listener();
  }

  /** @param {State} filters */
  select(filters) {
    const MOST_KEPT = 6,
      key = fragmentOf(filters);
    const selection = this.selections.get(key) ?? new Selection(this.profile, filters);
    this.selections.delete(key);
    this.selections = new Map([...this.selections].slice(1 - MOST_KEPT)).set(key, selection);
    return selection;
  }

  /** @param {...import('../query/state.js').Filter} keys The filters to ignore. */
  selectionWithout(...keys) {
    return this.select({...this.selection.state, ...this.removal(...keys)});
  }

  /**
   * The change that removes filters. An instance goes with the task or region that it is of.
   * @param {...string} keys
   */
  removal(...keys) {
    const owner = this.state.task === undefined ? 'region' : 'task';
    return without(keys.includes(owner) ? [...keys, 'instance'] : keys);
  }

  /**
   * One step in the history.
   * @param {State} change
   */
  go(change) {
    if (this.gesture.timer) this.writeAddress();
    this.endGesture();
    const state = {...this.state, ...change};
    if (this.faults.length || fragmentOf(state) !== fragmentOf(this.state))
      history.pushState(null, '', fragmentOf(state));
    this.show(state);
  }

  /**
   * For each move of a gesture, such as a drag or typing, which is one step as a whole. It redraws
   * nothing, and is not for filters.
   * @param {State} change
   */
  adjust(change) {
    const {gesture} = this,
      keys = Object.keys(change).join(),
      fragment = fragmentOf({...this.state, ...change});
    if (fragment === fragmentOf(this.state)) return;
    if (keys !== gesture.keys || performance.now() - gesture.time > GESTURE_MS) {
      if (gesture.timer) this.writeAddress();
      history.pushState(null, '', fragment);
    } else {
      gesture.timer ||= setTimeout(() => this.writeAddress(), ADDRESS_MS);
    }
    Object.assign(gesture, {keys, time: performance.now()});
    Object.assign(this.state, change);
  }

  /**
   * As `adjust`, but it redraws: for a key that may be held down.
   * @param {State} change
   */
  step(change) {
    this.adjust(change);
    this.show(this.state);
  }

  writeAddress() {
    clearTimeout(this.gesture.timer);
    this.gesture.timer = 0;
    history.replaceState(null, '', fragmentOf(this.state));
  }

  endGesture() {
    clearTimeout(this.gesture.timer);
    this.gesture = {keys: '', time: 0, timer: 0};
  }

  /**
   * @param {State} change
   * @param {import('../util/dom.js').Attributes} attributes
   * @param {import('../util/dom.js').Child[]} children
   */
  link(change, attributes, ...children) {
    /** @param {Event} event The timeline may have moved since the link was made. */
    const update = event =>
      /** @type {Element} */ (event.currentTarget).setAttribute('href', address());
    const address = () => fragmentOf({...this.state, ...change});
    return h(
      'a',
      {
        href: address(),
        onpointerdown: update,
        onclick: event => {
          if (event.ctrlKey || event.metaKey || event.shiftKey) return;
          event.preventDefault();
          this.go(change);
        },
        ...attributes,
      },
      children,
    );
  }

  /**
   * Links of which one is current.
   * @param {string} key
   * @param {[string | undefined, string][]} options
   */
  choice(key, options, current = this.state[key]) {
    const links = options.map(([value, label]) =>
      this.link(
        {[key]: value},
        {'aria-current': value === current, 'data-key': `${key} ${value}`},
        label,
      ),
    );
    return rove(h('span.choice', {role: 'group', 'aria-label': key}, links), 'a', 'across');
  }

  /**
   * The command that gives a panel's table.
   * @param {string[] | null} words Null if there is none. @param {State} filters
   */
  command(words, filters = this.selection.state) {
    const asked = this.profile.functionByKey.get(filters.function ?? '');
    const text =
      words && asked?.key === asked?.selector && commandFor(this.profile.run, words, filters);
    if (!text) return h('span.command.dim', {}, 'No single command gives this.');
    const code = h('code', {title: text}, text);
    const copy = h(
      'button',
      {
        title: 'Copy the command that gives these numbers',
        onclick: async () => {
          getSelection()?.selectAllChildren(code);
          copy.textContent =
            (await navigator.clipboard?.writeText(text).then(
              () => 'Copied',
              () => null,
            )) ?? 'Press Ctrl+C';
        },
      },
      'Copy',
    );
    return h('span.command', {}, code, copy);
  }

  /** @param {string} name Any matches while nothing is typed. */
  matches(name) {
    return !this.search || this.searcher(name);
  }

  /**
   * Tells the search box of matches, after those of the tables above.
   * @param {Found} found @returns {number} Which of them the user has gone to, or -1.
   */
  report(found) {
    const before = this.found?.count ?? 0,
      current = Number(this.state.match) - 1 - before;
    this.found = before ? {...this.found, count: before + found.count} : found;
    return Number.isInteger(current) && current >= 0 && current < found.count ? current : -1;
  }
}
