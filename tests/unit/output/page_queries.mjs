/** @file The page's filters and sums, on a profile that is small enough to add up by hand. */
import assert from 'node:assert/strict';
import {test} from 'node:test';

import {BRIEF_WAITS, FIRST_PIECE, NESTED, Profile} from '../../../src/html/page/data/data.js';
import {CallTree} from '../../../src/html/page/query/call_tree.js';
import {taskRows} from '../../../src/html/page/query/instances.js';
import {lockRows} from '../../../src/html/page/query/lock_sums.js';
import {faultOf, PICKERS} from '../../../src/html/page/query/names.js';
import {neighboursOf} from '../../../src/html/page/query/neighbours.js';
import {Selection} from '../../../src/html/page/query/selection.js';
import {commandFor, fragmentOf, parseFragment} from '../../../src/html/page/query/state.js';
import {functionRows, heaviest, threadRows, waitRows} from '../../../src/html/page/query/tally.js';
import {TreeSearch} from '../../../src/html/page/query/tree_search.js';
import {durationsUpTo} from '../../../src/html/page/util/format.js';
import {Intervals} from '../../../src/html/page/util/intervals.js';

const S = 1e9;

/** A sheet of these rows, in which a cell that is left out has its column's usual value. */
function sheet(usual, ...rows) {
  const columns = Object.fromEntries(
    Object.entries(usual).map(([name, value]) => {
      const cells = rows.map(row => row[name] ?? value);
      return [name, typeof value === 'string' ? cells : Float64Array.from(cells)];
    }),
  );
  return {length: rows.length, columns};
}

const span = (begin, end) => ({begin: begin * S, end: end * S});
const [MAIN, SOLVE, SAVE] = [0, 1, 2];

/*
 * seconds   0        2        4             10
 * main      | main   | solve  | solve, again |       in task "step" from 2 to 4, and from 4 to 10
 * helper             | solve  | save, waits for `db` |
 */
function profile(more = {}) {
  const empty = sheet({begin: 0, end: 0, ns: 0, text: '', function: 0});
  const sheets = {
    run: sheet({elapsed: 10 * S, begin: 0, end: 10 * S}, {}),
    processes: sheet({name: 'app', pid: 7, rank: -1}, {}),
    threads: sheet(
      {name: '', tid: 0, lane: 0, process: 0, isShown: 1, begin: 0, end: 10 * S, switches: 0},
      {name: 'main', tid: 7},
      {name: 'helper', tid: 8, lane: 1},
    ),
    functions: sheet(
      {name: '', fullName: '', selector: '', module: 'app', file: ''},
      ...['main', 'solve', 'save'].map(name => ({name, selector: name})),
    ),
    nodes: sheet(
      {caller: -1, function: MAIN, line: 0, file: ''},
      {},
      {caller: 0, function: SOLVE},
      {caller: 1, function: SOLVE},
      {caller: 0, function: SAVE, line: 12, file: 'app.c'},
    ),
    buckets: sheet(
      {thread: 0, node: 0, innermost: 0, foreign: -1, inSystem: 0, estimate: 0, isWaiting: 0,
        lock: -1, via: '', kind: '', object: '', waker: '', askedBy: ''},
      {},
      {node: 1, innermost: 1},
      {node: 2, innermost: 2},
      {thread: 1, node: 1, innermost: 1, foreign: 0},
      {thread: 1, node: 3, innermost: 3, foreign: 0, isWaiting: 1, lock: 0, via: 'lock',
        kind: 'mutex'},
    ),
    weights: sheet(
      {begin: 0, end: 0, bucket: 0, task: -1, working: 1, again: 0, samples: 0, waits: 0, cpu: 0,
        spin: 0, ready: 0, wait: 0, wall: 0, critical: 0},
      {...span(1, 1), samples: 1, cpu: 2 * S, wall: 2 * S},
      {...span(3, 3), bucket: 1, task: 0, working: 2, samples: 1, cpu: 2 * S, wall: S},
      {...span(7, 7), bucket: 2, task: 1, samples: 1, cpu: 6 * S, wall: 6 * S},
      {...span(3, 3), bucket: 3, working: 2, samples: 1, cpu: 2 * S, wall: S},
      {...span(4, 10), bucket: 4, waits: 1, wait: 6 * S},
    ),
    working: sheet(
      {begin: 0, end: 0, least: 1, most: 1, wall: 0},
      {...span(0, 2), wall: 2 * S},
      {...span(2, 4), least: 2, most: 2, wall: S},
      {...span(4, 10), wall: 6 * S},
    ),
    taskNodes: sheet({name: 'step', file: '', line: 0, parent: -1}, {}),
    tasks: sheet(
      {begin: 0, end: 0, node: 0, thread: 0, parent: 0, kind: NESTED, counts: 1, count: 1,
        number: 0, total: 0, self: 0, min: 0, max: 0},
      {...span(2, 4), number: 1, total: 2 * S, self: 2 * S, min: 2 * S, max: 2 * S},
      {...span(4, 10), total: 6 * S, self: 6 * S, min: 6 * S, max: 6 * S},
    ),
    locks: sheet({name: 'db', kind: 'mutex', isIdle: 0, count: 1}, {}),
    lockWaits: sheet(
      {begin: 0, end: 0, kind: FIRST_PIECE, lock: 0, thread: 1, node: 3, task: -1, waiter: 3,
        holder: 2, count: 1, ns: 0, longest: 0, critical: 0},
      {...span(2, 3), kind: BRIEF_WAITS, count: 100, ns: 1000, longest: 40, holder: -1},
      {...span(4, 10), ns: 6 * S, longest: 6 * S},
    ),
    ...more,
  };
  return new Profile(new Proxy(sheets, {get: (known, name) => known[name] ?? empty}));
}

