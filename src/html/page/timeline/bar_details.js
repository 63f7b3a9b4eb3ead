/** @file What the tooltip and the details pane say of the timeline's bars. */
import {BEHIND_LOCK, BLOCKED, READY, RUNNING, SPINNING} from '../data/data.js';
import {brief, counted, duration, instant, percent, place} from '../util/format.js';
import {h} from '../util/dom.js';
import {pick, spanText} from '../query/state.js';
import {heaviest, weigh} from '../query/tally.js';
import {STATES} from '../tracks/thread_track.js';
import {functionLink, lockLink, processLink, threadLink} from '../widgets/cells.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../data/data.js').Profile} Profile */
/** @typedef {import('../util/dom.js').Description} Description */
/** @typedef {import('../tracks/thread_life.js').Life} Life */
/** @typedef {(thread: number) => Life | undefined} LifeOf */
/** @typedef {{thread: number, begin: number, end: number}} ThreadSpan */

const DEEPEST_IN_TOOLTIP = 8,
  MOST_LISTED = 4;

/**
 * @param {Profile} profile @param {string} id "thread:begin:end:function".
 * @returns {(ThreadSpan & {called: number}) | undefined}
 */
function parseCode({threads, functions}, id) {
  const [thread, begin, end, called] = id.split(':').map(Number);
  return threads[thread] && begin < end && (called === -1 || functions[called])
    ? {thread, begin, end, called}
    : undefined;
}

/** @param {Profile} profile @param {string} id A row. @returns {ThreadSpan | undefined} */
function parseState({states}, id) {
  const row = Number(id);
  return states.thread[row] === undefined
    ? undefined
    : {thread: states.thread[row], begin: states.begin[row], end: states.end[row]};
}

/**
 * Where the details are of a bar on a thread's own track, its place.
 * @param {Profile} profile @param {string} [details]
 */
export function spanOfBar(profile, details = '') {
  const [, kind, id] = details.match(/^(running|state):(.*)/) ?? [];
  return kind ? (kind === 'state' ? parseState : parseCode)(profile, id) : undefined;
}

/** @param {number} begin @param {number} end @returns {Description['facts']} */
function timeFacts(begin, end) {
  const step = Math.max((end - begin) / 100, 1);
  return [['from', `${instant(begin, step)} to ${instant(end, step)}`]];
}

/** @param {number} begin @param {number} end @returns {NonNullable<Description['actions']>} */
function timeActions(begin, end) {
  const margin = (end - begin) / 20;
  return begin < end
    ? [
        ['Select this time', {time: spanText(begin, end)}],
        ['Zoom to it', {zoom: spanText(Math.max(begin - margin, 0), end + margin)}],
      ]
    : [];
}

/** @param {App} app @param {number} thread */
function processFact(app, thread) {
  const {threads, processes} = app.profile;
  return processes.length > 1 && processLink(app, threads[thread].process);
}

/** @param {Profile} profile @param {number} node */
function stackText(profile, node) {
  const {nodes} = profile,
    frames = [];
  for (; node >= 0 && frames.length < DEEPEST_IN_TOOLTIP; node = nodes.caller[node])
    frames.push(
      `${brief(profile.functionAt(node).name)}  ${place(nodes.file[node], nodes.line[node])}`,
    );
  return frames.length ? [...frames, ...(node >= 0 ? ['…'] : [])] : undefined;
}

/**
 * The time of a span's weights, by the function's own node that they are under, and by the function
 * whose own time they are.
 * @param {Life} life @param {ThreadSpan & {called: number}} span @param {boolean} hasWaits
 */
function sumWeights(life, {begin, end, called}, hasWaits) {
  const {weights, buckets, nodes} = life.profile;
  /** @type {Map<number, number>[]} */
  const [byBucket, byNode, byLeaf] = [new Map(), new Map(), new Map()];
  let samples = 0,
    whole = 0;
  for (const list of [life.samples, life.scraps, ...(hasWaits ? [life.waits] : [])]) {
    for (let at = list.after(begin - 1); list.begin[list.rows[at]] < end; at++) {
      const row = list.rows[at],
        ns = weights.cpu[row] + weights.spin[row] + weights.wait[row];
      weigh(byBucket, weights.bucket[row], ns);
      samples += weights.samples[row];
      whole += ns;
    }
  }
  for (const [bucket, ns] of byBucket) {
    let node = buckets.node[bucket];
    weigh(byLeaf, nodes.function[node], ns);
    while (node >= 0 && nodes.function[node] !== called) node = nodes.caller[node];
    if (node >= 0) weigh(byNode, node, ns);
  }
  return {node: heaviest(byNode) ?? -1, byLeaf, samples, whole};
}

