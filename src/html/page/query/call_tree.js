/**
 * @file The tree of calls, from the roots down or from the leaves up, grown only as far as it is
 *   drawn.
 */

/** @typedef {import('./selection.js').Selection} Selection */
/** @typedef {'wall' | 'cpu' | 'wait'} Weight */
/**
 * @typedef {object} Shape
 * @property {Weight} weight What frames are ordered by.
 * @property {boolean} [isInverted]
 * @property {boolean} [collapsesRecursion] A function that is on the stack already is not repeated.
 * @property {string[]} [folded] Modules whose inner calls count as the call that entered them.
 */

/** @type {Weight[]} */
const WEIGHTS = ['wall', 'cpu', 'wait'];

/** The selected stacks, as chains of functions. A caller comes first. */
class Paths {
  /** @param {Selection} selection @param {Shape} shape */
  constructor(selection, shape) {
    const {nodes, buckets} = selection.profile,
      {isAskedFor} = selection;
    /** @type {number[]} */
    this.caller = [];
    /** @type {number[]} */
    this.function = [];
    /** @param {number} bucket Upwards, the tree grows from a function that is asked for. */
    const leafOf = bucket => {
      if (!shape.isInverted || !isAskedFor) return buckets.node[bucket];
      let node = buckets.innermost[bucket];
      while (!isAskedFor[nodes.function[node]]) node = nodes.caller[node];
      return node;
    };
    const isUsed = new Uint8Array(nodes.length);
    selection.eachBucket(bucket => {
      for (let node = leafOf(bucket); node >= 0 && !isUsed[node]; node = nodes.caller[node])
        isUsed[node] = 1;
    });
    const pathOf = this.merge(selection.profile, isUsed, shape),
      {length} = this.caller;
    const amounts = () => ({
      wall: new Float64Array(length),
      cpu: new Float64Array(length),
      wait: new Float64Array(length),
    });
    this.own = amounts();
    this.total = amounts();
    this.isLeaf = new Uint8Array(length);
    selection.eachBucket((bucket, times) => {
      const path = pathOf[leafOf(bucket)];
      this.isLeaf[path] = 1;
      for (const weight of WEIGHTS) this.own[weight][path] += times[weight];
    });
    for (const weight of WEIGHTS) {
      const total = this.total[weight];
      total.set(this.own[weight]);
      for (let path = length - 1; path >= 0; path--)
        if (this.caller[path] >= 0) total[this.caller[path]] += total[path];
    }
  }

  /**
   * Returns each used node's path.
   * @param {Selection['profile']} profile @param {Uint8Array} isUsed @param {Shape} shape
   */
  merge({nodes, functions}, isUsed, {collapsesRecursion, folded = []}) {
    /** @param {number} caller @param {number} id */
    const extend = (caller, id) => {
      const {module} = functions[id];
      if (folded.includes(module) && functions[this.function[caller]]?.module === module)
        return caller;
      for (let above = caller; collapsesRecursion && above >= 0; above = this.caller[above])
        if (this.function[above] === id) return above;
      this.caller.push(caller);
      return this.function.push(id) - 1;
    };
    const pathOf = new Int32Array(nodes.length),
      known = new Map();
    for (let node = 0; node < nodes.length; node++) {
      if (!isUsed[node]) continue;
      const caller = nodes.caller[node] < 0 ? -1 : pathOf[nodes.caller[node]],
        key = (caller + 1) * functions.length + nodes.function[node];
      if (!known.has(key)) known.set(key, extend(caller, nodes.function[node]));
      pathOf[node] = known.get(key);
    }
    return pathOf;
  }
}

export class Frame {
  /** @param {number} id A function; -1 at the root. @param {Frame | null} parent */
  constructor(id, parent) {
    this.id = id;
    this.parent = parent;
    /** @type {number} Short, and the same under any selection. */
    this.hash = parent ? Math.imul((parent.hash >>> 15) ^ parent.hash ^ ~id, 0x2c1b3c6d) >>> 0 : 1;
    this.wall = this.cpu = this.wait = 0;
    /**
     * The paths that it merges, each followed by the path whose times it brings.
     * @type {number[]}
     */
    this.members = [];
    /** @type {Frame[] | null} */
    this.children = null;
  }

  /** @returns {Frame[]} From the root to this. */
  get chain() {
    const frames = [];
    for (let at = /** @type {Frame | null} */ (this); at; at = at.parent) frames.push(at);
    return frames.reverse();
  }
}

export class CallTree {
  /** @param {Selection} selection @param {Shape} shape */
  constructor(selection, shape) {
    this.shape = shape;
    this.paths = new Paths(selection, shape);
    this.root = new Frame(-1, null);
    this.root.members = [-1, -1];
    for (const weight of WEIGHTS) this.root[weight] = selection.total[weight];
    /** @type {Map<number, number[]>} By path; -1 is the root. */
    this.below = new Map();
    this.paths.caller.forEach((caller, path) => {
      if (shape.isInverted && !this.paths.isLeaf[path]) return;
      const above = shape.isInverted ? -1 : caller;
      if (!this.below.get(above)?.push(path)) this.below.set(above, [path]);
    });
  }

  /**
   * The largest first.
   * @param {Frame} frame
   */
  childrenOf(frame) {
    if (frame.children) return frame.children;
    const {paths} = this,
      {isInverted, weight} = this.shape,
      amounts = isInverted ? paths.own : paths.total;
    /** @type {Map<number, Frame>} */
    const children = new Map();
    /** @param {number} path @param {number} source */
    const add = (path, source) => {
      const child = children.get(paths.function[path]) ?? new Frame(paths.function[path], frame);
      children.set(child.id, child);
      child.members.push(path, source);
      for (const each of WEIGHTS) child[each] += amounts[each][source];
    };
    for (let at = 0; at < frame.members.length; at += 2) {
      const path = frame.members[at];
      if (!isInverted || path < 0) this.below.get(path)?.forEach(next => add(next, next));
      else if (paths.caller[path] >= 0) add(paths.caller[path], frame.members[at + 1]);
    }
    return (frame.children = [...children.values()].sort((a, b) => b[weight] - a[weight]));
  }

  /**
   * Top-down: its time outside its callees.
   * @param {Frame} frame @param {Weight} weight
   */
  ownOf(frame, weight) {
    return this.paths.own[weight][frame.members[0]] ?? 0;
  }

  /**
   * The frame that those functions lead to from the root, or the last that there is.
   * @param {number[]} ids
   */
  follow(ids) {
    let frame = this.root;
    for (const id of ids) {
      const next = this.childrenOf(frame).find(child => child.id === id);
      if (!next) break;
      frame = next;
    }
    return frame;
  }
}
