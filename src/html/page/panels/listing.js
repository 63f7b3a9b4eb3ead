/** @file What the listings of source and of instructions share: their times, heat and search. */
import {cell, withBar} from '../widgets/cells.js';
import {h} from '../util/dom.js';
import {counted, duration, durationsUpTo} from '../util/format.js';
import {activating} from '../widgets/roving.js';
import {sectionRow, tableOf} from '../widgets/table.js';

/** @typedef {import('../util/dom.js').Child} Child */
/** @typedef {import('../query/tally.js').Row} Row */
/** @typedef {import('../query/state.js').State} State */

const ROWS_AROUND = 400,
  MOST_MARKS = 200;

/** @param {string} name @param {string | null} text @param {Child | Child[]} content */
export function codeCell(name, text, content = text) {
  const attributes = {'data-column': name, 'data-value': JSON.stringify(text)};
  return h('td.code', attributes, h('div', {}, content));
}

export class Listing {
  /**
   * @param {import('../widgets/app.js').App} app @param {'lines' | 'asm'} view @param {Row[]} rows
   * @param {(row: Row) => State} changeOf What picks a row.
   */
  constructor(app, view, rows, changeOf) {
    this.app = app;
    this.view = view;
    this.rows = rows;
    this.changeOf = changeOf;
    /** @type {'wall' | 'wait'} A thread that only waits, while others work, has no real time. */
    this.weight = rows.some(row => row.wall) || !rows.some(row => row.wait) ? 'wall' : 'wait';
    /** Those that have time, the hottest first. */
    this.hot = rows.filter(row => row[this.weight]).sort((a, b) => b[this.weight] - a[this.weight]);
    /** @type {Row | undefined} */
    this.focus = this.hot[0] ?? rows[0];
    /** @type {Set<Row>} */
    this.matches = new Set();
    /** @type {Map<string, (ns: number) => string>} By column. */
    this.formats = new Map();
  }

  /** @param {(row: Row) => string} textOf */
  search(textOf) {
    const {app, weight} = this;
    if (!app.search) return;
    const found = this.rows.filter(row => app.matches(textOf(row)));
    /** @param {Row[]} rows */
    const sum = rows => rows.reduce((ns, row) => ns + row[weight], 0);
    this.matches = new Set(found);
    app.report({
      count: found.length,
      total: {ns: sum(found), whole: app.selection.total[weight], name: weight},
      reveal: index => this.changeOf(found[index]),
    });
  }

  /**
   * The change that picks the next hot row, or with a step of -1 the one before.
   * @param {number} step
   */
  nextHot(step) {
    const {hot} = this,
      at = this.focus ? hot.indexOf(this.focus) : -1;
    return hot.length ? this.changeOf(hot[at < 0 ? 0 : (at + step + hot.length) % hot.length]) : {};
  }

  /**
   * Blank where there is none, so that the code stands out.
   * @param {Row} row @param {string[]} names The first gets a bar.
   */
  timeCells(row, names) {
    const cells = names.map(name => {
      const format =
        this.formats.get(name) ??
        durationsUpTo(this.rows.reduce((most, each) => Math.max(most, each[name]), 0));
      this.formats.set(name, format);
      return cell(name, 'duration', row[name], row[name] ? format(row[name]) : '');
    });
    return [withBar(cells[0], row[names[0]] / this.hot[0]?.[names[0]]), ...cells.slice(1)];
  }

  /**
   * @param {Row} row @param {number} at @param {string} classes
   * @param {(Child | Child[])[]} cells
   */
  row(row, at, classes, ...cells) {
    const attributes = {
      'data-key': `${this.view} ${at}`,
      ...activating(this.app, this.changeOf(row)),
    };
    return h(`tr.${classes}.${this.matches.has(row) ? 'found' : ''}`, attributes, ...cells);
  }

  /** Beside the scrollbar, a mark for each hot row and each match, where it is in the listing. */
  heatMarks() {
    const {app, rows, hot, weight} = this,
      places = new Map(rows.map((row, at) => [row, at]));
    /** @param {Row} row @param {string} kind @param {number} heat */
    const mark = (row, kind, heat) =>
      h(`i.${kind}`, {
        style: `top: ${(100 * ((places.get(row) ?? 0) + 0.5)) / rows.length}%; --heat: ${heat}`,
        title: `${row.address ?? `line ${row.line}`}: ${duration(row[weight])}`,
        onclick: () => app.go(this.changeOf(row)),
      });
    return h(
      'div.heat',
      {'aria-hidden': 'true'},
      [...this.matches].slice(0, MOST_MARKS).map(row => mark(row, 'match', 1)),
      hot
        .slice(0, MOST_MARKS)
        .reverse()
        .map(row => mark(row, 'hot', Math.sqrt(row[weight] / hot[0][weight]))),
    );
  }

  /**
   * Only the rows around the focus are made at first, as a file can be long.
   * @param {string[]} headings @param {(row: Row, at: number) => Child[]} render
   */
  render(headings, render) {
    const {app, rows, view} = this,
      key = `rows.${view}`,
      reach = app.state[key] === 'all' ? Infinity : ROWS_AROUND;
    /** @param {number} count */
    const gap = count =>
      count > 0 &&
      sectionRow(
        headings.length,
        h(
          'button.more',
          {onclick: () => app.go({[key]: 'all'})},
          `Show ${counted(count, 'more row')}`,
        ),
      );
    const middle = this.focus ? rows.indexOf(this.focus) : 0,
      first = Math.max(middle - reach, 0),
      end = Math.min(middle + reach, rows.length);
    const body = rows.slice(first, end).flatMap((row, i) => render(row, first + i));
    const titles = headings.map(heading => {
      const name = heading.split(' ')[0],
        known = app.profile.column(view, name);
      const attributes = {scope: 'col', title: known?.meaning, 'data-heading': name};
      return h(`th.${known?.unit ?? 'text'}`, attributes, heading.replace('_', ' '));
    });
    const table = tableOf(titles, [gap(first), ...body, gap(rows.length - end)]);
    return h(`div.heated.${view}`, {}, h('div.rows.listing', {}, table), this.heatMarks());
  }
}