const select = state => new Selection(profile(), state);
/** Each row's times in seconds, by its name. */
const table = (rows, key, ...columns) =>
  Object.fromEntries(rows.map(row => [row[key], columns.map(column => row[column] / S)]));

for (const [state, want] of [
  [{}, {main: [10, 2, 12], solve: [8, 8, 10], save: [0, 0, 0]}],
  [{thread: 'helper'}, {main: [1, 0, 2], solve: [1, 1, 2], save: [0, 0, 0]}],
  [{thread: '7'}, {main: [9, 2, 10], solve: [7, 7, 8]}],
  [{time: '2:4'}, {main: [2, 0, 4], solve: [2, 2, 4]}],
  [{working: '2'}, {main: [2, 0, 4], solve: [2, 2, 4]}],
  [{function: 'solve'}, {main: [8, 0, 10], solve: [8, 8, 10]}],
  [{task: 'step'}, {main: [7, 0, 8], solve: [7, 7, 8]}],
  [{task: 'step', instance: '2'}, {main: [6, 0, 6], solve: [6, 6, 6]}],
  [{lock: 'db'}, {main: [0, 0, 0], save: [0, 0, 0]}],
])
  test(`wall, own wall and cpu under ${JSON.stringify(state)}`, () =>
    assert.deepEqual(
      table(functionRows(select(state)), 'function', 'wall', 'wall_self', 'cpu'),
      want,
    ));

test('a thread does not count for the code that only started it', () => {
  const rows = functionRows(select({}));
  assert.deepEqual(table(rows, 'function', 'thread_mean', 'thread_dev'), {
    main: [10, 0],
    solve: [5, 3],
    save: [6, 0],
  });
  assert.deepEqual(table(threadRows(select({})), 'thread', 'wall', 'wait'), {
    main: [9, 0],
    helper: [1, 6],
  });
});

test('a range of time cuts a wait exactly, and still counts it once', () => {
  const [row, ...others] = waitRows(select({time: '5:8'}));
  assert.deepEqual(
    [others.length, row.function, row.line, row.via, row.wait / S, row.wait_count],
    [0, 'save', 12, 'lock', 3, 1],
  );
});

test('samples share just the time that was selected, and time with none is kept', () => {
  const fitted = state => {
    const runs = sheet(
      {begin: 0, end: 0, thread: 0, estimate: 1, task: -1, isMeasured: 1, bucket: 0, ns: 0, wall: 0,
        critical: 0},
      {...span(4, 10), task: 1, ns: 6 * S, wall: 6 * S},
    );
    const known = profile({runs});
    known.buckets.estimate[2] = 1;
    return table(functionRows(new Selection(known, state)), 'function', 'wall_self').main.concat(
      new Selection(known, state).total.wall / S,
    );
  };
  assert.deepEqual(fitted({time: '6:8'}), [0, 2]);
  assert.deepEqual(fitted({time: '8:9'}), [1, 1]);
});

