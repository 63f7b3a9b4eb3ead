/** @file Describes functions, the lines that they call from, and findings. */
import {folding} from '../panels/call_controls.js';
import {functionLink} from '../widgets/cells.js';
import {h} from '../util/dom.js';
import {emptyNote} from '../widgets/empty.js';
import {evidenceOf} from '../query/findings.js';
import {counted, duration, place} from '../util/format.js';
import {neighboursOf} from '../query/neighbours.js';
import {excerpt, narrowing, ranking, timeFacts, withShare} from './parts.js';
import {pick} from '../query/state.js';
import {functionRows} from '../query/tally.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../util/dom.js').Description} Description */

/**
 * Its callers and callees together. They are by real time, unless it has none.
 * @param {App} app @param {import('../query/selection.js').Selection} selection
 * @param {import('../query/tally.js').Row} row
 */
export function butterfly(app, selection, row) {
  const {callers, callees} = neighboursOf(selection, row.id),
    weight = row.wall > 0 ? 'wall' : 'wait';
  /** @param {string} heading @param {typeof callers} sums */
  const side = (heading, sums) =>
    ranking(
      app,
      weight === 'wall' ? heading : `${heading}, by wait`,
      [...sums].map(([id, times]) => [id, times[weight]]),
      id => functionLink(app, id),
      row[weight],
    );
  return [...side('Callers', callers), ...side('Callees', callees)];
}

/**
 * @param {import('../query/selection.js').Selection} selection
 * @param {import('../query/tally.js').Row} row @returns {Description['facts']}
 */
export function functionTimes({total}, row) {
  return [
    ['wall', `${withShare(row.wall, total.wall)}, ${duration(row.wall_self)} its own`],
    ['cpu', row.cpu > 0 && `${duration(row.cpu)}, ${duration(row.cpu_self)} its own`],
    ...timeFacts(row, ['wait', 'critical']),
  ];
}

/** @param {App} app @param {string} key @param {number} [line] @returns {Description | null} */
function describeFunction(app, key, line) {
  const called = app.profile.functionByKey.get(key),
    {selection, state} = app;
  if (!called) return null;
  const {id, name, fullName, module, file} = called;
  /** @param {typeof selection} some */
  const rowIn = some => functionRows(some).find(row => row.id === id);
  const row = rowIn(selection);
  /** @type {Description['actions']} */
  const actions = [
    ['Source', pick.code(key, line)],
    narrowing(app, 'function', pick.function(key)),
  ];
  if ((state.view === 'flame' || state.view === 'tree') && !called.isPseudo) {
    const change = folding(app, module),
      folds = (change.fold?.length ?? 0) > (state.fold?.length ?? 0);
    actions.push([`${folds ? 'Collapse' : 'Open'} ${module}`, change]);
  }
  const spread =
    row?.threads > 1 && `, ${duration(row?.thread_mean)} ± ${duration(row?.thread_dev)} each`;
  return {
    title: name,
    actions,
    facts: [
      ...(row ? functionTimes(selection, row) : []),
      ['ran in', row && row.threads > 0 && [counted(row.threads, 'thread'), spread]],
      ['defined in', [file && h('span', {title: file}, `${place(file, called.line)}, `), module]],
      ['in full', fullName !== name && fullName.length < 200 && fullName],
    ],
    body: [
      ...(line ? excerpt(app, `At line ${line}`, file, line) : []),
      ...(row
        ? butterfly(app, selection, row)
        : [emptyNote(app, 'It has no time in the selection.', some => !!rowIn(some))]),
    ],
  };
}

/** @param {App} app @param {string} file @param {number} line @returns {Description} */
function describeSite(app, file, line) {
  return {
    title: place(file, line),
    actions: [['Source', pick.file(file, line)]],
    facts: [['file', file]],
    body: excerpt(app, 'Source', file, line),
  };
}

/** @param {App} app @param {number} id @returns {Description | null} */
function describeFinding(app, id) {
  const {profile} = app,
    finding = profile.findings[id];
  if (!finding) return null;
  /** @type {Description['actions']} */
  const actions = [['All findings', {...pick.nothing(), view: 'summary', details: undefined}]];
  if (id > 0) actions.push(['‹ Previous', evidenceOf(profile, id - 1)]);
  if (id + 1 < profile.findings.length) actions.push(['Next ›', evidenceOf(profile, id + 1)]);
  const words = finding.command
    .split(' ')
    .flatMap((word, at) => [at > 0 && ' ', h('span', {}, word)]);
  return {
    title: `Finding ${id + 1} of ${profile.findings.length}`,
    actions,
    facts: [],
    body: [h('p.finding', {}, finding.text), h('code.dim.words', {}, words)],
  };
}

/**
 * For an id that is a number, a colon and a text.
 * @param {(text: string, number: number) => Description | null} describe
 */
export function numbered(describe) {
  return (/** @type {string} */ id) => {
    const [, number, text] = id.match(/^(\d+):(.*)$/s) ?? [];
    return number ? describe(text, Number(number)) : null;
  };
}

/** @param {App} app */
export function addCodeDescribers(app) {
  app.describers
    .set('function', key => describeFunction(app, key))
    .set(
      'call',
      numbered((key, line) => describeFunction(app, key, line)),
    )
    .set(
      'site',
      numbered((file, line) => describeSite(app, file, line)),
    )
    .set('finding', id => describeFinding(app, Number(id)));
}
