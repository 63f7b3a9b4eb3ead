/** @file A function's or a file's lines, with why each costs what it does, and its instructions. */
import {Assembly} from './assembly.js';
import {cell, functionLink} from '../widgets/cells.js';
import {instructionRows, lineRows} from '../query/code_sums.js';
import {h, titledButton} from '../util/dom.js';
import {emptyNote} from '../widgets/empty.js';
import {brief, counted, duration, place} from '../util/format.js';
import {highlighted} from '../widgets/highlight.js';
import {codeCell, Listing} from './listing.js';
import {PICKERS} from '../query/names.js';
import {FILTERS, lineText} from '../query/state.js';
import {sectionRow} from '../widgets/table.js';
import {functionRows} from '../query/tally.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../query/tally.js').Row} Row */

const MOST_CALLEES = 8;

/**
 * The function that is asked for, or else the one that is filtered by, or else the costliest.
 * @param {App} app @returns {number} -1 if there is none.
 */
function subjectOf({profile, selection, state}) {
  const {functions} = profile,
    known = profile.functionByKey.get(state.code ?? '');
  if (known) return known.id;
  const isNamed =
    state.code === undefined ? selection.isAskedFor : PICKERS.function(profile, state.code);
  const rows = functionRows(selection)
    .filter(({id}) => isNamed?.[id] ?? true)
    .sort((a, b) => b.wall_self - a.wall_self || b.wait - a.wait);
  const own = rows.filter(({id}) => !functions[id].isSystem && !functions[id].isPseudo),
    top = own.find(({id}) => functions[id].line) ?? own[0] ?? rows[0];
  return top?.id ?? isNamed?.indexOf(true) ?? -1;
}

/** The page has only the text that ran, and a file's other lines would be rows of nothing. */
function withoutIdleGaps(/** @type {Row[]} */ rows) {
  return rows.every(row => row.source === null)
    ? rows
    : rows.filter(row => row.source !== null || row.wall || row.cpu || row.wait);
}

/** Says which lines are missing above `row`, if any are. */
function gapAbove(/** @type {Row} */ row, /** @type {Row | undefined} */ above) {
  const first = above?.file === row.file && above?.line ? above.line + 1 : row.line,
    last = row.line - 1;
  if (first > last) return null;
  const which = first === last ? `Line ${first} is` : `Lines ${first} to ${last} are`;
  return h('tr.section.gap', {}, h('td', {colspan: 4}), h('th', {colspan: 2}, `${which} left out`));
}

class Lines extends Listing {
  /** @param {App} app @param {Row[]} rows @param {string} home The file that needs no naming. */
  constructor(app, rows, home) {
    /** @param {Row} row */
    const textOf = ({line, file}) => lineText(line, line && file !== home ? file : '');
    super(app, 'lines', rows, row => ({line: textOf(row), at: undefined}));
    this.focus =
      rows.find(row => textOf(row) === app.state.line) ??
      rows.find(row => `${row.line}` === app.state.line) ??
      this.focus;
  }

  /** @param {Row} row @param {boolean} isNarrowed */
  reason(row, isNarrowed) {
    /** @type {[number, number][]} */
    const callees = row.callees.slice(0, MOST_CALLEES);
    const calls = callees.flatMap(([id, ns], i) => [
      i > 0 && ', ',
      functionLink(this.app, id),
      ns > 0 && ` (${duration(ns)})`,
    ]);
    return h(
      'tr.why',
      {},
      h('td', {colspan: 4}),
      h(
        'td',
        {colspan: 2},
        h('p', {}, isNarrowed && 'In the whole run: ', brief(row.why, 400)),
        calls.length > 0 && h('p', {}, 'Calls ', calls),
      ),
    );
  }

  /** @param {boolean} isNarrowed */
  draw(isNarrowed) {
    const {rows} = this,
      times = [this.weight, 'wall_self', 'cpu'],
      note = isNarrowed ? 'note (whole run)' : 'note';
    const isMixed = rows.some(row => row.line && row.file !== rows[0].file);
    return this.render([...times, 'line', 'source', note], (row, at) => [
      isMixed && row.line && row.file !== rows[at - 1]?.file
        ? sectionRow(6, row.file)
        : gapAbove(row, rows[at - 1]),
      this.row(
        row,
        at,
        row === this.focus ? 'picked' : '',
        this.timeCells(row, times),
        cell('line', 'id', row.line || null, row.line ? null : '?'),
        codeCell('source', row.source, highlighted(row.source ?? '', row.file)),
        h(
          `td.note.${row.status === 'hit' || row.status === 'call' ? '' : 'dim'}`,
          {title: row.why},
          /^no code: (blank|comment|block|directive)/.test(row.note) ? '' : brief(row.note),
        ),
      ),
      row === this.focus && this.reason(row, isNarrowed),
    ]);
  }
}