/**
 * A stretch of one function: on a thread's own track, or among its calls.
 * @param {App} app @param {LifeOf} lifeOf @param {string} id @param {boolean} isCall
 * @returns {Description | null}
 */
function describeCode(app, lifeOf, id, isCall) {
  const {profile} = app,
    span = parseCode(profile, id),
    life = span && lifeOf(span.thread);
  if (!span || !life) return null;
  const {begin, end} = span,
    called = profile.functions[span.called],
    {node, byLeaf, samples, whole} = sumWeights(life, span, isCall);
  const leaves = [...byLeaf].sort((a, b) => b[1] - a[1]).slice(0, MOST_LISTED),
    isOwn = leaves[0]?.[0] === span.called && leaves[0][1] > 0.95 * whole;
  /** @param {number[]} states */
  const timeIn = (...states) => {
    const ns = states.reduce((sum, state) => sum + life.timeIn(state, begin, end), 0);
    return ns >= (end - begin) / 1000 && duration(ns);
  };
  const [ready, waiting] = [timeIn(READY), timeIn(SPINNING, BLOCKED, BEHIND_LOCK)],
    others = life.threads.filter(each => each.begin < end && each.end > begin).length - 1;
  return {
    kind: isCall ? 'calls' : 'running',
    title: called ? brief(called.name, 300) : 'Several functions',
    facts: [
      [isCall ? 'in view for about' : 'for', duration(end - begin)],
      ...timeFacts(begin, end),
      ['thread', [threadLink(app, span.thread), others > 0 && ` and ${others} after it`]],
      ['process', processFact(app, span.thread)],
      ['running', (ready || waiting) && timeIn(RUNNING)],
      ['waiting for a CPU', ready],
      ['in waits', waiting],
      ['samples', samples > 0 && `${samples}`],
      [
        'time is in',
        !isOwn &&
          leaves.length > 0 &&
          leaves.map(([leaf, ns]) =>
            h('div', {}, h('span.dim', {}, `${percent(ns, whole)} `), functionLink(app, leaf)),
          ),
      ],
    ],
    stack: stackText(profile, node),
    stacks: node < 0 ? [] : [['Its usual stack', node]],
    hint: 'Drawn from samples, so one bar may be several calls.',
    actions: [
      ...(called ? [action('Source', pick.code(called.key, profile.nodes.line[node]))] : []),
      ...timeActions(begin, end),
    ],
  };
}

/** @type {(label: string, change: import('../query/state.js').State) => [string, typeof change]} */
const action = (label, change) => [label, change];

/**
 * Who held the lock during a wait, the longest first.
 * @param {Life} life @param {number} begin @param {number} end
 */
function holdersOf({lockWaits: list, profile: {lockWaits}}, begin, end) {
  /** @type {Map<string, {thread: number, node: number, ns: number}>} */
  const holders = new Map();
  for (let at = list.after(begin); list.begin[list.rows[at]] < end; at++) {
    const row = list.rows[at],
      [thread, node] = [lockWaits.holderThread[row], lockWaits.holder[row]],
      holder = holders.get(`${thread} ${node}`) ?? {thread, node, ns: 0};
    holder.ns += Math.min(list.end[row], end) - Math.max(list.begin[row], begin);
    if (thread >= 0 || node >= 0) holders.set(`${thread} ${node}`, holder);
  }
  return [...holders.values()].sort((a, b) => b.ns - a.ns);
}

/** @param {App} app @param {number} thread @param {number} other Its process is named, if other. */
function partyLink(app, thread, other) {
  const {threads, processes} = app.profile,
    {process, tid} = threads[thread] ?? {},
    isForeign = process !== undefined && process !== threads[other].process;
  return [
    threadLink(app, thread),
    isForeign && processes[process].pid !== tid && ` of ${processes[process].name}`,
    isForeign && ` (pid ${processes[process].pid})`,
  ];
}

