/** @file Holds the state, and tells the panels when it changes. */
import {h, Tooltip} from '../util/dom.js';
import {Selection} from '../query/selection.js';
import {commandFor, FILTERS, fragmentOf, parseFragment, without} from '../query/state.js';

/** @typedef {import('../query/state.js').State} State */

/** Changes that follow each other this closely are one step in the history. */
const GESTURE_MS = 1000;
/** Browsers limit how often the address may change. */
const ADDRESS_MS = 200;

export class App {
  /** @param {import('../data/data.js').Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.tooltip = new Tooltip();
    /** What is typed in the search box, in lower case. */
    this.search = '';
    /**
     * What panels remember that is not worth a link: sort orders, open rows.
     * @type {Map<string, any>}
     */
    this.memory = new Map();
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
    this.state = this.readState();
    this.selection = this.select(this.filters());
    addEventListener('hashchange', () => {
      this.endGesture();
      this.follow();
    });
  }

  readState() {
    const state = parseFragment(location.hash);
    if (!this.profile.hasEveryStep) state.working = undefined;
    if (!this.profile.hasExactSerialTime) state.serial = undefined;
    if (state.task === undefined && state.region === undefined) state.instance = undefined;
    return state;
  }

  /**
   * While a function's code is shown, every panel is about that function.
   * @returns {State}
   */
  filters() {
    const {state} = this,
      filters = Object.fromEntries(FILTERS.map(key => [key, state[key]]));
    return state.view === 'source' && state.code !== undefined
      ? {...filters, function: state.code}
      : filters;
  }

  /** @param {State} filters */
  select(filters) {
    const MOST_KEPT = 4,
      key = fragmentOf(filters);
    const selection = this.selections.get(key) ?? new Selection(this.profile, filters);
    this.selections.delete(key);
    this.selections = new Map([...this.selections].slice(1 - MOST_KEPT)).set(key, selection);
    return selection;
  }

  /** @param {import('../query/state.js').Filter[]} keys The filters to ignore. */
  selectionWithout(...keys) {
    return this.select({...this.selection.state, ...without(keys)});
  }

  follow() {
    this.state = this.readState();
    this.selection = this.select(this.filters());
    this.tooltip.hide();
    this.refresh();
  }

  refresh() {
    for (const listener of this.listeners) listener();
  }

  /**
   * One step in the history.
   * @param {State} change
   */
  go(change) {
    if (this.gesture.timer) this.writeAddress();
    this.endGesture();
    const fragment = fragmentOf({...this.state, ...change});
    if (fragment !== fragmentOf(this.state)) history.pushState(null, '', fragment);
    this.follow();
  }

  /**
   * For each move of a gesture, such as a drag or typing, which is one step as a whole. It redraws
   * nothing.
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
   * Changes the fragment without a step in the history, and redraws nothing.
   * @param {State} change
   */
  note(change) {
    Object.assign(this.state, change);
    history.replaceState(null, '', fragmentOf(this.state));
  }

  /**
   * @param {State} change
   * @param {import('../util/dom.js').Attributes} attributes
   * @param {import('../util/dom.js').Child[]} children
   */
  link(change, attributes, ...children) {
    return h(
      'a',
      {
        href: fragmentOf({...this.state, ...change}),
        ...attributes,
        onclick: event => {
          if (event.ctrlKey || event.metaKey || event.shiftKey) return;
          event.preventDefault();
          this.go(change);
        },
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
    return h(
      'span.choice',
      {role: 'group', 'aria-label': key},
      options.map(([value, label]) =>
        this.link(
          {[key]: value},
          {'aria-current': value === current, 'data-key': `${key} ${value}`},
          label,
        ),
      ),
    );
  }

  /**
   * The command that gives a panel's table.
   * @param {string[]} words
   */
  command(words) {
    const text = commandFor(this.profile.run.report, words, this.selection.state);
    if (!text) return h('span.command.dim', {}, 'No single command selects this.');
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
    return !this.search || name.toLowerCase().includes(this.search);
  }

  /** @template T @param {string} key @param {T} initial @returns {T} */
  remembered(key, initial) {
    if (!this.memory.has(key)) this.memory.set(key, initial);
    return this.memory.get(key);
  }
}
