/** @file The flame graph. Its frames are elements, so that text, focus and search come for free. */
import {searchTree, shapeControls, treeOf, viewOf} from './call_controls.js';
import {functionDetails} from '../widgets/cells.js';
import {colorOf, h} from '../util/dom.js';
import {emptyNote} from '../widgets/empty.js';
import {brief, briefest, duration, percent, place} from '../util/format.js';
import {listOf, pick} from '../query/state.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../query/call_tree.js').Frame} Frame */

const ROW_HEIGHT = 21,
  LEAST_SHARE = 1 / 700,
  /** A match that is narrower than this is zoomed to. */
  LEGIBLE_SHARE = 1 / 25,
  /** So many callers of the zoomed frame are drawn, so that its callees are in sight. */
  MOST_ABOVE = 2;

/** @param {Frame} frame */
function zoomTo(frame) {
  return {
    frame:
      frame.chain
        .slice(1)
        .map(({id}) => id)
        .join(',') || undefined,
  };
}

class Flame {
  /** @param {App} app @param {import('../query/call_tree.js').CallTree} tree */
  constructor(app, tree) {
    this.app = app;
    this.tree = tree;
    this.weight = tree.shape.weight;
    /** The frame that fills the width. */
    this.top = tree.follow(listOf(app.state.frame).map(Number));
    while (this.top.parent && !this.top[this.weight]) this.top = this.top.parent;
    this.search = searchTree(app, tree, match => zoomTo(this.contextOf(match)));
    /** @type {Map<Frame, HTMLElement>} */
    this.elements = new Map();
    this.width = document.querySelector('main')?.clientWidth || innerWidth;
  }

  /**
   * The outermost frame within which a match can be read, and is near the top.
   * @param {Frame} match
   */
  contextOf(match) {
    const MOST_BETWEEN = 7,
      {weight} = this;
    const near = match.chain.slice(-MOST_BETWEEN);
    return near.find(frame => match[weight] >= frame[weight] * LEGIBLE_SHARE) ?? match;
  }

  /** @param {Frame} frame @returns {import('../util/dom.js').Description} */
  describe(frame) {
    const {tree, weight} = this,
      called = this.app.profile.functions[frame.id],
      own = tree.shape.isInverted ? 0 : tree.ownOf(frame, weight);
    return {
      title: called ? brief(called.name, 300) : 'All that is selected',
      hint: called && 'Click to zoom; double-click for its source.',
      facts: [
        [weight, `${duration(frame[weight])} (${percent(frame[weight], tree.root[weight])})`],
        ['its own', own >= 1 && duration(own)],
        ['module', called?.module],
        ['source', called?.file && place(called.file, called.line)],
      ],
    };
  }

  /** @param {KeyboardEvent} event @param {Frame} frame */
  onKey(event, frame) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const siblings = frame.parent ? this.tree.childrenOf(frame.parent) : [],
      at = siblings.indexOf(frame);
    const moves = {
      ArrowUp: frame.parent && (this.elements.has(frame.parent) ? frame.parent : this.tree.root),
      ArrowDown:
        frame === this.top || !this.top.chain.includes(frame)
          ? this.tree.childrenOf(frame)[0]
          : this.top.chain.find(
              (each, depth) => depth >= frame.chain.length && this.elements.has(each),
            ),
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
    if (id >= 0) this.app.go(pick.code(this.app.profile.functions[id].key));
  }

  /** @param {Frame} frame */
  markOf(frame) {
    const mark = this.search?.markOf(frame);
    if (mark !== 'leads') return mark;
    // It is lit for a match that is too narrow to be drawn.
    const hides = this.tree
      .childrenOf(frame)
      .some(
        child =>
          child[this.weight] < this.top[this.weight] * LEAST_SHARE &&
          this.search?.markOf(child) !== 'faded',
      );
    return hides ? 'leads' : 'faded';
  }

