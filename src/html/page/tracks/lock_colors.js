/** @file Gives out colours to locks by their waits, so that the costliest have their own. */
import {BRIEF_WAITS} from '../data/data.js';

/** As in theme.css. */
export const LOCK_COLORS = 4;

export class LockColors {
  /** @param {import('../data/data.js').Profile} profile */
  constructor({locks, lockWaits}) {
    const waited = new Float64Array(locks.length);
    for (let row = 0; row < lockWaits.length; row++)
      if (lockWaits.kind[row] <= BRIEF_WAITS) waited[lockWaits.lock[row]] += lockWaits.ns[row];
    /** The contended ones, the most waited for first. */
    this.ranking = [...waited.keys()]
      .filter(id => waited[id] > 0 && !locks[id].isIdle)
      .sort((a, b) => waited[b] - waited[a]);
    /** By lock. The last colour is for all the rest. */
    this.of = locks.map(() => `lock${LOCK_COLORS - 1}`);
    this.ranking.slice(0, LOCK_COLORS).forEach((id, rank) => (this.of[id] = `lock${rank}`));
  }
}
