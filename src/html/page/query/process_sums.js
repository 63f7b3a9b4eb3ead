/** @file Sums buckets into the rows of the view of processes. */
import {tally} from './tally.js';

/**
 * @param {import('./selection.js').Selection} selection
 * @returns {import('./tally.js').Row[]}
 */
export function processRows(selection) {
  const {buckets, threads, processes} = selection.profile;
  const rows = tally(selection, (bucket, count) =>
    count(threads[buckets.thread[bucket]].process, true),
  );
  return [...rows].map(([id, row]) => {
    const {pid, parent, rank, begin, end, briefCommand, exitStatus} = processes[id];
    return {
      ...row.cells(),
      id,
      pid,
      parent: processes[parent]?.pid ?? null,
      rank: rank < 0 ? null : rank,
      brief_command: briefCommand,
      begin,
      end,
      exit_status: exitStatus < 0 ? null : exitStatus,
    };
  });
}
