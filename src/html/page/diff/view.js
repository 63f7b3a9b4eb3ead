/** @file What the reader of a comparison has chosen, all of which is in the address. */
import {h, Tooltip} from '../util/dom.js';
import {fragmentOf, parseFragment} from '../query/state.js';

export class View {
  /** @param {import('./comparison.js').Comparison} comparison @param {() => void} draw */
  constructor(comparison, draw) {
    this.comparison = comparison;
    this.draw = draw;
    this.tooltip = new Tooltip();
    this.state = parseFragment(location.hash);
    addEventListener('hashchange', () => this.follow());
  }

  follow() {
    this.state = parseFragment(location.hash);
    this.tooltip.hide();
    this.draw();
  }

  /**
   * @param {import('../query/state.js').State} change
   * @param {boolean} isNewStep In the history.
   */
  go(change, isNewStep = true) {
    const fragment = fragmentOf({...this.state, ...change});
    if (fragment === fragmentOf(this.state)) return;
    history[isNewStep ? 'pushState' : 'replaceState'](null, '', fragment);
    this.follow();
  }

  /** @returns {import('./comparison.js').Weight} */
  get weight() {
    return (this.state.weight ?? this.comparison.facts.metric).startsWith('cpu') ? 'cpu' : 'wall';
  }

  /** @param {string} name */
  matches(name) {
    return name.toLowerCase().includes(this.state.search?.toLowerCase() ?? '');
  }

  /** @param {string} key @param {string} current @param {Record<string, string>} labels */
  choice(key, current, labels) {
    const links = Object.entries(labels).map(([value, label]) => {
      const href = fragmentOf({...this.state, [key]: value});
      return h(
        'a',
        {href, 'aria-current': value === current, 'data-key': `${key} ${value}`},
        label,
      );
    });
    return h('span.choice', {role: 'group', 'aria-label': key}, links);
  }
}
