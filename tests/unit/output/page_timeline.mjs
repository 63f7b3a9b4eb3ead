/** @file The timeline's bars and the order of its tracks, on inputs small enough to see. */
import assert from 'node:assert/strict';
import {test} from 'node:test';

import {BLOCKED, READY, RUNNING} from '../../../src/html/page/data/data.js';
import {arrange} from '../../../src/html/page/timeline/arrangement.js';
import {edgeOfBar, findBars} from '../../../src/html/page/tracks/code_bars.js';
import {Life} from '../../../src/html/page/tracks/thread_life.js';
import {sharedHosts} from '../../../src/html/page/tracks/tracks.js';

const [MAIN, PARSE, SOLVE] = [0, 1, 2];
const STACKS = {m: [MAIN], p: [MAIN, PARSE], s: [MAIN, SOLVE], '?': [], '.': null};

/** Each bar as its function's letter and its width. A capital waits for a CPU. */
const barsOf = picture =>
  findBars(
    [...picture].map(letter => STACKS[letter.toLowerCase()]),
    at => +!/[A-Z]/.test(picture[at]),
    12,
  )
    .map(({called, first, end}) => `${'mps'[called] ?? '?'}${end - first}`)
    .join(' ');

test('a bar is of the innermost function that lasts', () => {
  const [p, s] = ['p', 's'].map(letter => letter.repeat(20));
  for (const [picture, want] of [
    [p + s, 'p20 s20'],
    [`${p}s${p}`, 'p41'],
    [`${p}..${p}`, 'p42'],
    [`${p}.....${p}`, 'p20 p20'],
    ['ppss'.repeat(10), 'm40'],
    [`${'ps'.repeat(10)}mmmm${p}`, 'm24 p20'],
    [`${'m'.repeat(20)}s${'S'.repeat(20)}m`, 'm42'],
    ['pp.....ss', 'p2 s2'],
    ['?'.repeat(20) + s, '?20 s20'],
    ['....', ''],
  ])
    assert.equal(barsOf(picture), want, picture);
});

/** A sample every 10, from 5 on: parse up to 1200, solve up to 1730, a wait, and solve again. */
function life() {
  const columns = (...rows) => ({
    length: rows.length,
    ...Object.fromEntries(Object.keys(rows[0]).map(key => [key, rows.map(row => row[key])])),
  });
  const states = [[0, 600, RUNNING], [600, 700, READY], [700, 1730, RUNNING],
    [1730, 2000, BLOCKED], [2000, 2500, RUNNING]];
  const times = Array.from({length: 250}, (_, i) => 10 * i + 5).filter(time =>
    states.some(([begin, end, state]) => state === RUNNING && begin < time && time < end),
  );
  const none = {length: 0};
  const profile = {
    run: {period: 10, bin: 0},
    functions: [{}, {}, {}],
    nodes: {caller: [-1, 0, 0], function: [MAIN, PARSE, SOLVE]},
    buckets: {thread: [0, 0], node: [1, 2], foreign: [-1, -1]},
    states: columns(
      ...states.map(([begin, end, state]) => ({begin, end, state, thread: 0, ns: end - begin})),
    ),
    weights: columns(
      ...[
        ...times.map(at => ({at, bucket: Number(at > 1200), samples: 1, cpu: 10})),
        {at: 600, bucket: 1, samples: 0, cpu: 1},
      ]
        .sort((a, b) => a.at - b.at)
        .map(({at, ...rest}) => ({begin: at, end: at, wait: 0, ...rest})),
    ),
    lockWaits: none,
    wakeUps: none,
    path: none,
  };
  profile.weights.spin = profile.weights.wait;
  const made = new Life(profile, [{id: 0}]);
  Life.deal(profile, [made]);
  return made;
}

test('a bar ends between two samples or at a wait, but not at a switch', () => {
  const known = life();
  const spanAt = (time, called) =>
    [-1, 1].map(step =>
      edgeOfBar(known, {level: 1, called}, known.sampleAt(time, 3), step, step * Infinity, 1),
    );
  assert.deepEqual(spanAt(900, PARSE), [0, 1200]);
  assert.deepEqual(spanAt(1500, SOLVE), [1200, 1730]);
  assert.deepEqual(spanAt(2100, SOLVE), [2000, 2500]);
  assert.equal(known.sampleAt(1900, 3), -1);
});

test('a scrap of time with no sample does not say what waited for a CPU', () => {
  const known = life();
  assert.deepEqual(known.callsOf(known.samples.rows[known.sampleAt(620, 3)]), [MAIN, PARSE]);
});

test('processes of one name share a track in turn, and so do brief ones', () => {
  const lives = [['make', 0, 100], ['cc', 0, 40], ['cc', 10, 50], ['cc', 45, 90], ['ld', 90, 100],
    ['as', 40, 41], ['rm', 50, 51]];
  const processes = lives.map(([name, begin, end]) => ({name, begin, end, threadCount: 1}));
  const threads = processes.map((each, id) => ({...each, id, process: id, isShown: 1}));
  assert.deepEqual(sharedHosts({threads, processes, run: {elapsed: 100}}), [0, 1, 2, 1, 4, 5, 5]);
});

test('a thread that is joined gives up its track, though it has yet to exit', () => {
  const processes = [{name: 'app', begin: 0, end: 100, threadCount: 3}];
  const threads = [[0, 0, 100], [1, 10, 52], [1, 50, 90]].map(([lane, begin, end], id) =>
    ({id, lane, begin, end, process: 0, isShown: 1}));
  assert.deepEqual(sharedHosts({threads, processes, run: {elapsed: 100}}), [0, 1, 1]);
});

test('what is done to a process is done to its threads, but for a pinned one', () => {
  const group = (key, labels, more) => {
    const tracks = labels.map(label => ({label, height: 10}));
    return {key, tracks: () => tracks, ...more};
  };
  const parent = group('p', ['app'], {hasMembers: true});
  const groups = [group('r', ['region']), parent, group('a', ['a', 'tasks'], {parent}),
    group('b', ['b'], {parent})];
  for (const [state, want] of [
    [{}, 'region app a tasks b'],
    [{collapsed: 'a'}, 'region app a b'],
    [{collapsed: 'p', pinned: 'b'}, 'b region app'],
    [{pinned: 'p', hidden: 'a'}, 'app b region'],
    [{hidden: 'p,nothing'}, 'region'],
  ])
    assert.equal(arrange(groups, state).map(({track}) => track.label).join(' '), want);
});