  /**
   * @param {Frame} frame @param {number} level @param {number} left @param {number} width
   * @param {string} [label] For a caller of the zoomed frame.
   */
  add(frame, level, left, width, label) {
    const {app} = this,
      called = app.profile.functions[frame.id],
      ns = frame[this.weight];
    const pixels = width * this.width,
      long = label ?? brief(called?.name ?? 'all', pixels / 7);
    const name = 7 * long.length > pixels ? briefest(long) : long;
    const change = () => ({...zoomTo(frame), details: called && functionDetails(app, frame.id)});
    this.elements.set(
      frame,
      h(
        'button',
        {
          class: label ? 'above' : this.markOf(frame),
          style:
            `left: ${100 * left}%; width: ${100 * width}%; top: ${level * ROW_HEIGHT}px; ` +
            `--color: var(--${colorOf(called)})`,
          tabindex: frame === this.top ? 0 : -1,
          'data-key': `frame ${frame.hash}`,
          'data-level': level,
          'data-value': Math.round(ns) / 1e9,
          'aria-label': called?.name,
          onclick: event => event.detail < 2 && app.go(change()),
          onmousemove: event =>
            app.tooltip.show(this.describe(frame), event.clientX, event.clientY),
          onkeydown: event => this.onKey(event, frame),
          onblur: () => app.tooltip.hide(),
        },
        pixels > 34 && name,
        pixels > 7 * name.length + 70 && h('span', {}, duration(ns)),
      ),
    );
  }

  /** Returns how many levels they take. */
  addCallers() {
    const {functions} = this.app.profile,
      [root, ...callers] = this.top.chain.slice(0, -1);
    if (!root) return 0;
    const skipped = callers.splice(0, Math.max(callers.length - MOST_ABOVE, 0));
    this.add(root, 0, 0, 1, skipped.length ? `all, and ${skipped.length} more above` : 'all');
    callers.forEach((frame, at) => this.add(frame, at + 1, 0, 1, brief(functions[frame.id].name)));
    return callers.length + 1;
  }

  render() {
    const {app, top, weight} = this;
    let deepest = 0;
    for (const waiting = [{frame: top, level: this.addCallers(), left: 0}]; waiting.length;) {
      const {frame, level, left} = waiting.splice(-1)[0];
      this.add(frame, level, left, frame[weight] / top[weight]);
      deepest = Math.max(deepest, level);
      let next = left;
      for (const child of this.tree.childrenOf(frame)) {
        if (child[weight] < top[weight] * LEAST_SHARE) break;
        waiting.push({frame: child, level: level + 1, left: next});
        next += child[weight] / top[weight];
      }
    }
    return h(
      'div.flame',
      {
        role: 'group',
        'aria-label': 'Flame graph. Arrows move, Enter zooms, C opens the code.',
        style: `height: ${(deepest + 1) * ROW_HEIGHT}px`,
        onmouseleave: () => app.tooltip.hide(),
        // The first click has zoomed, and moved the frame from under the pointer.
        onclick: event => event.detail === 2 && this.openSource(top),
      },
      [...this.elements.values()],
    );
  }
}

/** @param {App} app */
export function flamePanel(app) {
  const asked = app.state.weight,
    weight = asked === 'cpu' || asked === 'wait' ? asked : 'wall';
  const tree = treeOf(app, weight),
    view = viewOf(tree);
  return h(
    'section.table.graph',
    {},
    h(
      'header',
      {},
      app.choice(
        'weight',
        [
          [undefined, 'Wall'],
          ['cpu', 'CPU'],
          ['wait', 'Wait'],
        ],
        weight === 'wall' ? undefined : weight,
      ),
      shapeControls(app, tree),
      app.command(view && [view, ...(weight === 'wall' ? [] : ['--sort', weight])]),
    ),
    tree.root[weight] > 0
      ? new Flame(app, tree).render()
      : emptyNote(
          app,
          `The selection has no ${weight === 'cpu' ? 'CPU' : weight} time.`,
          selection => selection.total[weight] > 0,
        ),
  );
}
