/**
 * @file The profile as C has weighed it. Times are nanoseconds from the start, ids are row numbers,
 * and -1 is none. In a thinned page a row with a `count` above 1 stands for that many.
 */
import {Intervals} from '../util/intervals.js';

/** @typedef {import('./sheets.js').Numbers} Numbers */
/**
 * A long table, as columns of numbers and of text.
 * @template {string} N
 * @template {string} T
 * @typedef {{length: number} & Record<N, Numbers> & Record<T, string[]>} Columns
 */
/**
 * A row of a short table.
 * @template {string} N
 * @template {string} T
 * @typedef {Record<N | 'id', number> & Record<T, string>} Entry
 */
/** @typedef {'begin' | 'end'} Span */
/**
 * @typedef {'samples' | 'waits' | 'cpu' | 'spin' | 'ready' | 'wait' | 'wall' | 'critical'} Amount
 */

export const [RUNNING, SPINNING, READY, BLOCKED, BEHIND_LOCK] = [0, 1, 2, 3, 4];
export const [EXACT, ESTIMATED_RUNNING, ESTIMATED_QUEUEING] = [0, 1, 2];
export const [NESTED, OVERLAPPED, GROUP] = [0, 1, 2];
export const [FIRST_PIECE, LATER_PIECE, BRIEF_WAITS, HOLDS] = [0, 1, 2, 3];

