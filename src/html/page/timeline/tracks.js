/** @file The timeline's tracks, from top to bottom. Each shows one list of intervals. */
import {CallTracks} from './call_tracks.js';
import {GROUP, OVERLAPPED} from '../data/data.js';
import {hueOf, HUES} from '../util/dom.js';
import {briefest, counted, duration, grouped, instant} from '../util/format.js';
import {Intervals, Stack} from '../util/intervals.js';
import {pick} from '../query/state.js';
import {ThreadTrack} from './thread_track.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('./painter.js').Painter} Painter */
/**
 * What is under the pointer. `change` is what a click does.
 * @typedef {import('../util/dom.js').Description & {begin: number, end: number, change?:
 *   import('../query/state.js').State,
 *   drawLinks?: (painter: Painter, shift: number) => void}} Item
 */
/**
 * @typedef {object} Track
 * @property {string} label
 * @property {string} [aside]
 * @property {number} height
 * @property {number} top Among all tracks; adding `shift` gives its place on the canvas.
 * @property {boolean} [hasRule]
 * @property {boolean} [isHeading]
 * @property {boolean} [isProcess] A process's only thread, which needs no heading.
 * @property {boolean} [isNested] It belongs to the thread above.
 * @property {import('../query/state.js').State} [change] What a click on its label does.
 * @property {() => boolean} [isPicked]
 * @property {Intervals} list
 * @property {(painter: Painter, y: number) => void} draw
 * @property {(painter: Painter, shift: number) => void} [drawLinks]
 * @property {(row: number, time: number) => Item} item
 */

const ROW_HEIGHT = 16,
  MOST_LEVELS = 24;

/**
 * @param {Stack} stack
 * @param {string} label
 * @param {(list: Intervals) => Pick<Track, 'draw' | 'item'> & Partial<Track>} parts
 * @returns {Track[]}
 */
function tracksOf(stack, label, parts) {
  return stack.levels.map((list, level) => ({
    list,
    top: 0,
    height: ROW_HEIGHT + (level === stack.levels.length - 1 ? 2 : 0),
    label: level ? '' : label,
    hasRule: !level && !!label,
    aside:
      stack.leftOut && level === stack.levels.length - 1
        ? `${grouped(stack.leftOut)} more do not fit`
        : '',
    ...parts(list),
  }));
}

/**
 * @param {{begin: ArrayLike<number>, end: ArrayLike<number>, count: ArrayLike<number>, total?:
 *   ArrayLike<number>, metadata: string[]}} sheet
 * @param {number} row @param {[string, string][]} more
 */
function spanFacts({begin, end, count, total, metadata}, row, more) {
  const ns = total?.[row] ?? end[row] - begin[row];
  /** @type {[string, string][]} */
  const facts = [
    ['merged', count[row] > 1 ? counted(count[row], 'instance') : ''],
    ['took', ns ? duration(ns) : ''],
    [ns ? 'from' : 'at', instant(begin[row], ns / 10 || 1e3)],
    ['metadata', metadata[row]],
    ...more,
  ];
  return {begin: begin[row], end: end[row], facts};
}

class TaskTracks {
  /** @param {App} app @param {number[]} hosts By thread: the one whose track it is on. */
  constructor(app, hosts) {
    this.hosts = hosts;
    const {tasks, threads, processes} = app.profile;
    this.app = app;
    /** A stack for each thread, and then one for each process's overlapped tasks. */
    this.stacks = [...threads, ...processes].map(() => new Stack(tasks, MOST_LEVELS));
    this.levels = new Int8Array(tasks.length).fill(-1);
    for (let row = 0; row < tasks.length; row++) {
      const parent = tasks.parent[row],
        stack = this.stackOf(row);
      const level = parent >= 0 && this.stackOf(parent) === stack ? this.levels[parent] + 1 : 0;
      if (tasks.kind[row] !== GROUP) this.levels[row] = this.stacks[stack].add(row, level);
    }
    this.tracks = this.stacks.map((stack, id) =>
      tracksOf(stack, id < threads.length ? 'tasks' : 'overlapped tasks', list => ({
        isNested: id < threads.length,
        ...(id < threads.length && {hasRule: false}),
        draw: (painter, y) => this.draw(painter, list, y),
        item: row => this.item(row),
        drawLinks: (painter, shift) =>
          painter.eachVisible(
            list,
            (row, _, width) =>
              width >= 16 && app.selection.hasTask(row) && this.drawLink(painter, shift, row, 0.8),
          ),
      })),
    );
  }

