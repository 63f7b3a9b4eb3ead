/** @file What the flame graph and the call tree share: their tree, its controls, and its search. */
import {CallTree} from '../query/call_tree.js';
import {h} from '../util/dom.js';
import {listOf, toggled} from '../query/state.js';
import {TreeSearch} from '../query/tree_search.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../query/call_tree.js').Frame} Frame */

/** @param {App} app @param {import('../query/call_tree.js').Weight} weight */
export function treeOf({state, selection}, weight) {
  const shape = {
    weight,
    isInverted: state.direction === 'up',
    collapsesRecursion: state.recursion === 'collapsed',
    folded: listOf(state.fold).map(module => module.replaceAll('%2C', ',')),
  };
  return selection.cached(JSON.stringify(shape), () => new CallTree(selection, shape));
}

/**
 * The change that collapses a library, or opens it again.
 * @param {App} app @param {string} module
 */
export function folding({state}, module) {
  return {fold: toggled(state.fold, module.replaceAll(',', '%2C'))};
}

/**
 * The command's view, or null if none gives the tree in this shape.
 * @param {CallTree} tree
 */
export function viewOf({shape}) {
  if (shape.collapsesRecursion || shape.folded?.length) return null;
  return shape.isInverted ? 'callers' : 'tree';
}

/** @param {App} app @param {CallTree} tree */
export function shapeControls(app, {shape, paths}) {
  const {functions} = app.profile,
    modules = new Set(shape.folded);
  paths.caller.forEach((caller, path) => {
    const {module, isPseudo} = functions[paths.function[path]];
    if (!isPseudo && module === functions[paths.function[caller]]?.module) modules.add(module);
  });
  const options = [...modules]
    .sort()
    .map(module => h('option', {value: module}, shape.folded?.includes(module) && '✓ ', module));
  const count = shape.folded?.length;
  return [
    app.choice(
      'direction',
      [
        [undefined, 'Top-down'],
        ['up', 'Bottom-up'],
      ],
      shape.isInverted ? 'up' : undefined,
    ),
    app.link(
      {recursion: shape.collapsesRecursion ? undefined : 'collapsed'},
      {
        class: 'toggle',
        role: 'button',
        'aria-pressed': `${shape.collapsesRecursion}`,
        'data-key': 'recursion',
        title: 'Show a function once in each stack',
      },
      'Collapse recursion',
    ),
    options.length > 0 &&
      h(
        `select.toggle.${count ? 'active' : ''}`,
        {
          'aria-label': 'Collapse a library',
          'data-key': 'fold',
          title: 'Count all inside a library as the call that entered it',
          onchange: event => app.go(folding(app, event.target.value)),
        },
        h(
          'option',
          {hidden: true},
          count ? `Collapsed: ${shape.folded?.join(', ')}` : 'Collapse a library',
        ),
        options,
      ),
  ];
}

/**
 * Reports what the search finds in the tree, if anything is typed.
 * @param {App} app @param {CallTree} tree
 * @param {(frame: Frame) => import('../query/state.js').State} [reveal]
 *   Given where frames with no weight cannot be seen.
 */
export function searchTree(app, tree, reveal) {
  if (!app.search) return null;
  const isSought = app.profile.functions.map(({name}) => app.matches(name)),
    search = new TreeSearch(tree, isSought, !!reveal),
    {weight} = tree.shape;
  const index = app.report({
    count: search.matches.length,
    total: {ns: search.ns, whole: tree.root[weight], name: weight},
    reveal: reveal && (at => reveal(search.frameOf(at))),
  });
  const current = index < 0 ? null : search.frameOf(index);
  return {
    current,
    first: search.matches.length ? search.frameOf(0) : null,
    /**
     * @param {Frame} frame
     * @returns {'found current' | 'found' | 'leads' | 'faded'}
     */
    markOf(frame) {
      if (isSought[frame.id]) return frame === current ? 'found current' : 'found';
      return search.leadsToMatch(frame) ? 'leads' : 'faded';
    },
  };
}
