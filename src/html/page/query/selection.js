/** @file Applies the state's filters to the weighed intervals, and sums what passes by bucket. */
import {Intervals} from '../util/intervals.js';
import {PICKERS} from './names.js';
import {SampleFit} from './sample_fit.js';
import {parseSpan} from './state.js';

/** @typedef {import('../data/data.js').Profile} Profile */
/** @typedef {import('../data/data.js').Amount} Amount */
/** @typedef {Record<Amount | 'kernel', number>} Times */

/** @returns {Times} */
export function noTimes() {
  return {
    samples: 0,
    waits: 0,
    cpu: 0,
    kernel: 0,
    spin: 0,
    ready: 0,
    wait: 0,
    wall: 0,
    critical: 0,
  };
}

/** @param {Times} sum @param {Times} times */
export function addTimes(sum, times) {
  sum.samples += times.samples;
  sum.waits += times.waits;
  sum.cpu += times.cpu;
  sum.kernel += times.kernel;
  sum.spin += times.spin;
  sum.ready += times.ready;
  sum.wait += times.wait;
  sum.wall += times.wall;
  sum.critical += times.critical;
}

/** @param {Times} times @param {import('./sample_fit.js').Weighting} scale @returns {Times} */
function scaled(times, {thread, wall, critical}) {
  return {
    ...times,
    cpu: times.cpu * thread,
    kernel: times.kernel * thread,
    spin: times.spin * thread,
    ready: times.ready * thread,
    wall: times.wall * wall,
    critical: times.critical * critical,
  };
}

/** @param {Times} times */
export function threadTime(times) {
  return times.cpu + times.spin + times.ready + times.wait;
}

/**
 * Marks the rows that are named, and all below them.
 * @param {ArrayLike<number>} parent One comes before its children.
 * @param {(row: number) => boolean} isNamed
 */
function withDescendants(parent, isNamed) {
  const has = new Uint8Array(parent.length);
  for (let row = 0; row < has.length; row++)
    has[row] = isNamed(row) || (parent[row] >= 0 && has[parent[row]]) ? 1 : 0;
  return has;
}

export class Selection {
  /** @param {Profile} profile @param {import('./state.js').State} state */
  constructor(profile, state) {
    this.profile = profile;
    this.state = state;
    this.instance = Number(state.instance) || 0;
    const [ranks, processes, threads, locks, regions, isAskedFor, tasks] = [
      'rank',
      'process',
      'thread',
      'lock',
      'region',
      'function',
      'task',
    ].map(key => (state[key] === undefined ? null : PICKERS[key](profile, state[key] ?? '')));
    this.hasThread = profile.threads.map(
      ({id, process, isShown}) =>
        !!isShown && ![ranks?.[process], processes?.[process], threads?.[id]].includes(false),
    );
    this.hasLock = locks ?? profile.locks.map(() => true);
    this.hasRegion = regions ?? profile.regions.map(() => true);
    /** By function, under a filter on them. */
    this.isAskedFor = isAskedFor;
    this.askedTasks = tasks;
    const {caller, function: functions} = profile.nodes;
    this.nodes = isAskedFor && withDescendants(caller, node => isAskedFor[functions[node]]);
    this.tasks = this.selectTasks();
    const span = parseSpan(state.time, profile.run.elapsed);
    /** @type {[number, number] | null} */
    this.range = span && [Math.max(span[0], profile.run.begin), Math.min(span[1], profile.run.end)];
    /** What the filters on time leave. */
    this.time = this.selectTime();
    /** By thread: that, within its part of the selected regions. */
    this.timeOf = profile.threads.map(() => this.time);
    if (state.region !== undefined) this.selectRegions();
    this.cutsTime = [state.time, state.working, state.serial, state.region].some(
      value => value !== undefined,
    );

    /** By row of the weights. */
    this.hasWeight = new Uint8Array(profile.weights.length);
    /** @type {(Times | undefined)[]} */
    this.byBucket = new Array(profile.buckets.length);
    /** The time of each task node's own instances, without their descendants'. */
    this.byTaskNode = profile.taskNodes.map(noTimes);
    /**
     * Wall, by the number of threads that worked.
     * @type {number[]}
     */
    this.byWorking = [];
    this.total = noTimes();
    this.sumWeights();
    this.eachBucket((_, times) => addTimes(this.total, times));
    /** @type {Map<string, any>} */
    this.results = new Map();
  }

  get isEmpty() {
    return !this.byBucket.some(Boolean);
  }

  /**
   * Most clicks change no filter, and need no sum to be made again.
   * @template T @param {string} key @param {() => T} make @returns {T}
   */
  cached(key, make) {
    if (!this.results.has(key)) this.results.set(key, make());
    return this.results.get(key);
  }

  /**
   * Whether --task names the node itself.
   * @param {number} node
   */
  isAskedTask(node) {
    return !!this.askedTasks?.[node];
  }

  selectTasks() {
    const {node, parent, number, count} = this.profile.tasks,
      {instance, askedTasks: isAsked} = this;
    if (!isAsked) return null;
    return withDescendants(
      parent,
      row => isAsked[node[row]] && (!instance || (number[row] === instance && count[row] === 1)),
    );
  }

  selectTime() {
    const {working, steps, run} = this.profile,
      wanted = Number(this.state.working);
    let time = Intervals.uniting([this.range ?? [0, run.elapsed]]);
    if (this.state.serial !== undefined)
      time = Intervals.ofAll(this.profile.serial).intersect(time);
    if (this.state.working === undefined) return time;
    return new Intervals(
      working,
      steps.rows.filter(row => working.least[row] === wanted),
    ).intersect(time);
  }

