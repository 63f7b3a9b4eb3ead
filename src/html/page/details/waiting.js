/** @file Describes threads, waits, locks, and the functions that hold or wait for a lock. */
import {functionLink, lockLink, siteLink} from '../widgets/cells.js';
import {butterfly, functionTimes, numbered} from './code.js';
import {emptyNote} from '../widgets/empty.js';
import {counted, duration, grouped, instant, place} from '../util/format.js';
import {lockRows, takerNode} from '../query/lock_sums.js';
import {excerpt, narrowing, ranking, timeFacts, withShare} from './parts.js';
import {pick} from '../query/state.js';
import {functionRows, heaviest, threadRows, waitKey, waitRows} from '../query/tally.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../util/dom.js').Description} Description */

/** @param {App} app @param {string} tid @returns {Description | null} */
function describeThread(app, tid) {
  const {threads, processes} = app.profile,
    thread = threads.find(each => `${each.tid}` === tid);
  if (!thread) return null;
  const selection = app.selectionWithout('thread'),
    row = threadRows(selection).find(({id}) => id === thread.id),
    process = processes[thread.process];
  const own = functionRows(selection, 'thread').filter(
    ({threadId, cpu_self: ns}) => threadId === thread.id && ns,
  );
  const waits = waitRows(selection, 'thread').filter(
    ({threadId, wait}) => threadId === thread.id && wait,
  );
  return {
    kind: 'thread',
    title: thread.name,
    actions: [narrowing(app, 'thread', {thread: tid})],
    facts: [
      ['wall', row && withShare(row.wall, selection.total.wall)],
      ...timeFacts(row ?? {}, ['cpu', 'spin', 'ready', 'wait', 'critical']),
      ['lives', `${instant(thread.begin)} – ${instant(thread.end)}`],
      ['id', `${tid}, in ${process.name} (${process.pid})`],
    ],
    body: [
      ...ranking(
        app,
        'Runs',
        own.map(each => [each.id, each.cpu_self]),
        id => functionLink(app, id),
        row?.cpu,
      ),
      ...ranking(
        app,
        'Waits in',
        waits.map(each => [each, each.wait]),
        each => [
          functionLink(app, each.id, 0, `wait:${each.bucket}`),
          each.kind && ` (${each.kind})`,
        ],
        row?.wait,
      ),
    ],
  };
}

/**
 * The action that opens the source at a node's line.
 * @param {App} app @param {number} node
 */
function sourceAt({profile}, node) {
  const {key, file} = profile.functionAt(node),
    path = profile.nodes.file[node];
  return pick.code(key, profile.nodes.line[node], path === file ? '' : path);
}

/** @param {App} app @param {string} verb @param {number} node */
function excerptAt(app, verb, node) {
  const file = app.profile.nodes.file[node],
    line = app.profile.nodes.line[node];
  return line ? excerpt(app, `${verb} at ${place(file, line)}`, file, line) : [];
}

/** @param {App} app @param {number} bucket @returns {Description | null} */
function describeWait(app, bucket) {
  const {profile} = app,
    {buckets, locks} = profile;
  if (!buckets.isWaiting[bucket]) return null;
  const key = waitKey(profile, bucket),
    node = buckets.node[bucket],
    lock = locks[buckets.lock[bucket]];
  /** @param {App['selection']} selection */
  const rowIn = selection => waitRows(selection).find(row => waitKey(profile, row.bucket) === key);
  const row = rowIn(app.selection);
  return {
    kind: 'wait in',
    title: profile.functionAt(node).name,
    actions: [['Source', sourceAt(app, node)]],
    facts: [
      ['wall', row && withShare(row.wall, app.selection.total.wall)],
      ...timeFacts(row ?? {}, ['wait', 'spin', 'critical']),
      [
        'how often',
        row?.wait_count > 0 &&
          `${counted(row?.wait_count, 'time')}, in ${counted(row?.threads, 'thread')}`,
      ],
      ['call', [buckets.via[bucket], buckets.kind[bucket]].filter(Boolean).join(', ')],
      ['on', lock ? lockLink(app, lock.name) : buckets.object[bucket]],
      ['for', buckets.askedBy[bucket]],
      ['woken by', row?.waker],
    ],
    body: [
      !row && emptyNote(app, 'It has no time in the selection.', some => !!rowIn(some)),
      ...excerptAt(app, 'Waits', node),
    ],
    stacks: [['Stack', buckets.innermost[bucket]]],
  };
}

