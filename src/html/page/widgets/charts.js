/** @file The small charts in table cells. */
import {svg} from '../util/dom.js';
import {counted, duration} from '../util/format.js';

const [WIDTH, HEIGHT] = [112, 18];

/** @param {string} label @param {import('../util/dom.js').Child[]} shapes */
function chart(label, shapes) {
  return svg(
    'svg',
    {width: WIDTH, height: HEIGHT, role: 'img', 'aria-label': label},
    svg('title', {}, label),
    shapes,
  );
}

/**
 * Each thread's time, as a bar that rises above their mean or hangs below it.
 * @param {number[]} lanes
 */
export function barsAroundMean(lanes) {
  const MOST = 28,
    middle = HEIGHT / 2,
    mean = lanes.reduce((sum, ns) => sum + ns, 0) / lanes.length;
  if (lanes.length < 2 || !mean) return null;
  const sorted = [...lanes].sort((a, b) => b - a),
    scale = Math.max(mean, sorted[0] - mean);
  const shown =
    lanes.length <= MOST
      ? sorted
      : Array.from(
          {length: MOST},
          (_, i) => sorted[Math.round((i * (sorted.length - 1)) / (MOST - 1))],
        );
  const step = Math.min(WIDTH / shown.length, 12);
  return chart(`Mean ${duration(mean)}. Threads: ${shown.map(duration).join(', ')}`, [
    svg('rect', {class: 'axis', x: 0, y: middle - 0.5, width: step * shown.length, height: 1}),
    ...shown.map((ns, i) => {
      const height = Math.max((Math.abs(ns - mean) / scale) * middle, 1.5);
      return svg('rect', {
        class: ns > 1.2 * mean ? 'hot' : 'plain',
        x: i * step + 0.5,
        width: step * 0.8,
        height,
        y: ns >= mean ? middle - height : middle,
      });
    }),
  ]);
}

/**
 * How many instances took how long. Heights go by the root, so that a lone outlier shows.
 * @param {Record<'total' | 'count', import('../data/sheets.js').Numbers> & {outlier?:
 *   import('../data/sheets.js').Numbers}} sheet
 * @param {import('../query/tally.js').Row} row
 */
export function histogram(sheet, {rows, min, max, count}) {
  const BINS = 22,
    counts = new Array(BINS).fill(0),
    hasOutlier = new Array(BINS).fill(false);
  if (count < 2 || !rows.length) return null;
  // From zero, so that instances that differ by little look alike.
  for (const row of rows) {
    const bin = Math.min(
      Math.floor((sheet.total[row] / sheet.count[row] / (max || 1)) * BINS),
      BINS - 1,
    );
    counts[bin] += sheet.count[row];
    hasOutlier[bin] ||= !!sheet.outlier?.[row];
  }
  const most = Math.max(...counts),
    step = WIDTH / BINS;
  return chart(`${counted(count, 'instance')}, from ${duration(min)} to ${duration(max)}`, [
    svg('rect', {class: 'axis', x: 0, y: HEIGHT - 1, width: WIDTH, height: 1}),
    ...counts.map((inBin, bin) => {
      const height = Math.max(Math.sqrt(inBin / most) * (HEIGHT - 1), 4);
      return (
        inBin > 0 &&
        svg('rect', {
          class: hasOutlier[bin] ? 'hot' : 'plain',
          x: bin * step,
          width: step - 1,
          y: HEIGHT - 1 - height,
          height,
        })
      );
    }),
  ]);
}

/**
 * A thread's life, by state.
 * @param {import('../query/tally.js').Row} row
 */
export function stateBar(row) {
  const states = [
    ['cpu', 'running'],
    ['spin', 'spinning'],
    ['ready', 'ready'],
    ['wait', 'blocked'],
  ];
  const whole = states.reduce((sum, [name]) => sum + row[name], 0) || 1;
  let x = 0;
  return chart(
    states.map(([name]) => `${name} ${duration(row[name])}`).join(', '),
    states.map(([name, color]) => {
      const width = (WIDTH * row[name]) / whole;
      return svg('rect', {
        x: (x += width) - width,
        y: 4,
        width,
        height: HEIGHT - 8,
        style: `fill: var(--${color})`,
      });
    }),
  );
}

/**
 * When something lived, within the whole run.
 * @param {number} begin @param {number} end @param {number} elapsed
 */
export function lifeBar(begin, end, elapsed) {
  const width = Math.max((WIDTH * (end - begin)) / elapsed, 1.5),
    x = Math.min((WIDTH * begin) / elapsed, WIDTH - width);
  return chart(`For ${duration(end - begin)}`, [
    svg('rect', {class: 'axis', x: 0, y: HEIGHT / 2 - 0.25, width: WIDTH, height: 0.5}),
    svg('rect', {class: 'plain', x, y: 4, width, height: HEIGHT - 8}),
  ]);
}