/** @param {App} app @param {LifeOf} lifeOf @param {string} id @returns {Description | null} */
function describeState(app, lifeOf, id) {
  const {profile} = app,
    {states, weights, buckets, nodes, wakeUps, path} = profile,
    span = parseState(profile, id),
    life = span && lifeOf(span.thread);
  if (!span || !life) return null;
  const {thread, begin, end} = span,
    [state, ns] = [states.state[Number(id)], states.ns[Number(id)]],
    isMerged = ns < end - begin,
    isWait = state !== RUNNING && state !== READY && !isMerged;
  const weight = isWait ? life.waits.near((begin + end) / 2, (end - begin) / 2) : -1,
    bucket = weights.bucket[weight],
    node = buckets.node[bucket] ?? -1,
    lock = profile.locks[buckets.lock[bucket]],
    holders = lock ? holdersOf(life, begin, end) : [],
    wakeUp = isWait && state !== SPINNING ? life.wakeUps.at(end - 1) : -1,
    step = life.path.at((begin + end) / 2);
  const heldBy = holders
    .slice(0, MOST_LISTED)
    .map(holder =>
      h(
        'div',
        {},
        partyLink(app, holder.thread, thread),
        holder.node >= 0 && [
          holder.thread >= 0 && ', in ',
          functionLink(app, nodes.function[holder.node], nodes.line[holder.node]),
        ],
        holders.length > 1 && h('span.dim', {}, ` ${duration(holder.ns)}`),
      ),
    );
  if (holders.length > MOST_LISTED)
    heldBy.push(h('div.dim', {}, `and ${counted(holders.length - MOST_LISTED, 'other')}`));
  /** @type {[string, number][]} */
  const stacks = [
    ['Where it waited', node],
    [lock?.isIdle ? 'Where it was woken from' : 'Where the holder had it', holders[0]?.node ?? -1],
  ];
  return {
    kind: isWait ? 'wait' : 'thread',
    title: `${profile.threads[thread].name}: ${STATES.find(each => each.id === state)?.name}`,
    facts: [
      ['for', duration(ns) + (isMerged ? ' in all, in several merged stretches' : '')],
      ...timeFacts(begin, end),
      ['thread', [threadLink(app, thread), ` ${profile.threads[thread].tid}`]],
      ['process', processFact(app, thread)],
      ['on', lock ? lockLink(app, lock.name) : buckets.object[bucket]],
      ['in', buckets.via[bucket]],
      ['held by', !lock?.isIdle && heldBy.length > 0 && heldBy],
      [
        'woken by',
        wakeUp < 0
          ? buckets.waker[bucket]
          : [
              ...partyLink(app, wakeUps.waker[wakeUp], thread),
              wakeUps.isInferred[wakeUp] > 0 && ', by inference',
            ],
      ],
      ['critical path', step >= 0 && (path.isInferred[step] ? 'yes, by inference' : 'yes')],
    ],
    stack: stackText(profile, node),
    stacks: stacks.filter(([, innermost]) => innermost >= 0),
    hint: state === RUNNING && !isMerged ? 'No sample says what ran here.' : undefined,
    actions: [
      ...(lock ? [action('Only this lock', {lock: lock.name})] : []),
      ...timeActions(begin, end),
    ],
  };
}

/** @param {App} app @param {string} id @returns {Description | null} */
function describeMark(app, id) {
  const {name, begin, end, count, metadata, thread} = app.profile.markers,
    row = Number(id);
  if (name[row] === undefined) return null;
  const ns = end[row] - begin[row];
  return {
    kind: 'mark',
    title: name[row],
    facts: [
      ['merged', count[row] > 1 && counted(count[row], 'mark')],
      ['for', ns > 0 && duration(ns)],
      [ns ? 'from' : 'at', instant(begin[row], ns / 100 || 1e3)],
      ['metadata', metadata[row]],
      ['thread', threadLink(app, thread[row])],
    ],
    actions: timeActions(begin[row], end[row]),
  };
}

/** @param {Profile} profile @param {string} id @returns {Description | null} */
function describeCounter({counters: {name, domain, min, max, begin}}, id) {
  const row = Number(id);
  if (name[row] === undefined) return null;
  return {
    kind: 'counter',
    title: name[row],
    facts: [
      ['value', [...new Set([min[row], max[row]])].join(' to ')],
      ['from', instant(begin[row], 1e3)],
      ['domain', domain[row]],
    ],
  };
}

/** @param {App} app @param {LifeOf} lifeOf */
export function addBarDescribers(app, lifeOf) {
  app.describers
    .set('running', id => describeCode(app, lifeOf, id, false))
    .set('calls', id => describeCode(app, lifeOf, id, true))
    .set('state', id => describeState(app, lifeOf, id))
    .set('mark', id => describeMark(app, id))
    .set('counter', id => describeCounter(app.profile, id));
}
