/** @file A function's callers and callees. */
import {addTimes, noTimes} from './selection.js';

/** @typedef {import('./selection.js').Times} Times */

/**
 * Each is a map from a function to the time that came that way. Under recursion a stack counts
 * once for each neighbour.
 * @param {import('./selection.js').Selection} selection @param {number} id
 */
export function neighboursOf(selection, id) {
  const {nodes, buckets} = selection.profile;
  /** @type {Map<number, Times>[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** @param {Map<number, Times>} sums @param {number[]} nearby Nodes. @param {Times} times */
  const count = (sums, nearby, times) => {
    for (const other of new Set(nearby.map(node => nodes.function[node]))) {
      const sum = sums.get(other) ?? noTimes();
      addTimes(sum, times);
      sums.set(other, sum);
    }
  };
  selection.eachBucket((bucket, times) => {
    /** @type {number[][]} */
    const [above, below] = [[], []];
    for (let node = buckets.node[bucket], child = -1; node >= 0; node = nodes.caller[node]) {
      if (nodes.function[node] === id && nodes.caller[node] >= 0) above.push(nodes.caller[node]);
      if (nodes.function[node] === id && child >= 0) below.push(child);
      child = node;
    }
    if (above.length) count(callers, above, times);
    if (below.length) count(callees, below, times);
  });
  return {callers, callees};
}