test('a lock sums its brief waits with the rest, and names its holder', () => {
  const [whole] = lockRows(select({})),
    [cut] = lockRows(select({time: '7:'}));
  assert.deepEqual(
    [whole.wait_count, whole.waited, whole.max_waited, whole.top_waiter, whole.top_holder],
    [101, 6 * S + 1000, 6 * S, 'save', 'solve'],
  );
  assert.deepEqual([cut.wait_count, cut.waited, cut.max_waited], [1, 3 * S, 3 * S]);
  assert.deepEqual(table(lockRows(select({}), 'holder'), 'holder', 'waited'), {
    solve: [6],
    '[unknown]': [1e-6],
  });
});

test('the instances of a task have their spread', () => {
  const [{count, total, mean, p50, p99, stddev}] = taskRows(select({}));
  assert.deepEqual([count, ...[total, mean, p50, p99, stddev].map(ns => ns / S)],
    [2, 8, 4, 2, 6, 2]);
});

function outline(shape, known = profile()) {
  const tree = new CallTree(new Selection(known, {}), {weight: 'wall', ...shape});
  const below = frame =>
    tree
      .childrenOf(frame)
      .filter(child => child.wall)
      .map(child => [child.id, child.wall / S, ...below(child)]);
  return below(tree.root);
}

test('the tree of calls keeps recursion apart, from the top and from the bottom', () => {
  assert.deepEqual(outline({}), [[MAIN, 10, [SOLVE, 8, [SOLVE, 6]]]]);
  assert.deepEqual(outline({isInverted: true}), [
    [SOLVE, 8, [SOLVE, 6, [MAIN, 6]], [MAIN, 2]],
    [MAIN, 2],
  ]);
});

test('collapsing recursion or a library keeps the totals', () => {
  assert.deepEqual(outline({collapsesRecursion: true}), [[MAIN, 10, [SOLVE, 8]]]);
  assert.deepEqual(outline({collapsesRecursion: true, isInverted: true}), [
    [SOLVE, 8, [MAIN, 8]],
    [MAIN, 2],
  ]);
  assert.deepEqual(outline({folded: ['app']}), [[MAIN, 10]]);
  const known = profile();
  known.functions[SOLVE].module = 'libsolve.so';
  assert.deepEqual(outline({folded: ['app']}, known), outline({}));
  assert.deepEqual(outline({folded: ['libsolve.so']}, known), [[MAIN, 10, [SOLVE, 8]]]);
});

test('a search of the tree counts a stack once, and finds what is only a caller', () => {
  const search = (isInverted, id, state = {}) => {
    const tree = new CallTree(select(state), {weight: 'wall', isInverted});
    const found = new TreeSearch(tree, [MAIN, SOLVE, SAVE].map(each => each === id), true);
    const chains = found.matches.map((_, at) => found.frameOf(at).chain.slice(1));
    return [found.ns / S, ...chains.map(chain => chain.map(frame => frame.id))];
  };
  assert.deepEqual(search(false, SOLVE), [8, [MAIN, SOLVE], [MAIN, SOLVE, SOLVE]]);
  assert.deepEqual(search(true, SOLVE), [8, [SOLVE]]);
  assert.deepEqual(search(true, MAIN, {time: '2:'}), [8, [SOLVE, SOLVE, MAIN]]);
  assert.deepEqual(search(false, SAVE), [0]);
});

test('callers and callees count a recursive stack once each', () => {
  const {callers, callees} = neighboursOf(select({}), SOLVE);
  const walls = sums => Object.fromEntries([...sums].map(([id, {wall}]) => [id, wall / S]));
  assert.deepEqual([walls(callers), walls(callees)], [{[MAIN]: 8, [SOLVE]: 6}, {[SOLVE]: 6}]);
});

test('functions that the command line cannot tell apart have their own keys and times', () => {
  const functions = sheet(
    {name: 'twin', fullName: 'twin', selector: 'twin', module: 'app', file: ''},
    {name: 'main', fullName: 'main', selector: 'main'},
    {},
    {},
  );
  const known = profile({functions});
  assert.deepEqual(known.functions.map(({key}) => key), ['main', 'twin #1', 'twin #2']);
  const times = name => new Selection(known, {function: name}).total;
  assert.deepEqual(
    ['twin #1', 'twin #2', 'twin'].map(name => [times(name).cpu / S, times(name).wait / S]),
    [[10, 0], [0, 6], [10, 6]],
  );
});