  /** @param {number} row */
  stackOf(row) {
    const {tasks, threads} = this.app.profile;
    return tasks.kind[row] === OVERLAPPED
      ? threads.length + threads[tasks.thread[row]].process
      : this.hosts[tasks.thread[row]];
  }

  /** @param {Painter} painter @param {Intervals} list @param {number} y */
  draw(painter, list, y) {
    const {app} = this,
      {selection} = app,
      {tasks, taskNodes} = app.profile;
    painter.bars(list, y + 1, ROW_HEIGHT - 1, {
      color: row => `hue${tasks.node[row] % HUES}`,
      label: row =>
        taskNodes[tasks.node[row]].name +
        (tasks.count[row] > 1 ? ` ×${grouped(tasks.count[row])}` : ''),
      isFaded: row =>
        !selection.hasTask(row) ||
        !selection.hasThread[tasks.thread[row]] ||
        !app.matches(taskNodes[tasks.node[row]].name),
    });
  }

  /** From a task's parent, if that is on another thread. */
  drawLink(
    /** @type {Painter} */ painter,
    /** @type {number} */ shift,
    /** @type {number} */ row,
    alpha = 1,
  ) {
    const {tasks} = this.app.profile;
    let parent = tasks.parent[row];
    while (parent >= 0 && tasks.kind[parent] === GROUP) parent = tasks.parent[parent];
    if (parent < 0 || this.stackOf(parent) === this.stackOf(row)) return;
    const [from, to] = [parent, row].map(
      each => this.tracks[this.stackOf(each)][this.levels[each]]?.top + shift,
    );
    const x = painter.xOf(tasks.begin[row]) + 1,
      y = from + ROW_HEIGHT / 2,
      end = painter.clampedX(tasks.end[parent]);
    if (Number.isNaN(from + to)) return;
    if (end < x && x < painter.left + painter.width)
      painter.rect('ink', end, y, x - end, 1, alpha);
    painter.arrow('ink', x, y, to + (from < to ? 2 : ROW_HEIGHT - 1), alpha);
  }

  /** @param {number} row @returns {Item} */
  item(row) {
    const MOST_LINKS = 200,
      {tasks, taskNodes, threads} = this.app.profile,
      {name, path} = taskNodes[tasks.node[row]];
    const number = tasks.count[row] > 1 ? undefined : tasks.number[row];
    const family = [row];
    for (
      let child = row;
      family.length < MOST_LINKS && (child = tasks.parent.indexOf(row, child + 1)) >= 0;
    )
      family.push(child);
    return {
      ...spanFacts(tasks, row, [
        ['its own', duration(tasks.self[row])],
        ['path', path === name ? '' : path],
        ['begun by', threads[tasks.thread[row]].name],
      ]),
      title: number ? `${name} #${number}` : name,
      hint: 'Click to pick it, with its descendants.',
      change: pick.task(path, number),
      drawLinks: (painter, shift) => family.forEach(each => this.drawLink(painter, shift, each)),
    };
  }
}

