/** @file A function's instructions. Calls are named, and calls and jumps lead where they go. */
import {cell, functionLink} from '../widgets/cells.js';
import {h} from '../util/dom.js';
import {brief, place} from '../util/format.js';
import {codeCell, Listing} from './listing.js';
import {lineText, pick} from '../query/state.js';

/** @typedef {import('../widgets/app.js').App} App */
/** @typedef {import('../query/tally.js').Row} Row */

const MOST_CALLEES = 3;

/** @param {Row} row */
function calleesOf({callees, target, isCall}) {
  return isCall && target?.id >= 0 && !callees.length ? [target.id] : callees;
}

export class Assembly extends Listing {
  /** @param {App} app @param {Row[]} rows @param {number} id Their function. */
  constructor(app, rows, id) {
    const {file} = app.profile.functions[id];
    super(app, 'asm', rows, row => ({
      at: row.address,
      line: row.ownLine
        ? lineText(row.ownLine, row.ownFile === file ? '' : row.ownFile)
        : undefined,
    }));
    this.byRow = new Map(rows.map(row => [row.row, row]));
    this.targets = new Set(rows.filter(row => !row.isCall).map(row => row.target?.row));
  }

  /** @param {Row} row */
  textOf(row) {
    const {functions} = this.app.profile,
      names = calleesOf(row).map((/** @type {number} */ id) => functions[id].name);
    return [row.address, row.instruction, ...(names.length ? names : [row.calleeName])].join(' ');
  }

  /** @param {Row} row */
  destination(row) {
    const {app} = this,
      {target, calleeName} = row,
      unlinked = calleeName ? [h('span', {title: calleeName}, brief(calleeName))] : [];
    if (row.isCall) {
      /** @type {number[]} */
      const ids = calleesOf(row);
      if (!ids.length) return unlinked;
      return [
        ...ids.slice(0, MOST_CALLEES).flatMap((id, at) => [at > 0 && ', ', functionLink(app, id)]),
        ids.length > MOST_CALLEES && ` and ${ids.length - MOST_CALLEES} more`,
      ];
    }
    const own = this.byRow.get(target?.row),
      called = app.profile.functions[target?.id];
    if (!own)
      return called
        ? [app.link({...pick.code(called.key), at: target.address}, {}, brief(called.name))]
        : unlinked;
    const where = own.ownLine && own.ownLine !== row.ownLine ? `line ${own.ownLine}` : 'jump';
    const label = `${own.row <= row.row ? '↑' : '↓'} ${where}`;
    return [app.link(this.changeOf(own), {class: 'jump', title: `Go to ${own.address}`}, label)];
  }

  /** @param {Row | undefined} line The one that is picked in the source. */
  draw(line) {
    /** @param {Row} row */
    const isRelated = row => !!line?.line && row.ownLine === line.line && row.ownFile === line.file;
    this.focus =
      this.rows.find(row => row.address === this.app.state.at) ??
      this.hot.find(isRelated) ??
      this.rows.find(isRelated) ??
      this.focus;
    return this.render([this.weight, 'address', 'instruction', 'line', 'note'], (row, at) => {
      const destination = this.destination(row),
        isNamed = destination.some(Boolean) && row.note?.startsWith('calls '),
        isElsewhere = row.line !== row.ownLine || row.file !== row.ownFile;
      const classes = [
        isRelated(row) && 'related',
        row === this.focus && 'focus',
        this.targets.has(row.row) && 'target',
      ];
      return [
        this.row(
          row,
          at,
          classes.filter(Boolean).join('.'),
          this.timeCells(row, [this.weight]),
          cell('address', 'text', row.address),
          codeCell('instruction', row.instruction, [
            row.instruction,
            destination.some(Boolean) && h('span.destination', {}, destination),
          ]),
          cell(
            'line',
            'id',
            row.line || null,
            row.line ? (isElsewhere ? place(row.file, row.line) : null) : '',
          ),
          cell('note', 'text', row.note || null, isNamed ? '' : null),
        ),
      ];
    });
  }
}