export class Profile {
  /** @param {Record<string, import('./sheets.js').RawSheet>} sheets */
  constructor(sheets) {
    /** @param {string} name @returns {any} */
    const columns = name => ({...sheets[name].columns, length: sheets[name].length});
    /** @param {string} name @returns {any[]} */
    const entries = name =>
      Array.from({length: sheets[name].length}, (_, id) => ({
        id,
        ...Object.fromEntries(
          Object.entries(sheets[name].columns).map(([key, cells]) => [key, cells[id]]),
        ),
      }));

    /**
     * `report` is the command for the summary, with the filters that the page was written under.
     * `bin` is how coarsely it was thinned, or 0. Its span is the part of the run that it holds.
     * With `hasEscapes`, some of its processes ran on unrecorded.
     * @type {Entry<Span | 'cpus' | 'elapsed' | 'period' | 'bin' | 'hasSource' | 'lacksLocks' |
     *   'hasEscapes', 'command' | 'label' | 'started' | 'host' | 'outcome' | 'sampling' |
     *   'report' | 'assumptions'>}
     */
    this.run = entries('run')[0];
    /**
     * `notes` are the sentences that its command prints, and the rest are that command's options.
     * @type {Entry<'function' | 'instance' | 'alone' | 'serial', 'text' | 'command' | 'notes' |
     *   'view' | 'groupBy' | 'sort' | 'lock' | 'region' | 'rank'>[]}
     */
    this.findings = entries('findings');
    /** @type {string[]} */
    this.warnings = columns('warnings').text;
    /** @type {Entry<never, 'view' | 'name' | 'unit' | 'meaning'>[]} */
    this.columns = entries('columns');
    /**
     * @type {Entry<Span | 'pid' | 'rank' | 'parent' | 'exitStatus' | 'threadCount',
     *   'name' | 'command' | 'briefCommand'>[]}
     */
    this.processes = entries('processes');
    /** @type {Entry<Span | 'tid' | 'process' | 'lane' | 'switches' | 'isShown', 'name'>[]} */
    this.threads = entries('threads');
    /**
     * --function takes `selector`. `key` is that, with a number if it is not this one's alone.
     * @type {Entry<'line' | 'isSystem' | 'isPseudo' | 'rank', 'name' | 'fullName' | 'selector' |
     *   'key' | 'module' | 'file'>[]}
     */
    this.functions = entries('functions');
    /**
     * Places in the tree of calls; a caller comes first. A sample at one is due to `blamed`.
     * @type {Columns<'caller' | 'function' | 'line' | 'inlined' | 'instruction' | 'blamed',
     *   'file'>}
     */
    this.nodes = columns('nodes');
    /**
     * What no table can tell apart. The time is `node`'s own, and was spent at `innermost`.
     * From `foreign` outwards, its stack is that of the thread that started it.
     * @type {Columns<'thread' | 'node' | 'innermost' | 'foreign' | 'inSystem' | 'isWaiting' |
     *   'estimate' | 'lock', 'via' | 'kind' | 'object' | 'waker' | 'askedBy'>}
     */
    this.buckets = columns('buckets');
    /**
     * By thread and then time; a sample begins and ends at once. `again` continues a wait.
     * @type {Columns<Span | Amount | 'bucket' | 'task' | 'working' | 'again', never>}
     */
    this.weights = columns('weights');
    /**
     * The true time under the weights that are estimates; `bucket` takes it if it has no sample.
     * A row that is not measured is an estimate that the page's own filters left out.
     * @type {Columns<Span | 'thread' | 'estimate' | 'task' | 'isMeasured' | 'bucket' | 'ns' |
     *   'wall' | 'critical', never>}
     */
    this.runs = columns('runs');
    /** @type {Columns<Span | 'thread' | 'state' | 'ns', never>} */
    this.states = columns('states');
    /**
     * How many threads worked, and the share of real time that each of them got.
     * @type {Columns<Span | 'least' | 'most' | 'busy' | 'wall', never>}
     */
    this.working = columns('working');
    /**
     * What --serial selects.
     * @type {Columns<Span | 'ns', never>}
     */
    this.serial = columns('serial');
    /** @type {Columns<Span | 'thread' | 'isInferred', never>} */
    this.path = columns('path');
    /**
     * The waits that a thread ended, and when it did so.
     * @type {Columns<Span | 'thread' | 'waker' | 'at' | 'isInferred' | 'count', never>}
     */
    this.wakeUps = columns('wakeUps');
    /**
     * Tables of `report what-if`. One has no predictions if it would have taken too long.
     * @type {Entry<'isCurve', 'option' | 'name' | 'warnings' | 'assumptions'>[]}
     */
    this.whatIfs = entries('whatIfs');
    /**
     * NaN is a figure that cannot be given.
     * @type {Entry<'table' | 'predicted' | 'low' | 'high' | 'saves', 'change' | 'kind' | 'name'>[]}
     */
    this.predictions = entries('predictions');
    /** @type {Columns<Span | 'ns', never>} */
    this.pauses = columns('pauses');
    /** @type {Entry<'parent' | 'line', 'name' | 'file' | 'path'>[]} */
    this.taskNodes = entries('taskNodes');
    /**
     * A parent comes first. One that is there only as a parent has 0 for `counts`.
     * @type {Columns<Span | 'node' | 'thread' | 'parent' | 'kind' | 'counts' | 'count' | 'number' |
     *   'total' | 'self' | 'min' | 'max', 'metadata'>}
     */
    this.tasks = columns('tasks');
    /** @type {Entry<'line' | 'usual', 'name' | 'kind' | 'file' | 'selector'>[]} */
    this.regions = entries('regions');
    /**
     * @type {Columns<Span | 'region' | 'thread' | 'task' | 'threads' | 'slowest' | 'outlier' |
     *   'count' | 'number' | 'total' | 'min' | 'max' | 'barrierWait', 'metadata'>}
     */
    this.instances = columns('instances');
    /**
     * Each thread's time in an instance.
     * @type {Columns<Span | 'instance' | 'thread', never>}
     */
    this.parts = columns('parts');
    /** @type {Columns<Span | 'thread' | 'count', 'name' | 'metadata'>} */
    this.markers = columns('markers');
    /** @type {Columns<Span | 'min' | 'max', 'name' | 'domain'>} */
    this.counters = columns('counters');
    /** @type {Entry<'isIdle' | 'isAlwaysListed' | 'count' | 'line', 'name' | 'kind' | 'file'>[]} */
    this.locks = entries('locks');
    /**
     * `waiter` and `holder` are nodes.
     * @type {Columns<Span | 'kind' | 'lock' | 'thread' | 'node' | 'task' | 'waiter' | 'holder' |
     *   'holderThread' | 'count' | 'ns' | 'longest' | 'critical', never>}
     */
    this.lockWaits = columns('lockWaits');
    /**
     * `target` is the row that it calls or jumps to. `callee` names the function there.
     * @type {Columns<'addressHigh' | 'addressLow' | 'place' | 'isCall' | 'target',
     *   'text' | 'kind' | 'callee'>}
     */
    this.instructions = columns('instructions');
    /**
     * Chains of inlined calls.
     * @type {Columns<'caller' | 'function' | 'line', 'file'>}
     */
    this.places = columns('places');
    /**
     * The lines view of the whole page, for a function or else for a file.
     * @type {Columns<'function' | 'line' | 'hasSource',
     *   'file' | 'source' | 'status' | 'note' | 'why'>}
     */
    this.lines = columns('lines');
    /** @type {Entry<'isStale', 'path'>[]} */
    this.files = entries('files');

    this.steps = Intervals.ofAll(this.working);
    this.wallUntil = this.steps.accumulate(this.working.wall);
    this.hasEveryStep = this.working.least.every((least, row) => least === this.working.most[row]);
    const {begin, end} = this.serial;
    this.hasExactSerialTime = this.serial.ns.every((ns, row) => ns === end[row] - begin[row]);
    this.completeTasks();
    this.rankFunctions();
    this.findProcessLives();
    /** @type {Map<string, Profile['functions'][0]>} */
    this.functionByKey = new Map();
    this.keyFunctions();
    for (const region of this.regions) {
      const hasNamesake = this.regions.some(
        other => other !== region && other.name === region.name,
      );
      region.selector = hasNamesake && region.line ? `${region.name}:${region.line}` : region.name;
    }
  }