/** @param {App} app */
function regionTracks(app) {
  const {instances, regions, threads} = app.profile,
    stack = new Stack(instances, 6);
  // A team of threads holds the rest, though a barrier's first instance may begin before it.
  const hasTeams = regions.some(({kind}) => kind === 'threads');
  for (let row = 0; row < instances.length; row++)
    stack.add(row, Number(hasTeams && regions[instances.region[row]].kind !== 'threads'));
  /** @param {number} row */
  const tag = row =>
    instances.count[row] > 1 ? `×${grouped(instances.count[row])}` : `#${instances.number[row]}`;
  /** @param {number} row */
  const title = row => `${briefest(regions[instances.region[row]].name)} ${tag(row)}`;
  return tracksOf(stack, 'regions', list => {
    const outliers = new Intervals(
      instances,
      list.rows.filter(row => instances.outlier[row]),
    );
    return {
      draw(painter, y) {
        painter.bars(list, y + 1, ROW_HEIGHT - 1, {
          label(row, room) {
            // The number is what tells neighbours apart, so the name gives way first.
            const indent = instances.outlier[row] ? '    ' : '',
              spare = room - painter.widthOf(`${indent} ${tag(row)}`),
              name = painter.fit(briefest(regions[instances.region[row]].name), spare);
            return indent + `${name} ${tag(row)}`.trim();
          },
          color: row =>
            regions[instances.region[row]].kind === 'threads'
              ? 'system'
              : `hue${instances.region[row] % HUES}`,
          isFaded: row =>
            !app.selection.isAskedInstance(row) ||
            !app.matches(regions[instances.region[row]].name),
        });
        painter.eachVisible(outliers, (_, x, width) => {
          const middle = x + Math.min(width / 2, 8);
          painter.rect('hot', x, y + ROW_HEIGHT - 2, width, 2);
          painter.polygon('paper', middle, y + 1, middle - 6, y + 13, middle + 6, y + 13);
          painter.polygon('hot', middle, y + 3.5, middle - 4.5, y + 12, middle + 4.5, y + 12);
        });
      },
      item(row) {
        const region = regions[instances.region[row]],
          parts = instances.threads[row];
        return {
          ...spanFacts(instances, row, [
            ['usually', duration(region.usual)],
            ['kind', region.kind],
            ['imbalance', parts ? duration(instances.barrierWait[row] / parts) : ''],
            ['slowest', threads[instances.slowest[row]]?.name],
          ]),
          title: title(row) + (instances.outlier[row] ? ', an outlier' : ''),
          hint: 'Click to pick it.',
          change: pick.region(
            region.selector,
            instances.count[row] > 1 ? undefined : instances.number[row],
          ),
        };
      },
    };
  });
}

/** @param {App} app */
function markTracks(app) {
  const {markers, threads} = app.profile,
    stack = new Stack(markers, 4);
  for (let row = 0; row < markers.length; row++) stack.add(row);
  /** @param {number} row */
  const isFaded = row => !app.matches(markers.name[row]);
  return tracksOf(stack, 'marks', list => ({
    draw(painter, y) {
      painter.bars(list, y + 1, ROW_HEIGHT - 1, {
        color: row => `hue${hueOf(markers.name[row])}`,
        label: row => markers.name[row],
        isFaded,
      });
      let free = -Infinity;
      painter.eachVisible(list, (row, x, width) => {
        if (width >= 3 || x < free) return;
        const middle = y + ROW_HEIGHT / 2,
          next = list.rows[list.after(markers.end[row])];
        painter.polygon(
          isFaded(row) ? 'rule' : 'accent',
          x,
          middle - 5,
          x + 4,
          middle,
          x,
          middle + 5,
          x - 4,
          middle,
        );
        painter.text(
          isFaded(row) ? 'dim' : 'ink',
          markers.name[row],
          x + 7,
          middle,
          painter.clampedX(markers.begin[next] ?? Infinity) - x - 14,
        );
        free = x + 6;
      });
    },
    item: row => ({
      ...spanFacts(markers, row, [['thread', threads[markers.thread[row]]?.name]]),
      title: markers.name[row],
    }),
  }));
}

/**
 * A value holds until the next.
 * @param {App} app
 * @returns {Track[]}
 */
function counterTracks({profile: {counters, run}}) {
  const HEIGHT = 28,
    spans = {begin: counters.begin, end: new Float64Array(counters.length).fill(run.elapsed)};
  /** @type {Map<string, Intervals>} */
  const byKey = new Map();
  for (let row = 0; row < counters.length; row++) {
    const key = `${counters.domain[row]}\0${counters.name[row]}`,
      list = byKey.get(key) ?? new Intervals(spans);
    if (list.rows.length) spans.end[list.rows[list.rows.length - 1]] = counters.begin[row];
    list.rows.push(row);
    byKey.set(key, list);
  }
  return [...byKey.values()].map(list => {
    const finite = list.rows.filter(row => Number.isFinite(counters.min[row] + counters.max[row]));
    const least = finite.reduce((low, row) => Math.min(low, counters.min[row]), 0);
    const most = finite.reduce((high, row) => Math.max(high, counters.max[row]), least),
      label = counters.name[list.rows[0]];
    return {
      label,
      aside: `≤ ${most.toLocaleString('en-US', {notation: 'compact'})}`,
      list,
      top: 0,
      height: HEIGHT + 5,
      hasRule: true,
      draw(painter, y) {
        for (let column = 0, index = list.after(painter.begin); column < painter.width; column++) {
          const until = painter.timeAt(column + 1);
          let high = -Infinity;
          for (; index < list.rows.length && spans.begin[list.rows[index]] < until; index++) {
            high = Math.max(high, counters.max[list.rows[index]]);
            if (spans.end[list.rows[index]] > until) break;
          }
          if (!Number.isFinite(high)) continue;
          const top = Math.round((HEIGHT - 2) * (1 - (high - least) / (most - least || 1)));
          painter.stripColumn('accent', column, top, HEIGHT, true);
          painter.stripColumn('accent', column, top, top + 1);
        }
        painter.flushStrip(HEIGHT, y + 3, HEIGHT);
      },
      item: row => ({
        begin: spans.begin[row],
        end: spans.end[row],
        title: label,
        facts: [
          ['value', [...new Set([counters.min[row], counters.max[row]])].join(' to ')],
          ['from', instant(spans.begin[row], 1e3)],
        ],
      }),
    };
  });
}

