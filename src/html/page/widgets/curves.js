/** @file Charts of predictions: the run's length as a curve, or as one range. */
import {svg} from '../util/dom.js';
import {duration} from '../util/format.js';

/**
 * `predicted` is NaN where there is only a range.
 * @typedef {{predicted: number, low: number, high: number}} Length
 */

const [WIDTH, HEIGHT] = [272, 128];
const [LEFT, RIGHT, TOP, BOTTOM] = [46, WIDTH - 16, 8, HEIGHT - 20];

/** @param {Length} length */
export function lengthText({predicted, low, high}) {
  const range = `${duration(low)} to ${duration(high)}`;
  return Number.isNaN(predicted) ? range : `${duration(predicted)} (${range})`;
}

/** @param {number} most Steps of 1, 2 or 5 times a power of ten, from zero to past it. */
function roundSteps(most) {
  const power = 10 ** Math.floor(Math.log10(most / 4)),
    step = power * ([1, 2, 5].find(factor => 4 * factor * power >= most) ?? 10);
  return Array.from({length: Math.ceil(most / step) + 1}, (_, i) => i * step);
}

/**
 * The run's length from zero, against an amount on a scale of ratios.
 * @param {(Length & {amount: number, label: string})[]} points
 * @param {{recorded: number, most: number, ticks: number[], unit: string}} axes Curves with the
 *   same `most` have the same scale.
 */
export function curve(points, {recorded, most, ticks, unit}) {
  const steps = roundSteps(most),
    top = steps[steps.length - 1],
    span = Math.log(points[points.length - 1].amount);
  /** @param {number} amount */
  const xOf = amount => LEFT + ((RIGHT - LEFT) * Math.log(amount)) / span;
  /** @param {number} ns */
  const yOf = ns => BOTTOM - ((BOTTOM - TOP) * ns) / top;
  /** @param {typeof points} some @param {keyof Length} figure */
  const path = (some, figure) =>
    some.map(each => `${xOf(each.amount)},${yOf(each[figure])}`).join(' ');
  /** @param {string} look @param {number} ns */
  const level = (look, ns) => svg('path', {class: look, d: `M${LEFT} ${yOf(ns)}H${RIGHT}`});
  const known = points.filter(({predicted}) => !Number.isNaN(predicted));
  return svg(
    'svg',
    {
      class: 'curve',
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      width: WIDTH,
      height: HEIGHT,
      role: 'img',
      'aria-label': points.map(each => `${each.label}: ${lengthText(each)}`).join('. '),
    },
    steps.map(ns => level('grid', ns)),
    steps.map(ns =>
      svg(
        'text',
        {x: LEFT - 6, y: yOf(ns) + 3.5, 'text-anchor': 'end'},
        duration(ns).replace(/\.0+ |(\.\d*[1-9])0+ /, '$1 '),
      ),
    ),
    ticks.map(tick =>
      svg('text', {x: xOf(tick), y: HEIGHT - 5, 'text-anchor': 'middle'}, tick + unit),
    ),
    svg('polygon', {
      class: 'range',
      points: `${path(points, 'high')} ${path([...points].reverse(), 'low')}`,
    }),
    level('recorded', recorded),
    svg('polyline', {class: 'likely', points: path(known, 'predicted')}),
    known.map(each => svg('circle', {cx: xOf(each.amount), cy: yOf(each.predicted), r: 2})),
    points.map(each =>
      svg(
        'rect',
        {class: 'target', x: xOf(each.amount) - 7, y: TOP, width: 14, height: BOTTOM - TOP},
        svg('title', {}, `${each.label}: ${lengthText(each)}`),
      ),
    ),
  );
}

/**
 * One prediction, from zero to `most`, with a line at the recorded length.
 * @param {Length} length @param {number} recorded @param {number} most
 */
export function rangeBar(length, recorded, most) {
  const [width, height] = [112, 18];
  /** @param {number} ns */
  const xOf = ns => ((width - 1) * ns) / most;
  return svg(
    'svg',
    {class: 'curve', width, height, role: 'img', 'aria-label': lengthText(length)},
    svg('path', {class: 'grid', d: `M0 9H${width}`}),
    svg('rect', {
      class: 'range',
      x: xOf(length.low),
      y: 4,
      width: xOf(length.high - length.low),
      height: 10,
    }),
    svg('path', {class: 'recorded', d: `M${xOf(recorded)} 0V${height}`}),
    !Number.isNaN(length.predicted) && svg('circle', {cx: xOf(length.predicted), cy: 9, r: 2.5}),
  );
}
