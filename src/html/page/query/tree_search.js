/** @file Finds functions in a tree of calls, also in the parts that are not grown. */

/** @typedef {import('./call_tree.js').CallTree} CallTree */
/** @typedef {import('./call_tree.js').Frame} Frame */

export class TreeSearch {
  /**
   * @param {CallTree} tree @param {boolean[]} isSought By function.
   * @param {boolean} needsWeight Whether to pass over what has none of the tree's weight.
   */
  constructor(tree, isSought, needsWeight) {
    const {caller, function: functions, own, total} = tree.paths,
      {weight, isInverted} = tree.shape;
    this.tree = tree;
    /** By path: the nearest match, from itself towards its callers; or -1. */
    this.above = new Int32Array(caller.length);
    /** By path: whether it or anything that it calls is a match. */
    this.leadsDown = new Uint8Array(caller.length);
    /** The time with any match on the stack. */
    this.ns = 0;
    /** @type {number[]} */
    const found = [];
    functions.forEach((id, path) => {
      const isMatch = isSought[id] && (!needsWeight || total[weight][path] > 0);
      this.above[path] = isMatch ? path : caller[path] < 0 ? -1 : this.above[caller[path]];
      if (this.above[path] >= 0) this.ns += own[weight][path];
      if (isMatch) found.push(path);
      for (let at = path; isMatch && at >= 0 && !this.leadsDown[at]; at = caller[at])
        this.leadsDown[at] = 1;
    });
    found.sort((a, b) => total[weight][b] - total[weight][a]);
    /** Paths, the largest first. Bottom-up, a function is found once. */
    this.matches = isInverted
      ? [...new Map(found.map(path => [functions[path], path])).values()]
      : found;
  }

  /**
   * Whether a match is at the frame or anywhere beyond it.
   * @param {Frame} frame
   */
  leadsToMatch({members}) {
    const {isInverted} = this.tree.shape;
    return members.some(
      (path, at) => at % 2 === 0 && (isInverted ? this.above[path] >= 0 : this.leadsDown[path]),
    );
  }

  /** @param {number} index Of a match. */
  frameOf(index) {
    const {caller, function: functions} = this.tree.paths,
      {isInverted} = this.tree.shape,
      id = functions[this.matches[index]];
    const ids = [];
    for (let at = isInverted ? this.leafUnder(id) : this.matches[index]; at >= 0; at = caller[at]) {
      ids.push(functions[at]);
      if (isInverted && functions[at] === id) break;
    }
    return this.tree.follow(isInverted ? ids : ids.reverse());
  }

  /**
   * The largest path that ends in the function, or else the largest that passes through it.
   * @param {number} id
   */
  leafUnder(id) {
    const {caller, function: functions, own, isLeaf} = this.tree.paths,
      amounts = own[this.tree.shape.weight],
      isUnder = new Uint8Array(caller.length);
    /** @param {number} path */
    const isOwn = path => Number(functions[path] === id && amounts[path] > 0);
    let best = -1;
    functions.forEach((each, path) => {
      isUnder[path] = each === id ? 1 : (isUnder[caller[path]] ?? 0);
      if (!isUnder[path] || !isLeaf[path]) return;
      if (best < 0 || (isOwn(path) - isOwn(best) || amounts[path] - amounts[best]) > 0) best = path;
    });
    return best;
  }
}
