/** @file A function's or a file's lines, with why each costs what it does, and its instructions. */
import {functionLink} from '../widgets/cells.js';
import {instructionRows, lineRows} from '../query/code_sums.js';
import {h} from '../util/dom.js';
import {brief, counted, duration, place} from '../util/format.js';
import {FILTERS} from '../query/state.js';
import {cell, sectionRow, tableOf, withBar} from '../widgets/table.js';
import {functionRows} from '../query/tally.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../util/dom.js').Child} Child */
/** @typedef {import('../query/tally.js').Row} Row */

const ROWS_AROUND = 400;
const KEYWORDS = `
  auto bool break case catch char class const constexpr continue default delete do double else
  enum extern float fn for goto if impl inline int let long loop match mut namespace new pub
  return short sizeof static struct switch template throw try typedef typename union unsigned
  using virtual void volatile while`
  .trim()
  .replace(/\s+/g, '|');
const COMMENT = /\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?: .*|\/|$)/.source;
const STRING = /"(?:\\.|[^"\\])*"/.source;
const TOKENS = new RegExp(`(${COMMENT})|(${STRING})|(^\\s*#\\s*\\w+|\\b(?:${KEYWORDS})\\b)`);

/** @param {string} text */
function highlighted(text) {
  return text
    .split(TOKENS)
    .map(
      (part, i) =>
        part && (i % 4 ? h(`span.${['', 'comment', 'string', 'keyword'][i % 4]}`, {}, part) : part),
    );
}

/** Blank where there is none, so that the code stands out. */
function timeCells(
  /** @type {Row} */ row,
  /** @type {string[]} */ names,
  /** @type {number} */ most,
) {
  const cells = names.map(name => cell(name, 'duration', row[name], row[name] ? undefined : ''));
  return [withBar(cells[0], row[names[0]] / most), ...cells.slice(1)];
}

/** @param {string} name @param {string | null} text @param {Child | Child[]} content */
function codeCell(name, text, content = text) {
  const attributes = {'data-column': name, 'data-value': JSON.stringify(text)};
  return h('td.code', attributes, h('div', {}, content));
}

/**
 * Only the rows around `focus` are made at first, as a file can be long.
 * @param {App} app @param {string} view @param {string[]} headings
 * @param {Row[]} rows @param {number} focus
 * @param {(row: Row, place: number) => Child[]} render
 */
function listing(app, view, headings, rows, focus, render) {
  /** @param {number} from @param {number} to @returns {Node[]} */
  const stretch = (from, to) =>
    /** @type {Node[]} */ (
      rows
        .slice(from, to)
        .flatMap((row, i) => render(row, from + i))
        .filter(Boolean)
    );
  /** @param {number} from @param {number} to */
  const gap = (from, to) => {
    const onclick = () => row.replaceWith(...stretch(from, to));
    const more = h('button.more', {onclick}, `Show ${counted(to - from, 'more row')}`),
      row = sectionRow(headings.length, more);
    return from < to ? [row] : [];
  };
  const first = Math.max(focus - ROWS_AROUND, 0),
    end = Math.min(focus + ROWS_AROUND, rows.length);
  const body = [...gap(0, first), ...stretch(first, end), ...gap(end, rows.length)];
  const titles = headings.map(heading => {
    const known = app.profile.column(view, heading.split(' ')[0]);
    return h(
      `th.${known?.unit ?? 'text'}`,
      {scope: 'col', title: known?.meaning},
      heading.replace('_', ' '),
    );
  });
  return h(`div.rows.listing.${view}`, {}, tableOf(titles, body));
}

/** @param {Row[]} rows */
function hottest(rows) {
  return rows.reduce((best, row, place) => (row.wall > rows[best].wall ? place : best), 0);
}

