/** @file Holds the state, and tells the panels when it changes. */
import {h, Tooltip} from '../util/dom.js';
import {Selection} from '../query/selection.js';
import {commandFor, FILTERS, fragmentOf, parseFragment} from '../query/state.js';

/** @typedef {import('../query/state.js').State} State */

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
    /** @type {State} */
    this.state = this.readState();
    this.selection = new Selection(profile, this.filters());
    addEventListener('hashchange', () => this.follow());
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

  follow() {
    this.state = this.readState();
    if (fragmentOf(this.filters()) !== fragmentOf(this.selection.state))
      this.selection = new Selection(this.profile, this.filters());
    this.tooltip.hide();
    this.refresh();
  }

  refresh() {
    for (const listener of this.listeners) listener();
  }

  /** @param {State} change */
  go(change) {
    const fragment = fragmentOf({...this.state, ...change});
    if (fragment !== fragmentOf(this.state)) history.pushState(null, '', fragment);
    this.follow();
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
   * @param {keyof State} key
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