test('a filter takes a glob, a shortened name or a place, and says what is wrong with it', () => {
  const picked = pattern =>
    PICKERS.function(profile(), pattern).flatMap((is, id) => (is ? id : []));
  for (const [pattern, want] of [
    ['s*', [SOLVE, SAVE]],
    ['s[a-c]?e', [SAVE]],
    ['s[!a]*', [SOLVE]],
    ['…lve', [SOLVE]],
    ['m...', [MAIN]],
    ['app:save', [SAVE]],
    ['lib:save', []],
    ['s[z-a]ve', []],
    ['s.ve', []],
  ])
    assert.deepEqual(picked(pattern), want, pattern);
  const isRefused = ([key, value]) => !!faultOf(profile(), {[key]: value}, key);
  for (const time of ['2:1', '11:12', 'a:b', '3', '1:2:3', '-1:2'])
    assert.ok(isRefused(['time', time]), time);
  const wrong = {working: 'x', instance: '2', lock: 'dc', thread: '9'};
  assert.ok(Object.entries(wrong).every(isRefused));
  assert.ok(!Object.entries({time: '500ms:', lock: 'd?', thread: '7,8'}).some(isRefused));
});

test('a column has one unit, and a small time is not shown as none', () => {
  const column = (...times) => times.map(durationsUpTo(times[0]));
  assert.deepEqual(column(1.25e9, 3e6, 2e3, 0), ['1,250 ms', '3 ms', '<1 ms', '0']);
  assert.deepEqual(column(146e6, 3e5), ['146.0 ms', '0.3 ms']);
  assert.deepEqual(column(12e9, 3e6), ['12.00 s', '<0.01 s']);
});

test('a state survives its URL, and its text is quoted in its command', () => {
  const state = {view: 'functions', function: "a&b='c' #d", time: '1:2'};
  assert.deepEqual(parseFragment(fragmentOf(state)), state);
  const run = {report: 'hotwait report summary --time 1.5:5', ...span(1.5, 5)};
  assert.equal(
    commandFor(run, ['functions'], state),
    "hotwait report functions --time 1.5:2 --function 'a&b='\\''c'\\'' #d'",
  );
  const report = 'hotwait report summary --function f';
  assert.equal(commandFor({report}, ['functions'], state), null);
});

test('a command from Windows is understood, and a reader there gets double quotes', () => {
  const report = String.raw`hotwait report summary --module "a\b \"c\"\\"`;
  const command = () => commandFor({report}, ['tree'], {function: 'f<int>'});
  assert.equal(command(), String.raw`hotwait report tree --function 'f<int>' --module 'a\b "c"\'`);
  const value = {userAgent: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64)'};
  Object.defineProperty(globalThis, 'navigator', {value, configurable: true});
  assert.equal(
    command(),
    String.raw`hotwait report tree --function "f<int>" --module "a\b \"c\"\\"`,
  );
  delete globalThis.navigator;
});

test('a search from a guess finds what a whole one does', () => {
  const begin = Array.from({length: 40}, (_, row) => 3 * row);
  const list = Intervals.ofAll({begin, end: begin.map(time => time + 2)});
  for (let time = 0; time < 125; time++)
    for (const [low, stride] of [[0, 1], [0, 100], [7, 3], [39, 1], [40, 2]])
      assert.equal(list.soonAfter(time, low, stride), list.after(time, low));
});

test('intervals unite and intersect as sets of instants do', () => {
  let seed = 1;
  const below = limit => (seed = (seed * 48271) % 2147483647) % limit;
  const spans = () =>
    Array.from({length: below(6)}, () => below(40)).map(begin => [begin, begin + 1 + below(9)]);
  const holds = (pairs, time) => pairs.some(([begin, end]) => begin <= time && time < end);
  for (let round = 0; round < 300; round++) {
    const [a, b, from] = [spans(), spans(), below(30)];
    let want = 0;
    for (let time = from; time < 50; time++) want += holds(a, time) && holds(b, time);
    assert.equal(Intervals.uniting(a).intersect(Intervals.uniting(b)).overlap(from, 50), want);
  }
});

test('of equal weights the least key is the heaviest, in any order', () => {
  for (const keys of ['ab', 'ba'])
    assert.equal(heaviest(new Map([...keys].map(key => [key, 5]))), 'a');
});
