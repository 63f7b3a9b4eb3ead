/** @file Builds elements. Strings become text nodes, so a name is never read as markup. */

/** @typedef {Node | string | null | undefined | false | 0} Child */
/**
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>}
 *   Attributes
 */

/**
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name.slice('on'.length), value);
    else if (value !== undefined && value !== null && value !== false)
      node.setAttribute(name, `${value}`);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/**
 * @param {string} tag With any classes: "span.dim".
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split('.'),
    node = document.createElement(name);
  node.classList.add(...classes.filter(Boolean));
  return fill(node, attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Child | Child[])[]} children */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} label @param {string} title @param {() => void} onclick */
export function titledButton(label, title, onclick) {
  return h('button', {title, 'aria-label': title, onclick}, label);
}

/** @param {(Child | Child[])[][]} pairs Each term, and what it means. */
export function definitions(pairs) {
  const items = pairs.flatMap(([term, meaning]) => [h('dt', {}, term), h('dd', {}, meaning)]);
  return h('dl', {}, items);
}

/** Replaces what a node holds. The focus stays on the element with the same `data-key`. */
export function refill(
  /** @type {Element} */ node,
  /** @type {(Child | Child[])[]} */ ...children
) {
  const focused = node.contains(document.activeElement)
    ? document.activeElement?.getAttribute('data-key')
    : null;
  node.replaceChildren();
  fill(node, {}, children);
  const heir =
    focused &&
    [...node.querySelectorAll('[data-key]')].find(
      each => each.getAttribute('data-key') === focused,
    );
  if (heir instanceof HTMLElement) heir.focus({preventScroll: true});
}

/**
 * Which of the page's categorical colours a name has.
 * @param {string} name
 */
export function hueOf(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619) >>> 0;
  return (hash >>> 8) % HUES;
}

export const HUES = 8;

/** @param {import('../data/data.js').Profile['functions'][0] | undefined} called */
export function colorOf(called) {
  if (!called || called.isPseudo) return 'pseudo';
  return called.isSystem ? 'system' : `code${called.rank % HUES}`;
}

/**
 * What the tooltip and the details pane say of something.
 * @typedef {object} Description
 * @property {string} title
 * @property {[string, Child | Child[]][]} facts One with no value is left out.
 * @property {string[]} [stack] In the tooltip only.
 * @property {string} [hint] In the tooltip only.
 * @property {string} [kind] What it is. This and the rest are in the pane only.
 * @property {[string, import('../query/state.js').State][]} [actions]
 * @property {[string, number][]} [stacks] Each heading, and its innermost node.
 * @property {Child[]} [body]
 */

export class Tooltip {
  constructor() {
    this.element = h('div.tooltip', {role: 'status', hidden: true});
  }

  /** @param {Description} description @param {number} x @param {number} y */
  show({title, facts, stack, hint}, x, y) {
    const {element} = this;
    refill(
      element,
      h('strong', {}, title),
      definitions(facts.filter(([, value]) => value)),
      stack &&
        h(
          'ol',
          {},
          stack.map(frame => h('li', {}, frame)),
        ),
      hint && h('p', {}, hint),
    );
    element.hidden = false;
    element.style.left = element.style.top = '0';
    const {width, height} = element.getBoundingClientRect();
    const left = x + 14 + width < innerWidth ? x + 14 : x - 14 - width;
    const top = y + 18 + height < innerHeight ? y + 18 : y - 12 - height;
    element.style.left = `${Math.max(4, left)}px`;
    element.style.top = `${Math.max(4, top)}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}
