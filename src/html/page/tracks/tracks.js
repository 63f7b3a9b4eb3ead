/** @file Makes the timeline's groups of tracks, from top to bottom. */
import {RUNNING} from '../data/data.js';
import {weigh} from '../query/tally.js';
import {counterGroups, markGroups, regionGroups} from './annotation_tracks.js';
import {CallTracks} from './call_tracks.js';
import {ProcessTrack} from './process_track.js';
import {TaskTracks} from './task_tracks.js';
import {Life} from './thread_life.js';
import {ThreadTrack} from './thread_track.js';
import {groupOf} from './track.js';

/** @typedef {import('./track.js').Group} Group */
/** @typedef {import('./track.js').Track} Track */

/** Processes of one name are brief if together they live for less of the run than this. */
const BRIEF_PART = 0.05;
/** Among more tracks than this, a process with less of the CPU time than QUIET_PART goes last. */
const MOST_IN_ORDER = 12,
  QUIET_PART = 0.02;

/**
 * By thread: the first of those that follow each other in its place. Those are the threads of a
 * pool that is made anew, or processes of one thread: with one name, as in a build, or brief ones.
 * @param {import('../data/data.js').Profile} profile
 */
export function sharedHosts({threads, processes, run}) {
  /** @type {Map<string, number>} */
  const lived = new Map();
  /** @param {{begin: number, end: number}} process */
  const lasts = ({begin, end}) => end - begin > run.elapsed / 2;
  for (const each of processes) if (!lasts(each)) weigh(lived, each.name, each.end - each.begin);
  /** @type {Map<string, {host: number, end: number}[]>} */
  const places = new Map();
  return threads.map(({id, process, lane, begin, end, isShown}) => {
    const {name, threadCount} = processes[process],
      isBrief = (lived.get(name) ?? 0) < BRIEF_PART * run.elapsed,
      hasLanes = threadCount > 1 || lasts(processes[process]),
      key = JSON.stringify([isShown, hasLanes ? [process, lane] : isBrief || name]),
      alike = places.get(key) ?? [];
    // A lane is free once its thread is joined, which can be before that has exited.
    let place = alike.find(each => hasLanes || each.end <= begin);
    if (!place) places.set(key, [...alike, (place = {host: id, end})]);
    place.end = end;
    return place.host;
  });
}

export class Tracks {
  /**
   * @param {import('../widgets/app.js').App} app
   * @param {import('./lock_colors.js').LockColors} lockColors
   * @param {number[]} hosts By thread: the one whose track it is on.
   */
  constructor(app, lockColors, hosts) {
    const {profile} = app;
    this.app = app;
    const lives = hosts.map((host, id) => (host === id ? new Life(profile, []) : undefined));
    /** By thread. */
    this.lives = hosts.map(host => /** @type {Life} */ (lives[host]));
    for (const thread of profile.threads) this.lives[thread.id].threads.push(thread);
    Life.deal(profile, this.lives);
    const own = lives.map(
      life => life && new ThreadTrack(app, life, lockColors, thread => this.trackOf(thread)),
    );
    /** By thread. */
    this.threads = hosts.map(host => /** @type {ThreadTrack} */ (own[host]));
    this.tasks = new TaskTracks(app, hosts);
    const members = profile.processes.map(() => /** @type {ThreadTrack[]} */ ([]));
    for (const {id, process, isShown} of profile.threads)
      if (isShown && hosts[id] === id) members[process].push(this.threads[id]);
    this.hasOneThread = members.flat().length === 1;
    this.hasOneProcess = members.filter(tracks => tracks.length).length === 1;
    /** By process. */
    this.headings = profile.processes.map(
      process => new ProcessTrack(process, members[process.id], profile.run.cpus),
    );
    /** @type {Group[]} */
    this.groups = [
      ...regionGroups(app),
      ...markGroups(app),
      ...counterGroups(app),
      ...this.busyFirst().flatMap(heading => this.processGroups(heading)),
    ];
  }

  /** The headings. Scripts and idle helpers start first, and would fill the first screen. */
  busyFirst() {
    const ran = this.headings.map(({members}) =>
      members.reduce((sum, {life}) => sum + life.until(RUNNING)(Infinity), 0),
    );
    const count = this.headings.reduce((sum, {members}) => sum + members.length, 0),
      least = count > MOST_IN_ORDER ? QUIET_PART * ran.reduce((sum, ns) => sum + ns, 0) : 0;
    return [
      ...this.headings.filter((_, id) => ran[id] >= least),
      ...this.headings.filter((_, id) => ran[id] < least),
    ];
  }

  /**
   * The track that shows a thread now, if any does.
   * @param {number} thread
   * @returns {Track | undefined}
   */
  trackOf(thread) {
    const heading = this.headings[this.app.profile.threads[thread]?.process];
    if (heading?.isShown && heading.isCollapsed) return heading;
    return this.threads[thread]?.isShown ? this.threads[thread] : undefined;
  }

  /**
   * A thread that is picked, or the only one, opens to its calls.
   * @param {ThreadTrack} track
   * @returns {Group}
   */
  threadGroup(track) {
    const {id} = track.life.threads[0];
    /** @type {CallTracks | undefined} */
    let calls;
    return {
      key: `t${id}`,
      name: `${track.label} ${track.aside}`,
      tracks: () => [
        track,
        ...this.tasks.tracks[id],
        ...(this.hasOneThread || track.isPicked()
          ? (calls ??= new CallTracks(this.app, track)).tracks
          : []),
      ],
    };
  }

  /** @param {ProcessTrack} heading @returns {Group[]} */
  processGroups(heading) {
    const {process, members} = heading;
    const groups = [
      ...groupOf(`o${process.id}`, this.tasks.tracks[this.threads.length + process.id]),
      ...members.map(track => this.threadGroup(track)),
    ];
    if (this.hasOneProcess || !members.length) return groups;
    if (groups.length === 1) return [{...groups[0], isProcess: true}];
    const parent = {
      key: `p${process.id}`,
      name: `${heading.label} ${heading.aside}`,
      hasMembers: true,
      tracks: () => [heading],
    };
    return [parent, ...groups.map(group => ({...group, parent}))];
  }
}
