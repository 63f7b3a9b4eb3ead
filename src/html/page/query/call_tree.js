/**
 * @file The tree of calls, from the roots down or from the leaves up, grown only as far as it is
 *   drawn.
 */

/** @typedef {import('./selection.js').Selection} Selection */
/**
 * @typedef {(node: number, amount: number, add: (node: number, amount: number) => void) => void}
 *   Step
 */

export class Frame {
  /** @param {number} id A function; -1 at the root. @param {Frame | null} parent */
  constructor(id, parent) {
    this.id = id;
    this.parent = parent;
    this.amount = 0;
    /**
     * The nodes that it merges, each followed by its amount.
     * @type {number[]}
     */
    this.members = [];
    /** @type {Frame[] | null} */
    this.children = null;
  }
}

export class CallTree {
  /**
   * @param {Selection} selection
   * @param {import('../data/data.js').Amount} weight
   * @param {boolean} isInverted
   */
  constructor(selection, weight, isInverted) {
    const {nodes, buckets} = selection.profile,
      {isAskedFor} = selection;
    this.functions = nodes.function;
    this.root = new Frame(-1, null);
    this.root.amount = selection.total[weight];
    this.root.members = [-1, this.root.amount];
    const amounts = new Float64Array(nodes.length);
    selection.eachBucket((bucket, times) => {
      let node = isInverted && isAskedFor ? buckets.innermost[bucket] : buckets.node[bucket];
      while (isInverted && isAskedFor && !isAskedFor[nodes.function[node]])
        node = nodes.caller[node];
      amounts[node] += times[weight];
    });
    /** @type {Map<number, number[]>} */
    const callees = new Map();
    for (let node = nodes.length - 1; node >= 0; node--) {
      if (!amounts[node]) continue;
      const above = isInverted ? -1 : nodes.caller[node],
        siblings = callees.get(above) ?? [];
      if (above >= 0) amounts[above] += amounts[node];
      siblings.push(node);
      callees.set(above, siblings);
    }
    /** @type {Step} */
    this.step = (node, amount, add) => {
      if (!isInverted || node < 0)
        callees.get(node)?.forEach(callee => add(callee, amounts[callee]));
      else if (nodes.caller[node] >= 0) add(nodes.caller[node], amount);
    };
  }

  /**
   * The largest first.
   * @param {Frame} frame
   */
  childrenOf(frame) {
    if (frame.children) return frame.children;
    /** @type {Map<number, Frame>} */
    const children = new Map();
    for (let at = 0; at < frame.members.length; at += 2) {
      this.step(frame.members[at], frame.members[at + 1], (node, amount) => {
        const child = children.get(this.functions[node]) ?? new Frame(this.functions[node], frame);
        children.set(child.id, child);
        child.members.push(node, amount);
        child.amount += amount;
      });
    }
    return (frame.children = [...children.values()].sort((a, b) => b.amount - a.amount));
  }
}