/** @param {App} app @param {string} name @returns {Description | null} */
function describeLock(app, name) {
  const {locks, functions} = app.profile,
    lock = locks.find(each => each.name === name);
  if (!lock) return null;
  const row = lockRows(app.selectionWithout('lock')).find(({lockId}) => lockId === lock.id);
  /** @param {string} heading @param {'holder' | 'waiter'} party */
  const parties = (heading, party) =>
    ranking(
      app,
      heading,
      [...(row?.[`${party}s`] ?? [])],
      id => functionLink(app, id, 0, `${party}:${lock.id}:${functions[id].key}`),
      row?.waited,
    );
  return {
    kind: lock.kind,
    title: name,
    actions: [narrowing(app, 'lock', {lock: name})],
    facts: [
      [
        'waited',
        row?.waited
          ? `${duration(row.waited)}, ${counted(row.wait_count, 'time')}`
          : 'not in the selection',
      ],
      ...timeFacts(row ?? {}, ['max_waited', 'critical', 'held']),
      ['acquired', row?.acquired > 0 && counted(row?.acquired, 'time')],
      ['locks', lock.count > 1 && grouped(lock.count)],
      ['declared', siteLink(app, lock.file, lock.line)],
    ],
    body: [
      ...parties(lock.isIdle ? 'Wakers' : 'Holders', 'holder'),
      ...parties('Waiters', 'waiter'),
    ],
    stacks: [
      [
        lock.isIdle ? "The main waker's stack" : "The main holder's stack",
        heaviest(row?.holderNodes ?? new Map()) ?? -1,
      ],
      ["The main waiter's stack", heaviest(row?.waiterNodes ?? new Map()) ?? -1],
    ],
  };
}

/**
 * A filter on locks selects only waiting, so a holder's own times are given without it.
 * @param {App} app @param {'holder' | 'waiter'} party @param {string} key @param {number} lockId
 * @returns {Description | null}
 */
function describeParty(app, party, key, lockId) {
  const {profile} = app,
    called = profile.functionByKey.get(key),
    lock = profile.locks[lockId];
  if (!called || !lock) return null;
  const selection = app.selectionWithout('lock'),
    own = functionRows(selection).find(({id}) => id === called.id);
  const row = lockRows(selection, party).find(
    each => each.lockId === lockId && each.id === called.id,
  );
  const seen = heaviest(row?.[`${party}Nodes`] ?? new Map()) ?? -1;
  // A holder is mostly seen where it lets go. If it once had to wait, it was seen to take the lock.
  const taker = party === 'holder' && !lock.isIdle ? takerNode(profile, lockId, called.id) : -1,
    node = taker < 0 ? seen : taker;
  const source = node < 0 ? pick.code(key) : sourceAt(app, node);
  return {
    kind: party === 'holder' && lock.isIdle ? 'waker' : party,
    title: called.name,
    actions: [['Source', party === 'holder' ? {...source, lock: undefined} : source]],
    facts: [
      [lock.kind, lockLink(app, lock.name)],
      [
        party === 'holder' ? 'others waited' : 'waited',
        row && `${duration(row.waited)}, ${counted(row.wait_count, 'time')}`,
      ],
      ...timeFacts(row ?? {}, ['held']),
      ...(own ? functionTimes(selection, own) : []),
    ],
    body: [
      ...excerptAt(app, 'Takes it', taker),
      ...(profile.nodes.line[seen] === profile.nodes.line[taker]
        ? []
        : excerptAt(app, party === 'waiter' ? 'Waits' : lock.isIdle ? 'Wakes' : 'Holds it', seen)),
      ...(own && party === 'holder' ? butterfly(app, selection, own) : []),
    ],
    stacks: [['Stack', seen]],
  };
}

/** @param {App} app */
export function addWaitingDescribers(app) {
  app.describers
    .set('thread', tid => describeThread(app, tid))
    .set('wait', bucket => describeWait(app, Number(bucket)))
    .set('lock', name => describeLock(app, name))
    .set(
      'holder',
      numbered((key, lock) => describeParty(app, 'holder', key, lock)),
    )
    .set(
      'waiter',
      numbered((key, lock) => describeParty(app, 'waiter', key, lock)),
    );
}
