/** @file What a drag does, by where it begins. */
import {clamp} from '../util/format.js';
import {OVERVIEW_BOTTOM, RULER_BOTTOM} from './timeline_head.js';

/** @typedef {import('./timeline.js').Timeline} Timeline */
/**
 * `move` takes the pointer's place on the canvas. It returns the range to select, if that is what
 * the drag is for. `click` is for a press that does not move.
 * @typedef {{cursor: string, move: (x: number) => [number, number] | void,
 *   click?: () => void}} Drag
 */

/** How near to an edge, in pixels, the pointer takes hold of it. */
const GRASP = 5;

/** @param {number} a @param {number} b @returns {[number, number]} */
const ordered = (a, b) => [Math.min(a, b), Math.max(a, b)];

/**
 * A span is resized by its edges and moved by its middle. Anywhere else, a new one is drawn.
 * @param {[number, number] | null} span @param {number} time Where the drag begins.
 * @param {number} pixel In nanoseconds.
 * @param {[number, number] | null} bounds Those that it moves within; null if it does not move.
 * @returns {{cursor: string, to: (time: number) => [number, number]}}
 */
function grasp(span, time, pixel, bounds) {
  const [begin, end] = span ?? [NaN, NaN],
    isInside = !!bounds && begin <= time && time <= end,
    reach = isInside && end - begin < 3 * GRASP * pixel ? -1 : GRASP * pixel,
    [near, far] = Math.abs(time - begin) < Math.abs(time - end) ? [begin, end] : [end, begin];
  if (Math.abs(time - near) <= reach) return {cursor: 'ew-resize', to: now => ordered(far, now)};
  if (!isInside) return {cursor: 'crosshair', to: now => ordered(time, now)};
  return {
    cursor: 'grab',
    to(now) {
      const by = clamp(now - time, bounds[0] - begin, bounds[1] - end);
      return [begin + by, end + by];
    },
  };
}

/** @param {Timeline} timeline @param {number} x @returns {Drag} */
function dragView(timeline, x) {
  const {painter, whole} = timeline,
    pixel = (whole[1] - whole[0]) / painter.width;
  /** @param {number} at */
  const timeOf = at => whole[0] + clamp(at - painter.left, 0, painter.width) * pixel;
  const view = timeline.isZoomed ? ordered(painter.begin, painter.end) : null,
    {cursor, to} = grasp(view, timeOf(x), pixel, whole);
  return {
    cursor,
    move: at => timeline.setView(...to(timeOf(at))),
    click: () => timeline.panBy(timeOf(x) - (painter.begin + painter.end) / 2),
  };
}

/**
 * @param {Timeline} timeline @param {number} x @param {number} y @param {boolean} isPan
 * @returns {Drag}
 */
export function dragFrom(timeline, x, y, isPan) {
  const {painter, app, whole} = timeline,
    time = painter.timeOfX(x);
  if (y < OVERVIEW_BOTTOM) return dragView(timeline, x);
  if (isPan) return {cursor: 'grab', move: at => timeline.panBy(time - painter.timeOfX(at))};
  const bounds = y < RULER_BOTTOM ? whole : null,
    {cursor, to} = grasp(app.selection.range, time, painter.nsPerPixel, bounds);
  return {cursor, move: at => to(painter.timeOfX(at))};
}