/** The page has only the text that ran, and a file's other lines would be rows of nothing. */
function withoutIdleGaps(/** @type {Row[]} */ rows, /** @type {string | undefined} */ file) {
  return file === undefined || rows.every(row => row.source === null)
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

/** @param {App} app @param {Row[]} rows @param {number} focus @param {boolean} isNarrowed */
function sourceListing(app, rows, focus, isNarrowed) {
  const most = rows[hottest(rows)].wall,
    scope = isNarrowed ? ' (whole run)' : '';
  const isMixed = rows.some(
    row => row.id !== rows[0].id || (row.line && row.file !== rows[0].file),
  );
  return listing(
    app,
    'lines',
    ['wall', 'wall_self', 'cpu', 'line', 'source', `note${scope}`],
    rows,
    focus,
    (row, at) => {
      const change = {line: `${row.line}`},
        isPicked = at === focus;
      const isNewPart =
        isMixed && row.line && (row.id !== rows[at - 1]?.id || row.file !== rows[at - 1]?.file);
      return [
        isNewPart ? sectionRow(6, row.file) : gapAbove(row, rows[at - 1]),
        h(
          `tr.${isPicked ? 'picked' : ''}`,
          {
            onclick: event =>
              !event.defaultPrevented && getSelection()?.isCollapsed && app.go(change),
          },
          timeCells(row, ['wall', 'wall_self', 'cpu'], most),
          cell(
            'line',
            'id',
            row.line || null,
            app.link(change, {'data-key': `line ${at}`}, row.line ? `${row.line}` : '?'),
          ),
          codeCell('source', row.source, highlighted(row.source ?? '')),
          h(
            `td.note.${row.status === 'hit' || row.status === 'call' ? '' : 'dim'}`,
            {title: row.why},
            /^no code: (blank|comment|block|directive)/.test(row.note) ? '' : brief(row.note),
          ),
        ),
        isPicked &&
          h(
            'tr.why',
            {},
            h('td', {colspan: 4}),
            h(
              'td',
              {colspan: 2},
              h('p', {}, isNarrowed && 'In the whole run: ', brief(row.why, 400)),
              row.callees.length > 0 &&
                h(
                  'p',
                  {},
                  'Calls ',
                  row.callees
                    .slice(0, 8)
                    .flatMap((/** @type {number[]} */ [id, ns], /** @type {number} */ i) => [
                      i > 0 && ', ',
                      functionLink(app, id),
                      ` (${duration(ns)})`,
                    ]),
                ),
            ),
          ),
      ];
    },
  );
}

/** @param {App} app @param {Row[]} rows @param {number} line */
function assemblyListing(app, rows, line) {
  const most = rows[hottest(rows)].wall,
    own = rows.filter(row => row.ownLine === line);
  const focus = own.length ? rows.indexOf(own[hottest(own)]) : hottest(rows);
  return listing(
    app,
    'asm',
    ['wall', 'address', 'instruction', 'line', 'note'],
    rows,
    focus,
    (row, at) => [
      h(
        `tr.${row.ownLine === line ? 'related' : ''}.${at === focus ? 'focus' : ''}`,
        {},
        timeCells(row, ['wall'], most),
        cell('address', 'text', row.address),
        codeCell('instruction', row.instruction),
        cell(
          'line',
          'id',
          row.line || null,
          row.line
            ? app.link(
                {line: `${row.ownLine}`},
                {'data-key': `instruction ${at}`},
                row.line === row.ownLine ? `${row.line}` : place(row.file, row.line),
              )
            : '',
        ),
        cell('note', 'text', row.note || null),
      ),
    ],
  );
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

/** @param {App} app */
function title(app) {
  const {file} = app.state,
    {isAskedFor} = app.selection;
  if (file !== undefined) return [h('h2', {title: file}, place(file))];
  const row = functionRows(app.selection).find(({id}) => isAskedFor?.[id]);
  const called = app.profile.functions[row?.id ?? isAskedFor?.indexOf(true)];
  return (
    called && [
      h('h2', {title: called.name}, brief(called.name)),
      h(
        'span.dim',
        {title: called.file},
        `${called.file ? place(called.file, called.line) : called.module} · ` +
          (row
            ? `${duration(row.wall)}, ${duration(row.wall_self)} its own · ` +
              `${counted(row.samples, 'sample')}`
            : 'no time in the selection'),
      ),
    ]
  );
}

/** @param {App} app */
export function sourcePanel(app) {
  const {file, line} = app.state,
    {selection} = app;
  const lines = withoutIdleGaps(lineRows(selection, file), file),
    instructions = file === undefined ? instructionRows(selection) : [];
  const hasLines = lines.some(row => row.line),
    hasRoom = innerWidth >= 1600 || !lines.some(row => row.source);
  const show = !instructions.length
    ? 'lines'
    : (app.state.show ?? (!hasLines ? 'asm' : hasRoom ? 'both' : 'lines'));
  const asked = lines.findIndex(row => `${row.line}` === line),
    focus = asked < 0 ? hottest(lines) : asked;
  const isNarrowed = FILTERS.some(
    key => (key !== 'function' || file !== undefined) && selection.state[key] !== undefined,
  );
  const warning = show !== 'asm' && caveat(app, lines);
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
      title(app),
      app.command([
        show === 'asm' ? 'asm' : 'lines',
        ...(file === undefined ? [] : ['--file', file]),
      ]),
    ),
    warning && h('ul.warnings', {}, h('li', {}, warning)),
    h(
      'div.listings',
      {},
      show !== 'asm' &&
        (lines.length
          ? sourceListing(app, lines, focus, isNarrowed)
          : h(
              'p.empty',
              {},
              'The page holds the code of the costliest functions only. The command lists any.',
            )),
      show !== 'lines' && assemblyListing(app, instructions, lines[focus]?.line || -1),
    ),
  );
}
