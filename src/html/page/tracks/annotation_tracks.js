/** @file The tracks above the threads: regions, marks and counters. */
import {hueOf, HUES} from '../util/dom.js';
import {briefest, grouped} from '../util/format.js';
import {Intervals, Stack} from '../util/intervals.js';
import {pick} from '../query/state.js';
import {barsOf, groupOf, ROW_HEIGHT, tracksOf} from './track.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('./painter.js').Painter} Painter */
/** @typedef {import('./track.js').Track} Track */

const MOST_REGION_GROUPS = 5,
  GRAPH_HEIGHT = 24;

/** @param {import('../data/data.js').Profile} profile @param {number} row */
export function instanceTag({instances: {count, number}}, row) {
  return count[row] > 1 ? `×${grouped(count[row])}` : `#${number[row]}`;
}

/** @param {App} app @param {Painter} painter @param {Intervals} list @param {number} y */
function drawInstances(app, painter, list, y) {
  const {instances, regions} = app.profile;
  painter.bars(list, y + 1, ROW_HEIGHT - 1, {
    label(row, room) {
      // The number is what tells neighbours apart, so the name gives way first.
      const indent = instances.outlier[row] ? '    ' : '',
        tag = instanceTag(app.profile, row),
        spare = room - painter.widthOf(`${indent} ${tag}`),
        name = briefest(regions[instances.region[row]].name);
      const shown = spare > 60 || painter.widthOf(name) <= spare ? painter.fit(name, spare) : '';
      return indent + `${shown} ${tag}`.trim();
    },
    color: row =>
      regions[instances.region[row]].kind === 'threads'
        ? 'system'
        : `hue${instances.region[row] % HUES}`,
    isFaded: row =>
      !app.selection.isAskedInstance(row) || !app.matches(regions[instances.region[row]].name),
  });
}

/** @param {Painter} painter @param {Intervals} outliers @param {number} y */
function drawOutliers(painter, outliers, y) {
  painter.eachVisible(outliers, (_, x, width) => {
    const middle = x + Math.min(width / 2, 8);
    painter.rect('hot', x, y + ROW_HEIGHT - 2, width, 2);
    painter.polygon('paper', middle, y + 1, middle - 6, y + 13, middle + 6, y + 13);
    painter.polygon('hot', middle, y + 3.5, middle - 4.5, y + 12, middle + 4.5, y + 12);
  });
}

/** @param {App} app @param {number[]} rows @param {number} [id] Their region, if they have one. */
function regionTracks(app, rows, id) {
  const {instances, regions} = app.profile,
    stack = new Stack(instances, id === undefined ? 6 : 3),
    count = rows.reduce((sum, row) => sum + instances.count[row], 0);
  for (const row of rows) stack.add(row);
  const label = id === undefined ? 'other regions' : briefest(regions[id].name);
  const tracks = tracksOf(stack, label, (list, level) => {
    const outliers = new Intervals(
      instances,
      list.rows.filter(row => instances.outlier[row]),
    );
    return {
      aside: level ? '' : `×${grouped(count)}`,
      ...(id !== undefined && {
        change: pick.region(regions[id].selector),
        isPicked: () => app.state.region !== undefined && app.selection.hasRegion[id],
      }),
      draw(painter) {
        drawInstances(app, painter, list, tracks[level].y);
        drawOutliers(painter, outliers, tracks[level].y);
      },
      ...barsOf(list, row => ({
        id: `region-instance:${row}`,
        begin: instances.begin[row],
        end: instances.end[row],
        change: pick.region(
          regions[instances.region[row]].selector,
          instances.count[row] > 1 ? undefined : instances.number[row],
        ),
      })),
    };
  });
  return groupOf(id === undefined ? 'regions' : `r${id}`, tracks);
}

/**
 * The longest regions have tracks of their own, under their names, and the rest share some.
 * @param {App} app
 */
export function regionGroups(app) {
  const {instances, regions} = app.profile,
    all = regions.map(({id}) => ({id, ns: 0, rows: /** @type {number[]} */ ([])}));
  for (let row = 0; row < instances.length; row++) {
    all[instances.region[row]].rows.push(row);
    all[instances.region[row]].ns += instances.total[row];
  }
  const own = all.filter(({rows}) => rows.length).sort((a, b) => b.ns - a.ns),
    rest = own.length > MOST_REGION_GROUPS ? own.splice(MOST_REGION_GROUPS - 1) : [];
  return [
    ...own
      .sort((a, b) => a.rows[0] - b.rows[0])
      .flatMap(({id, rows}) => regionTracks(app, rows, id)),
    ...regionTracks(
      app,
      rest.flatMap(({rows}) => rows).sort((a, b) => a - b),
    ),
  ];
}

