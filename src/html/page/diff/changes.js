/** @file Changes, as people read them. */
import {duration} from '../util/format.js';

/** @param {number} ns @param {(ns: number) => string} format */
export function signedDuration(ns, format = duration) {
  return (ns > 0 ? '+' : ns < 0 ? '−' : '') + format(Math.abs(ns));
}

/** @param {number} old @param {number} now */
export function signedPercent(old, now) {
  if (!old || !now) return old ? 'gone' : 'new';
  const size = Math.abs((100 * (now - old)) / old);
  return `${now < old ? '−' : '+'}${size.toFixed(size < 9.95 ? 1 : 0)}%`;
}
