/** @file The flame graph. Its frames are elements, so that text, focus and search come for free. */
import {CallTree} from '../query/call_tree.js';
import {colorOf, h, refill} from '../util/dom.js';
import {brief, briefest, duration, percent, place} from '../util/format.js';
import {pick} from '../query/state.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../query/call_tree.js').Frame} Frame */

const ROW_HEIGHT = 21,
  LEAST_SHARE = 1 / 700;

class Flame {
  /** @param {App} app @param {'wall' | 'cpu' | 'wait'} weight @param {boolean} isInverted */
  constructor(app, weight, isInverted) {
    this.app = app;
    this.weight = weight;
    this.isInverted = isInverted;
    this.tree = new CallTree(app.selection, weight, isInverted);
    /**
     * The functions down to the frame that fills the width.
     * @type {{ids: number[]}}
     */
    this.zoom = app.remembered(`flame ${isInverted}`, {ids: []});
    this.top = this.zoom.ids.reduce(
      (frame, id) => this.tree.childrenOf(frame).find(child => child.id === id) ?? frame,
      this.tree.root,
    );
    /** @type {Map<Frame, HTMLElement>} */
    this.elements = new Map();
    this.graph = h('div.flame', {
      role: 'group',
      'aria-label': 'Flame graph. Arrows move, Enter zooms, C opens the code.',
      onmouseleave: () => app.tooltip.hide(),
    });
    this.actions = h('span.actions');
    this.draw();
  }

  /** @param {Frame} frame @returns {import('../util/dom.js').Description} */
  describe(frame) {
    const {root} = this.tree,
      called = this.app.profile.functions[frame.id];
    const own = this.tree
      .childrenOf(frame)
      .reduce((rest, child) => rest - child.amount, frame.amount);
    return {
      title: called ? brief(called.name, 300) : 'All that is selected',
      hint: called && 'Click to zoom; double-click for its source.',
      facts: [
        [this.weight, `${duration(frame.amount)} (${percent(frame.amount, root.amount)})`],
        ['its own', !this.isInverted && called && own >= 1 ? duration(own) : ''],
        ['module', called?.module],
        ['source', called?.file && place(called.file, called.line)],
      ],
    };
  }

  /** @param {Frame} frame */
  zoomTo(frame) {
    this.top = frame;
    this.zoom.ids = [];
    for (let at = frame; at.parent; at = at.parent) this.zoom.ids.unshift(at.id);
    this.draw();
    this.elements.get(frame)?.focus({preventScroll: true});
  }

  /** @param {KeyboardEvent} event @param {Frame} frame */
  onKey(event, frame) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const siblings = frame.parent ? this.tree.childrenOf(frame.parent) : [],
      at = siblings.indexOf(frame);
    const moves = {
      ArrowUp: frame.parent,
      ArrowDown: this.tree.childrenOf(frame)[0],
      ArrowLeft: siblings[at - 1],
      ArrowRight: siblings[at + 1],
    };
    if (event.key === 'c') this.openSource(frame);
    if (!(event.key in moves)) return;
    event.preventDefault();
    const next = moves[/** @type {keyof moves} */ (event.key)],
      element = next && this.elements.get(next);
    if (!element) return;
    element.focus();
    const {left, bottom} = element.getBoundingClientRect();
    this.app.tooltip.show(this.describe(next), left, bottom - 12);
  }

  /** @param {Frame} frame */
  openSource({id}) {
    if (id >= 0) this.app.go(pick.code(this.app.profile.functions[id].selector));
  }

  /** @param {Frame} frame @param {number} depth @param {number} left @param {number} width */
  add(frame, depth, left, width) {
    const {app} = this,
      called = app.profile.functions[frame.id];
    const found = !app.search ? '' : called && app.matches(called.name) ? 'found' : 'faded';
    const pixels = width * innerWidth,
      long = brief(called?.name ?? 'all', pixels / 7);
    const name = 7 * long.length > pixels ? briefest(long) : long;
    this.elements.set(
      frame,
      h(
        `button.${found}.${depth < this.zoom.ids.length && width === 1 ? 'above' : ''}`,
        {
          style:
            `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * ROW_HEIGHT}px; ` +
            `--color: var(--${colorOf(called)})`,
          tabindex: frame === this.top ? 0 : -1,
          'data-depth': depth,
          'data-value': Math.round(frame.amount) / 1e9,
          'aria-label': called?.name,
          onclick: event => (event.detail > 1 ? this.openSource(this.top) : this.zoomTo(frame)),
          onmousemove: event =>
            app.tooltip.show(this.describe(frame), event.clientX, event.clientY),
          onkeydown: event => this.onKey(event, frame),
          onblur: () => app.tooltip.hide(),
        },
        pixels > 34 && name,
        pixels > 7 * name.length + 70 && h('span', {}, duration(frame.amount)),
      ),
    );
  }

  draw() {
    const {app, top} = this,
      above = [];
    this.elements.clear();
    for (let frame = top.parent; frame; frame = frame.parent) above.unshift(frame);
    above.forEach((frame, depth) => this.add(frame, depth, 0, 1));
    let deepest = 0;
    for (const waiting = [{frame: top, depth: above.length, left: 0}]; waiting.length;) {
      const {frame, depth, left} = waiting.splice(-1)[0];
      this.add(frame, depth, left, frame.amount / top.amount);
      deepest = Math.max(deepest, depth);
      let next = left;
      for (const child of this.tree.childrenOf(frame)) {
        if (child.amount < top.amount * LEAST_SHARE) break;
        waiting.push({frame: child, depth: depth + 1, left: next});
        next += child.amount / top.amount;
      }
    }
    this.graph.style.height = `${(deepest + 1) * ROW_HEIGHT}px`;
    refill(this.graph, [...this.elements.values()]);
    const called = app.profile.functions[top.id];
    refill(
      this.actions,
      called && [
        h('b', {title: called.name}, briefest(called.name)),
        app.link(pick.code(called.selector), {}, 'Source'),
        app.link({function: called.selector}, {}, 'Only this'),
      ],
    );
  }
}

/** @param {App} app */
export function flamePanel(app) {
  const {weight: asked, direction} = app.state,
    weight = asked === 'cpu' || asked === 'wait' ? asked : 'wall';
  const flame = app.selection.total[weight] > 0 && new Flame(app, weight, direction === 'up');
  return h(
    'section.table',
    {},
    h(
      'header',
      {},
      app.choice('weight', [
        [undefined, 'Wall'],
        ['cpu', 'CPU'],
        ['wait', 'Wait'],
      ]),
      app.choice('direction', [
        [undefined, 'Top-down'],
        ['up', 'Bottom-up'],
      ]),
      flame && flame.actions,
      app.command([
        direction === 'up' ? 'callers' : 'tree',
        ...(weight === 'wall' ? [] : ['--sort', weight]),
      ]),
    ),
    flame
      ? flame.graph
      : h('p.empty', {}, `The selection has no ${weight === 'cpu' ? 'CPU' : weight} time.`),
  );
}
