/** @file The panel of what changes would gain. C has made the predictions, for the whole page. */
import {h} from '../util/dom.js';
import {brief, counted, duration, durationsUpTo, percent} from '../util/format.js';
import {fragmentOf, pick} from '../query/state.js';
import {curve, rangeBar} from '../widgets/curves.js';
import {cell} from '../widgets/cells.js';
import {tableOf} from '../widgets/table.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../util/dom.js').Child} Child */
/** @typedef {import('../data/data.js').Profile} Profile */
/** @typedef {Profile['whatIfs'][0]} WhatIf */
/** @typedef {Profile['predictions'][0]} Prediction */

const TOO_DEAR = 'This run takes too long to replay for a page. The command gives these figures.';

/** @param {Profile} profile @param {WhatIf} table */
const rowsOf = ({predictions}, {id}) => predictions.filter(({table}) => table === id);

/** @param {Prediction} row How many times as fast, or how many cores. */
const amountOf = ({change}) => Number(change.match(/([\d.]+)'?$/)?.[1]);

/** @param {Prediction} row */
const pointOf = row =>
  row.kind === 'cores' ? counted(amountOf(row), 'core') : `${amountOf(row)}× as fast`;

/** @param {WhatIf} table */
const titleOf = ({name, option}) =>
  !name ? 'By cores' : option === '--faster' ? name : `${name}, its own code`;

/** @param {App} app @param {WhatIf} table */
function commandOf(app, {isCurve, option, name}) {
  const words = ['what-if', ...(isCurve ? ['--curve'] : []), ...(name ? [option, name] : [])];
  return app.command(words, {});
}

/** @param {App} app @param {Prediction} row */
function changeText(app, {kind, name, change}) {
  const {functions} = app.profile,
    called = functions.find(({selector}) => selector === name);
  if (kind === 'cores') return `On ${counted(Number(name), 'core')}`;
  if (kind === 'lock')
    return ['No waiting for ', app.link({details: `lock:${name}`}, {}, brief(name))];
  if (kind === 'region') return [app.link(pick.region(name), {}, brief(name)), ' balanced'];
  const link = called
    ? app.link({details: `function:${called.key}`}, {}, brief(name))
    : brief(name);
  if (kind === 'wait') return ['No waiting in ', link];
  return [link, change.startsWith('--faster-self') && "'s own code", ' twice as fast'];
}

/**
 * @param {App} app @param {Prediction[]} rows
 * @param {(row: Prediction) => Child | Child[]} nameOf @param {boolean} hasPicture
 */
function predictionTable(app, rows, nameOf, hasPicture) {
  const {profile} = app,
    {elapsed} = profile.run,
    most = Math.max(elapsed, ...rows.map(({high}) => high));
  const figures = /** @type {const} */ (['saves', 'predicted', 'low', 'high']).filter(
    name => (hasPicture || name !== 'saves') && rows.some(row => !Number.isNaN(row[name])),
  );
  /** @param {string} name @param {string} unit */
  const heading = (name, unit) =>
    h(`th.${unit}`, {scope: 'col', title: profile.column('what-if', name)?.meaning}, name);
  const formats = figures.map(name =>
    durationsUpTo(Math.max(...rows.map(row => Math.abs(row[name]) || 0))),
  );
  /** @param {number} ns @param {number} column */
  const figure = (ns, column) =>
    Number.isNaN(ns)
      ? cell(figures[column], 'duration', null)
      : cell(figures[column], 'duration', ns, (ns < 0 ? '−' : '') + formats[column](Math.abs(ns)));
  const body = rows.map(row => {
    const name = cell('change', 'text', row.change, nameOf(row));
    if (hasPicture) name.classList.add('name');
    return h(
      'tr',
      {},
      name,
      figures.map((each, column) => figure(row[each], column)),
      hasPicture && h('td.picture', {}, rangeBar(row, elapsed, most)),
    );
  });
  const headings = [
    heading('change', 'text'),
    ...figures.map(name => heading(name, 'duration')),
    hasPicture && h('th', {scope: 'col'}, `against ${duration(elapsed)}`),
  ];
  return h('div.rows', {}, tableOf(headings, body));
}

/** @param {WhatIf[]} tables */
function warningsOf(tables) {
  const texts = new Set(tables.flatMap(({warnings}) => warnings.split('\n')).filter(Boolean));
  return (
    texts.size > 0 &&
    h(
      'ul.warnings',
      {},
      [...texts].map(text => h('li', {}, text)),
    )
  );
}

/** @param {App} app @param {string} id @returns {import('../util/dom.js').Description | null} */
export function describeCurve(app, id) {
  const table = app.profile.whatIfs[Number(id)];
  if (!table?.isCurve) return null;
  const rows = rowsOf(app.profile, table);
  return {
    kind: 'what if',
    title: titleOf(table),
    facts: [['recorded', duration(app.profile.run.elapsed)]],
    body: [
      h(
        'section.table.figures',
        {},
        rows.length ? predictionTable(app, rows, pointOf, false) : h('p.dim', {}, TOO_DEAR),
        commandOf(app, table),
      ),
    ],
  };
}

/** @param {Profile} profile @param {WhatIf} table @param {Prediction[]} rows */
function gist({run}, table, rows) {
  const {saves} = rows[rows.length - 1];
  if (!table.name) return `recorded on ${counted(run.cpus, 'core')}`;
  if (Number.isNaN(saves)) return 'by its speed';
  return saves < run.elapsed / 200
    ? 'saves nothing'
    : `saves at most ${percent(saves, run.elapsed)}`;
}

/** @param {App} app @param {WhatIf} table @param {number} most Of the functions' curves. */
function card(app, table, most) {
  const {profile} = app,
    rows = rowsOf(profile, table),
    recorded = profile.run.elapsed,
    details = `curve:${table.id}`,
    points = rows.map(row => ({...row, amount: amountOf(row), label: pointOf(row)}));
  const axes = table.name
    ? {most, ticks: [1, 2, 4, 8, 16, 100], unit: '×'}
    : {
        most: Math.max(recorded, ...rows.map(({high}) => high)),
        ticks: [1, 2, 4, 8, 16, 32, 64],
        unit: '',
      };
  return app.link(
    {details},
    {class: 'card', 'aria-current': app.state.details === details, 'data-key': details},
    h(
      'p',
      {},
      h('b', {title: titleOf(table)}, brief(titleOf(table))),
      rows.length > 0 && h('span.dim', {}, gist(profile, table, rows)),
    ),
    rows.length
      ? curve(points, {...axes, recorded})
      : h('span.dim', {}, 'Too long to replay for a page. Click for its command.'),
  );
}

/** @param {App} app */
export function whatIfPanel(app) {
  const {profile} = app,
    [ranked, ...curves] = profile.whatIfs,
    rows = rowsOf(profile, ranked),
    isNarrowed = fragmentOf(app.selection.state) !== '#';
  const most = Math.max(
    profile.run.elapsed,
    ...profile.predictions.filter(({table}) => profile.whatIfs[table].name).map(({high}) => high),
  );
  return h(
    'div.what-if',
    {},
    h(
      'section.table',
      {},
      h(
        'header',
        {},
        h('h2', {}, 'Single changes'),
        isNarrowed && h('span.dim', {}, 'in the whole run'),
        commandOf(app, ranked),
      ),
      warningsOf(profile.whatIfs),
      rows.length
        ? predictionTable(app, rows, row => changeText(app, row), true)
        : h('p.empty', {}, TOO_DEAR),
      h('p.dim.trust', {}, profile.whatIfs.find(each => each.assumptions)?.assumptions),
    ),
    h(
      'section',
      {},
      h(
        'header',
        {},
        h('h2', {}, "The run's length"),
        h('span.dim', {}, 'The band is the likely range; the dashes are as recorded.'),
      ),
      h(
        'div.cards',
        {},
        curves.map(table => card(app, table, most)),
      ),
    ),
  );
}