  /**
   * Whether the filter on regions names an instance.
   * @param {number} row
   */
  isAskedInstance(row) {
    const {region, number, count} = this.profile.instances;
    return (
      this.hasRegion[region[row]] &&
      (!this.instance || !!this.tasks || (number[row] === this.instance && count[row] === 1))
    );
  }

  selectRegions() {
    const {instances, parts, regions, threads} = this.profile;
    /** @type {[number, number][][]} */
    const [all, frames, ...byThread] = [[], [], ...threads.map(() => [])];
    for (let row = 0; row < instances.length; row++) {
      if (!this.isAskedInstance(row)) continue;
      /** @type {[number, number]} */
      const span = [instances.begin[row], instances.end[row]];
      all.push(span);
      if (!instances.threads[row]) frames.push(span);
      if (regions[instances.region[row]].kind === 'threads')
        byThread[instances.thread[row]].push(span);
    }
    for (let row = 0; row < parts.length; row++)
      if (this.isAskedInstance(parts.instance[row]))
        byThread[parts.thread[row]].push([parts.begin[row], parts.end[row]]);
    this.time = Intervals.uniting(all).intersect(this.time);
    const shared = Intervals.uniting(frames).intersect(this.time);
    this.timeOf = byThread.map(own =>
      own.length ? Intervals.uniting(own.concat(frames)).intersect(this.time) : shared,
    );
  }

  /** @param {number} row A task's, or -1. */
  hasTask(row) {
    return !this.tasks || (row >= 0 && this.tasks[row] === 1);
  }

  /** @param {number} node */
  hasNode(node) {
    return !this.nodes || this.nodes[node] === 1;
  }

  /** @param {number} thread @param {number} begin @param {number} end */
  touches(thread, begin, end) {
    return (
      this.hasThread[thread] &&
      (!this.cutsTime || this.time.touches(Math.min(begin, this.profile.run.elapsed - 1), end))
    );
  }

  /** How much of a thread's span is selected, from 0 to 1. */
  share(/** @type {number} */ thread, /** @type {number} */ begin, /** @type {number} */ end) {
    if (!this.cutsTime) return 1;
    const time = this.timeOf[thread];
    return begin === end
      ? Number(time.touches(begin, end))
      : time.overlap(begin, end) / (end - begin);
  }

  /** Real time accrues unevenly, along the curve that C gave. */
  wallShare(/** @type {number} */ thread, /** @type {number} */ begin, /** @type {number} */ end) {
    const {wallUntil} = this.profile,
      whole = wallUntil(end) - wallUntil(begin);
    if (!(whole > 0)) return this.share(thread, begin, end);
    return (
      this.timeOf[thread].overlap(begin, end, (from, to) => wallUntil(to) - wallUntil(from)) / whole
    );
  }

  sumWeights() {
    const {weights, buckets, tasks, runs, steps, working} = this.profile,
      {begin, end, bucket, task, again, waits, wait} = weights;
    const passes = Array.from(
      buckets.thread,
      (thread, id) =>
        this.hasThread[thread] &&
        this.hasNode(buckets.innermost[id]) &&
        (this.state.lock === undefined || !!this.hasLock[buckets.lock[id]]),
    );
    const fit = this.cutsTime || this.tasks ? new SampleFit(this, false) : null,
      taskFit = tasks.length ? new SampleFit(this, true) : null;
    const times = noTimes();
    // A wait counts once, for the first of its pieces that is selected.
    for (let row = 0, uncounted = 0; row < weights.length; row++) {
      const id = bucket[row],
        thread = buckets.thread[id];
      if (wait[row] && !again[row]) uncounted = waits[row];
      const share =
        passes[id] && this.hasTask(task[row]) ? this.share(thread, begin[row], end[row]) : 0;
      if (!share) continue;
      times.waits = !wait[row]
        ? waits[row]
        : uncounted > 1
          ? Math.round(uncounted * share)
          : uncounted;
      if (wait[row]) uncounted = 0;
      times.samples =
        weights.samples[row] > 1 ? Math.round(weights.samples[row] * share) : weights.samples[row];
      times.cpu = weights.cpu[row] * share;
      times.kernel = buckets.inSystem[id] ? times.cpu : 0;
      times.spin = weights.spin[row] * share;
      times.ready = weights.ready[row] * share;
      times.wait = wait[row] * share;
      times.critical = weights.critical[row] * share;
      times.wall =
        weights.wall[row] * (share === 1 ? 1 : this.wallShare(thread, begin[row], end[row]));
      this.hasWeight[row] = 1;
      this.count(id, fit ? scaled(times, fit.scaleOf(row)) : times, weights.working[row]);
      if (taskFit && task[row] >= 0)
        addTimes(this.byTaskNode[tasks.node[task[row]]], scaled(times, taskFit.scaleOf(row)));
    }
    fit?.eachUnsampled((run, some) => {
      const step = steps.at(Math.max(runs.begin[run], this.range?.[0] ?? 0));
      if (passes[runs.bucket[run]])
        this.count(runs.bucket[run], {...noTimes(), ...some}, working.most[step] ?? 1);
    });
    taskFit?.eachUnsampled((run, some) => {
      if (passes[runs.bucket[run]] && runs.task[run] >= 0)
        addTimes(this.byTaskNode[tasks.node[runs.task[run]]], {...noTimes(), ...some});
    });
  }

  /** @param {number} bucket @param {Times} times @param {number} working How many threads were. */
  count(bucket, times, working) {
    addTimes((this.byBucket[bucket] ??= noTimes()), times);
    if (this.state.working !== undefined) working = Number(this.state.working);
    this.byWorking[working] = (this.byWorking[working] ?? 0) + times.wall;
  }

  /** @param {(bucket: number, times: Times) => void} visit */
  eachBucket(visit) {
    this.byBucket.forEach((times, bucket) => times && visit(bucket, times));
  }
}