  /** By their own CPU time. Colours go by rank, so that the costliest differ. */
  rankFunctions() {
    const {functions, nodes, buckets, weights} = this,
      ran = new Float64Array(functions.length);
    for (let row = 0; row < weights.length; row++)
      ran[nodes.function[buckets.node[weights.bucket[row]]]] += weights.cpu[row];
    /** @param {Profile['functions'][0]} called */
    const cost = called => (called.isSystem || called.isPseudo ? -1 : ran[called.id]);
    [...functions]
      .sort((a, b) => cost(b) - cost(a))
      .forEach((called, rank) => (called.rank = rank));
  }

  findProcessLives() {
    for (const {process, begin, end} of this.threads) {
      const own = this.processes[process];
      own.threadCount = (own.threadCount ?? 0) + 1;
      [own.begin, own.end] = [Math.min(own.begin ?? begin, begin), Math.max(own.end ?? 0, end)];
    }
  }

  keyFunctions() {
    // Those that --merge-templates has merged into another are in no stack.
    const isUsed = new Uint8Array(this.functions.length);
    for (const ids of [this.nodes.function, this.places.function])
      for (const id of ids) isUsed[id] = 1;
    /** @type {Map<string, Profile['functions']>} */
    const sharers = new Map();
    for (const each of this.functions) {
      each.key = each.selector;
      if (isUsed[each.id] && !sharers.get(each.selector)?.push(each))
        sharers.set(each.selector, [each]);
    }
    for (const same of sharers.values())
      same.forEach((each, at) => {
        if (same.length > 1) each.key += ` #${at + 1}`;
        this.functionByKey.set(each.key, each);
      });
  }

  completeTasks() {
    for (const node of this.taskNodes)
      node.path = node.parent < 0 ? node.name : `${this.taskNodes[node.parent].path}/${node.name}`;
    const {length, parent, number, node, count} = this.tasks;
    const expected = new Float64Array(this.taskNodes.length);
    for (let row = 0; row < length; row++) {
      parent[row] = parent[row] ? row - parent[row] : -1;
      number[row] += expected[node[row]];
      expected[node[row]] = number[row] + count[row];
    }
  }

  /** @param {string} view @param {string} name */
  column(view, name) {
    return this.columns.find(column => column.view === view && column.name === name);
  }

  /** @param {number} node */
  functionAt(node) {
    return this.functions[this.nodes.function[node]];
  }
}
