/** @file Sums the selected waits for locks. */
import {BRIEF_WAITS, FIRST_PIECE, HOLDS} from '../data/data.js';
import {FILTERS} from './state.js';
import {heaviest, weigh} from './tally.js';

/** @typedef {import('./selection.js').Selection} Selection */
/** @typedef {import('./tally.js').Row} Row */

/** @param {number} lock @param {number} party */
function noWaits(lock, party) {
  return {
    lock,
    party,
    wait_count: 0,
    waited: 0,
    max_waited: 0,
    critical: 0,
    acquired: 0,
    held: 0,
    waiters: new Map(),
    holders: new Map(),
    waiterNodes: new Map(),
    holderNodes: new Map(),
  };
}

/**
 * @param {Selection} selection
 * @param {'holder' | 'waiter'} [party] Splits each lock's row by that one's function.
 * @returns {Row[]}
 */
export function lockRows(selection, party) {
  const {lockWaits: waits, locks, nodes, functions} = selection.profile;
  /** @param {number} node */
  const functionOf = node => (node < 0 ? -1 : nodes.function[node]);
  /** @type {Map<number, ReturnType<noWaits>>} */
  const sums = new Map();
  for (let row = 0, uncounted = 0, soFar = 0; row < waits.length; row++) {
    const kind = waits.kind[row],
      lock = waits.lock[row],
      thread = waits.thread[row];
    const begin = waits.begin[row],
      end = waits.end[row],
      isSum = kind >= BRIEF_WAITS;
    if (kind === FIRST_PIECE) [uncounted, soFar] = [waits.count[row], 0];
    if (
      !selection.hasThread[thread] ||
      !selection.hasLock[lock] ||
      !selection.hasNode(waits.node[row]) ||
      !selection.hasTask(waits.task[row])
    )
      continue;
    const cut = selection.share(thread, begin, end),
      share = isSum ? Math.ceil(cut) : cut;
    if (!share) continue;
    const who = party ? functionOf(waits[party][row]) : -1,
      key = (who + 1) * locks.length + lock;
    const sum = sums.get(key) ?? noWaits(lock, who),
      ns = waits.ns[row] * share;
    sums.set(key, sum);
    if (kind === HOLDS) {
      sum.acquired += waits.count[row];
      sum.held += ns;
      continue;
    }
    sum.wait_count += isSum
      ? waits.count[row]
      : uncounted > 1
        ? Math.round(uncounted * share)
        : uncounted;
    if (!isSum) [uncounted, soFar] = [0, soFar + ns];
    sum.waited += ns;
    sum.critical += waits.critical[row] * share;
    sum.max_waited = Math.max(
      sum.max_waited,
      Math.min(waits.longest[row], isSum || !selection.cutsTime ? Infinity : soFar),
    );
    if (waits.waiter[row] >= 0) {
      weigh(sum.waiters, functionOf(waits.waiter[row]), ns);
      weigh(sum.waiterNodes, waits.waiter[row], ns);
    }
    if (waits.holder[row] >= 0) {
      weigh(sum.holders, functionOf(waits.holder[row]), ns);
      weigh(sum.holderNodes, waits.holder[row], ns);
    }
  }
  if (!party && FILTERS.every(key => key === 'lock' || selection.state[key] === undefined))
    for (const {id, isAlwaysListed} of locks)
      if (isAlwaysListed && selection.hasLock[id] && !sums.has(id)) sums.set(id, noWaits(id, -1));
  return [...sums.values()].map(sum => {
    const {name, kind, isIdle, count, file, line} = locks[sum.lock];
    const waiterId = heaviest(sum.waiters) ?? -1,
      holderId = heaviest(sum.holders) ?? -1;
    const partyName = functions[sum.party]?.name ?? '[unknown]';
    return {
      ...sum,
      lock: name,
      lockId: sum.lock,
      kind,
      locks: count,
      file,
      line,
      waiterId,
      holderId,
      top_waiter: functions[waiterId]?.name ?? null,
      top_holder: functions[holderId]?.name ?? null,
      id: sum.party,
      holder: partyName,
      function: partyName,
      section: !sum.wait_count && !sum.waited ? 2 : isIdle,
    };
  });
}

/**
 * A node at which the function was seen to ask for the lock, or -1.
 * @param {Selection['profile']} profile @param {number} lock @param {number} id
 */
export function takerNode({lockWaits: waits, nodes}, lock, id) {
  for (let row = 0; row < waits.length; row++)
    if (waits.lock[row] === lock && nodes.function[waits.waiter[row]] === id)
      return waits.waiter[row];
  return -1;
}