/**
 * By thread: the first of those that follow each other in its place, as in a pool that is made
 * anew.
 * @param {import('../data/data.js').Profile} profile
 */
export function packedHosts({threads}) {
  /** @type {Map<string, {host: number, end: number}>} */
  const places = new Map();
  return threads.map(({id, process, lane, begin, end, isShown}) => {
    const key = `${process} ${lane} ${isShown}`,
      last = places.get(key),
      host = last && last.end <= begin ? last.host : id;
    places.set(key, {host, end});
    return host;
  });
}

/**
 * @param {App} app
 * @param {number[]} hosts By thread: the one whose track it is on.
 * @returns {Track[]}
 */
export function makeTracks(app, hosts) {
  const {profile} = app,
    tasks = new TaskTracks(app, hosts);
  const guests = hosts.map(() => /** @type {typeof profile.threads} */ ([]));
  for (const thread of profile.threads) guests[hosts[thread.id]].push(thread);
  /** @type {ThreadTrack[]} */
  const threads = [];
  /** @param {number} id */
  const trackOf = id => (profile.threads[id]?.isShown ? threads[id] : undefined);
  hosts.forEach((host, id) =>
    threads.push(host === id ? new ThreadTrack(app, guests[id], trackOf) : threads[host]),
  );
  ThreadTrack.deal(profile, threads);
  const byProcess = profile.processes.map(() => /** @type {Track[]} */ ([]));
  for (const {id, process, isShown} of profile.threads)
    if (isShown && hosts[id] === id) byProcess[process].push(threads[id], ...tasks.tracks[id]);
  const hasSeveral = byProcess.filter(tracks => tracks.length).length > 1;
  return [
    ...regionTracks(app),
    ...markTracks(app),
    ...counterTracks(app),
    ...profile.processes.flatMap(({id, name, pid}) => {
      /** @type {Track} */
      const heading = {
        label: name,
        aside: `pid ${pid}`,
        isHeading: true,
        hasRule: true,
        top: 0,
        height: 18,
        list: new Intervals(profile.states),
        draw() {},
        item: () => ({begin: 0, end: 0, title: name, facts: []}),
      };
      const own = byProcess[id].filter(track => track instanceof ThreadTrack);
      const isAlone = own.length === 1 && !tasks.tracks[threads.length + id].length;
      if (hasSeveral && isAlone) own[0].isProcess = true;
      return [
        ...(hasSeveral && own.length && !isAlone ? [heading] : []),
        ...tasks.tracks[threads.length + id],
        ...byProcess[id],
      ];
    }),
  ];
}

/**
 * Gives each track its place. A thread that is picked, or the only one, opens to its calls.
 * @param {App} app
 * @param {Track[]} tracks
 */
export function layOutTracks(app, tracks) {
  const threads = tracks.filter(track => track instanceof ThreadTrack);
  const open = threads.length === 1 ? threads[0] : threads.find(track => track.isPicked?.());
  const all = [...tracks];
  if (open instanceof ThreadTrack) {
    let after = all.indexOf(open) + 1;
    while (all[after]?.isNested) after++;
    all.splice(after, 0, ...new CallTracks(app, open).tracks);
  }
  all.reduce((top, track) => (track.top = top) + track.height, 0);
  return all;
}