/** @param {App} app @param {Row[]} lines */
function caveat({profile}, lines) {
  const paths = new Set(lines.filter(row => row.line).map(row => row.file)),
    [path] = paths;
  if (!paths.size) return '';
  if (!profile.run.hasSource)
    return 'This page was written with --no-source, so it has no source text.';
  const stale = profile.files.find(file => file.isStale && paths.has(file.path));
  if (stale)
    return `${stale.path} has changed since it was compiled, so its text may not match the times.`;
  return lines.some(row => row.source !== null)
    ? ''
    : `The text of ${path} is not in this page. The command says where to look for it.`;
}

/** @param {App} app @param {number} id */
function functionTitle(app, id) {
  const {name, file, line, module} = app.profile.functions[id],
    row = functionRows(app.selection).find(each => each.id === id);
  const facts = [
    row && `${duration(row.wall)}, ${duration(row.wall_self)} its own`,
    row && counted(row.samples, 'sample'),
    file ? place(file, line) : module,
  ];
  return [
    h('h2', {title: name}, functionLink(app, id)),
    h('span.dim', {title: file}, facts.filter(Boolean).join(' · ')),
  ];
}

/**
 * --function both selects time and says what to list, so it cannot list one under another.
 * @param {App} app @param {string} view @param {number} id
 */
function commandOf(app, view, id) {
  const {file} = app.state,
    {state, isAskedFor} = app.selection;
  if (file !== undefined) return app.command([view, '--file', file]);
  const words = (isAskedFor?.[id] ?? true) ? [view] : null;
  return app.command(words, {...state, function: app.profile.functions[id].key});
}

/** @param {App} app @param {Listing} listing */
function hotButtons(app, listing) {
  /** @param {string} label @param {string} title @param {string} key @param {number} step */
  const button = (label, title, key, step) => {
    const node = titledButton(label, title, () => app.step(listing.nextHot(step)));
    Object.assign(node.dataset, {key: `hot ${key}`, shortcut: key});
    return node;
  };
  const what = listing.view === 'asm' ? 'instruction' : 'line';
  return (
    listing.hot.length > 0 &&
    h(
      'span.buttons',
      {},
      button('‹', `The hot ${what} before (Shift+H)`, 'H', -1),
      button(`Hot ${what} ›`, `The next hottest ${what} (H)`, 'h', 1),
    )
  );
}

/** @param {App} app @param {Row[]} lines @param {Row[]} instructions */
function modeOf({state}, lines, instructions) {
  if (!instructions.length) return 'lines';
  if (state.show === 'lines' || state.show === 'asm' || state.show === 'both') return state.show;
  if (!lines.some(row => row.line)) return 'asm';
  return innerWidth >= 1600 || !lines.some(row => row.source) ? 'both' : 'lines';
}

/** @param {App} app */
export function sourcePanel(app) {
  const {selection, profile} = app,
    {file, code} = app.state,
    id = file === undefined ? subjectOf(app) : -1;
  if (file === undefined && id < 0)
    return emptyNote(app, code === undefined ? 'No function ran.' : `No function matches ${code}.`);
  const rows =
      file === undefined ? lineRows(selection, id) : withoutIdleGaps(lineRows(selection, file)),
    instructions = file === undefined ? instructionRows(selection, id) : [],
    show = modeOf(app, rows, instructions);
  const lines = new Lines(app, rows, file ?? profile.functions[id].file),
    assembly = show === 'lines' ? null : new Assembly(app, instructions, id);
  if (assembly && show === 'asm') assembly.search(row => assembly.textOf(row));
  else lines.search(row => row.source ?? '');
  const isNarrowed = FILTERS.some(
    key => app.state[key] !== undefined && (key !== 'function' || !selection.isAskedFor?.[id]),
  );
  /** @param {import('../query/selection.js').Selection} other */
  const hasTime = other =>
    functionRows(other).some(row => row.id === id) ||
    lineRows(other, file ?? id).some(row => row.wall || row.cpu || row.wait);
  const warning = show !== 'asm' && caveat(app, rows);
  const listings = [
    show !== 'asm' &&
      (rows.length
        ? lines.draw(isNarrowed)
        : h(
            'p.empty',
            {},
            'The page holds the code of the costliest functions only. The command lists any.',
          )),
    assembly?.draw(lines.focus),
  ];
  return h(
    'section.table.source',
    {},
    h(
      'header',
      {},
      instructions.length > 0 &&
        app.choice(
          'show',
          [
            ['lines', 'Source'],
            ['asm', 'Assembly'],
            ['both', 'Both'],
          ],
          show,
        ),
      hotButtons(app, (show === 'asm' && assembly) || lines),
      file === undefined ? functionTitle(app, id) : h('h2', {title: file}, place(file)),
      commandOf(app, show === 'asm' ? 'asm' : 'lines', id),
    ),
    warning && h('ul.warnings', {}, h('li', {}, warning)),
    isNarrowed &&
      !hasTime(selection) &&
      emptyNote(app, 'It has no time in the selection.', hasTime),
    h(`div.listings.${show}-shown`, {}, listings),
  );
}