/** @param {App} app @param {Painter} painter @param {Intervals} list @param {number} y */
function drawMarks(app, painter, list, y) {
  const {markers} = app.profile,
    middle = y + ROW_HEIGHT / 2;
  /** @param {number} row */
  const isFaded = row => !app.matches(markers.name[row]);
  painter.bars(list, y + 1, ROW_HEIGHT - 1, {
    color: row => `hue${hueOf(markers.name[row])}`,
    label: row => markers.name[row],
    isFaded,
  });
  let free = -Infinity;
  painter.eachVisible(list, (row, x, width) => {
    if (width >= 3 || x < free) return;
    const next = list.rows[list.after(markers.end[row])],
      room = painter.clampedX(markers.begin[next] ?? Infinity) - x - 14,
      color = isFaded(row) ? 'rule' : 'accent';
    painter.polygon(color, x, middle - 5, x + 4, middle, x, middle + 5, x - 4, middle);
    painter.label(isFaded(row) ? 'dim' : 'ink', markers.name[row], x + 7, middle, room, 'paper');
    free = x + 6;
  });
}

/** @param {App} app */
export function markGroups(app) {
  const {markers} = app.profile,
    stack = new Stack(markers, 4);
  for (let row = 0; row < markers.length; row++) stack.add(row);
  /** @type {Track[]} */
  const tracks = tracksOf(stack, 'marks', (list, level) => ({
    draw: painter => drawMarks(app, painter, list, tracks[level].y),
    ...barsOf(list, row => ({id: `mark:${row}`, begin: markers.begin[row], end: markers.end[row]})),
  }));
  return groupOf('marks', tracks);
}

/** @param {import('../data/data.js').Profile['counters']} counters @param {Intervals} list */
function counterTrack(counters, list) {
  const finite = list.rows.filter(row => Number.isFinite(counters.min[row] + counters.max[row])),
    least = finite.reduce((low, row) => Math.min(low, counters.min[row]), 0),
    most = finite.reduce((high, row) => Math.max(high, counters.max[row]), least);
  /** @type {Track} */
  const track = {
    label: counters.name[list.rows[0]],
    aside: `≤ ${most.toLocaleString('en-US', {notation: 'compact'})}`,
    y: 0,
    height: GRAPH_HEIGHT + 5,
    draw(painter) {
      for (let column = 0, index = list.after(painter.begin); column < painter.width; column++) {
        const until = painter.timeAt(column + 1);
        let high = -Infinity;
        for (; index < list.rows.length && list.begin[list.rows[index]] < until; index++) {
          high = Math.max(high, counters.max[list.rows[index]]);
          if (list.end[list.rows[index]] > until) break;
        }
        if (!Number.isFinite(high)) continue;
        const top = Math.round((GRAPH_HEIGHT - 2) * (1 - (high - least) / (most - least || 1)));
        painter.stripColumn('accent', column, top, GRAPH_HEIGHT, true);
        painter.stripColumn('accent', column, top, top + 1);
      }
      painter.flushStrip(GRAPH_HEIGHT, track.y + 3, GRAPH_HEIGHT);
    },
    ...barsOf(list, row => ({id: `counter:${row}`, begin: list.begin[row], end: list.end[row]})),
  };
  return track;
}

/**
 * A value holds until the next.
 * @param {App} app
 */
export function counterGroups({profile: {counters, run}}) {
  const spans = {begin: counters.begin, end: new Float64Array(counters.length).fill(run.elapsed)};
  /** @type {Map<string, Intervals>} */
  const byKey = new Map();
  for (let row = 0; row < counters.length; row++) {
    const key = `${counters.domain[row]}\0${counters.name[row]}`,
      list = byKey.get(key) ?? new Intervals(spans);
    if (list.rows.length) spans.end[list.rows[list.rows.length - 1]] = counters.begin[row];
    list.rows.push(row);
    byKey.set(key, list);
  }
  return [...byKey.values()].flatMap((list, id) =>
    groupOf(`c${id}`, [counterTrack(counters, list)]),
  );
}
