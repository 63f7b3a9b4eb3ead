/** @file The differential flame graph: both results' calls in one tree, coloured by change. */
import {h} from '../util/dom.js';
import {brief, briefest, duration} from '../util/format.js';
import {signedDuration, signedPercent} from './changes.js';

/** @typedef {import('./comparison.js').Call} Call */
/** @typedef {import('./view.js').View} View */

const ROW_HEIGHT = 21,
  LEAST_SHARE = 1 / 700;

/** @param {View} view @param {Call} call @returns {import('../util/dom.js').Description} */
function describe({weight, comparison}, call) {
  const [old, now] = call[weight],
    {row} = call;
  return {
    title: brief(call.name, 300),
    facts: [
      ['old', duration(old)],
      ['new', duration(now)],
      ['change', `${signedDuration(now - old)} (${signedPercent(old, now)})`],
      ['was called', row?.old_name],
      [
        `its ${comparison.facts.metric}, under any caller`,
        row?.change !== undefined &&
          `${signedDuration(row.change)}, ${row.significant ? '' : 'not '}significant`,
      ],
    ],
    hint: 'Click to zoom.',
  };
}

/**
 * A change that the table does not bear out stays pale, however large it is.
 * @param {View} view @param {Call} call
 */
function tint({weight, comparison}, call) {
  const [old, now] = call[weight],
    size = Math.abs(now - old),
    part = size / Math.max(old, now);
  if (size < comparison.facts.least) return 'var(--unchanged)';
  const strength = call.isBacked ? 40 + 60 * part : 18,
    color = now > old ? 'grew' : 'shrank';
  return `color-mix(in srgb, var(--${color}) ${strength}%, var(--unchanged))`;
}

/** @param {View} view @param {KeyboardEvent} event @param {Call} call */
function move(view, event, call) {
  const siblings = call.parent ? childrenOf(view, call.parent) : [],
    at = siblings.indexOf(call);
  /** @type {Record<string, Call | undefined>} */
  const moves = {
    ArrowUp: call.parent,
    ArrowDown: childrenOf(view, call)[0],
    ArrowLeft: siblings[at - 1],
    ArrowRight: siblings[at + 1],
  };
  if (!(event.key in moves) || event.altKey) return;
  event.preventDefault();
  const next = moves[event.key],
    element = document.querySelector(`[data-key='frame ${next?.id}']`);
  if (!next || !(element instanceof HTMLElement)) return;
  element.focus();
  const {left, bottom} = element.getBoundingClientRect();
  view.tooltip.show(describe(view, next), left, bottom - 12);
}

/** @param {View} view @param {Call} call */
function widthOf({weight, state}, call) {
  const [old, now] = call[weight];
  return state.width === 'old' ? old : state.width === 'new' ? now : old + now;
}

/** @param {View} view @param {Call} call */
function childrenOf(view, call) {
  return [...call.children].sort((a, b) => widthOf(view, b) - widthOf(view, a));
}

/**
 * @param {View} view @param {Call} call
 * @param {{depth: number, left: number, width: number}} place @param {boolean} isTop
 */
function frame(view, call, {depth, left, width}, isTop) {
  const [old, now] = call[view.weight],
    pixels = width * innerWidth,
    long = brief(call.name, pixels / 7),
    name = 7 * long.length > pixels ? briefest(long) : long;
  return h(
    `button.${view.matches(call.name) ? '' : 'faded'}`,
    {
      style:
        `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * ROW_HEIGHT}px; ` +
        `--color: ${tint(view, call)}`,
      tabindex: isTop ? 0 : -1,
      'aria-label': call.name,
      'data-key': `frame ${call.id}`,
      'data-depth': depth,
      'data-old': old / 1e9,
      'data-new': now / 1e9,
      onclick: () => view.go({frame: call.parent && `${call.id}`}),
      onmousemove: event => view.tooltip.show(describe(view, call), event.clientX, event.clientY),
      onmouseleave: () => view.tooltip.hide(),
      onblur: () => view.tooltip.hide(),
      onkeydown: event => move(view, event, call),
    },
    pixels > 34 && name,
    pixels > 7 * name.length + 76 && h('span', {}, signedDuration(now - old)),
  );
}

/** @param {View} view */
function graph(view) {
  const {calls, root} = view.comparison,
    asked = calls[Number(view.state.frame)],
    top = asked && widthOf(view, asked) > 0 ? asked : root,
    whole = widthOf(view, top),
    above = [];
  if (!whole) return h('p.empty', {}, 'There is no such time.');
  for (let call = top.parent; call; call = call.parent) above.unshift(call);
  const frames = above.map((call, depth) => frame(view, call, {depth, left: 0, width: 1}, false));
  let deepest = 0;
  for (const waiting = [{call: top, depth: above.length, left: 0}]; waiting.length;) {
    const {call, depth, left} = waiting.splice(-1)[0];
    frames.push(frame(view, call, {depth, left, width: widthOf(view, call) / whole}, call === top));
    deepest = Math.max(deepest, depth);
    let next = left;
    for (const child of childrenOf(view, call)) {
      if (widthOf(view, child) < whole * LEAST_SHARE) break;
      waiting.push({call: child, depth: depth + 1, left: next});
      next += widthOf(view, child) / whole;
    }
  }
  const style = `height: ${(deepest + 1) * ROW_HEIGHT}px`;
  return h(
    'div.flame',
    {style, role: 'group', 'aria-label': 'Arrows move, and Enter zooms.'},
    frames,
  );
}

/** @param {View} view */
export function changeFlame(view) {
  /** @param {string} color @param {string} name */
  const key = (color, name) => h('span.key', {}, h('i', {style: `--color: var(--${color})`}), name);
  return h(
    'section',
    {},
    h(
      'header',
      {},
      h('h2', {}, 'Calls'),
      view.choice('weight', view.weight, {wall: 'Wall', cpu: 'CPU'}),
      h('span.dim', {}, 'Widths'),
      view.choice('width', view.state.width ?? 'both', {both: 'Both', old: 'Old', new: 'New'}),
      h(
        'span.legend.dim',
        {},
        key('grew', 'grew'),
        key('shrank', 'shrank'),
        'Pale where the table finds no significant change in it or under it.',
      ),
    ),
    graph(view),
  );
}
