/** @file The list of what the mouse and the keys do. */
import {definitions, h} from './util/dom.js';

const KEYS = {
  Anywhere: [
    ['Click', 'describe it in the details pane'],
    ['1 to 9', 'choose a panel, and go to its first row'],
    ['/', 'search'],
    ['N, Shift+N', 'the next match, or the one before'],
    ['T', 'hide or show the timeline'],
    ['Esc', 'close the details; then clear the selection'],
    ['Back', 'undo'],
  ],
  Panels: [
    ['↑ ↓ ← →', 'move among rows or frames; open and close a row'],
    ['Enter', 'describe the row, or zoom to the frame'],
    ['Space', 'narrow to the thread, lock, task or instance'],
    ['C, double-click', "open a function's source"],
    ['H, Shift+H', 'in Source, the next hot line, or the one before'],
  ],
  Timeline: [
    ['Drag', 'select a range of time'],
    ['Double-click', 'zoom to a bar'],
    ['Wheel, W, S', 'zoom'],
    ['Shift+wheel, Shift+drag, A, D', 'pan; or drag the overview'],
    ['Wheel over the names', 'scroll the tracks'],
    ['↑ ↓ ← →, Enter', 'move among tracks and bars; describe one'],
    ['P, X, H', 'pin, collapse or hide the track that the keys are on'],
    ['[, ]', 'the instance before, or the next'],
    ['R', 'select the range in view'],
    ['F, 0', 'zoom to the selection, or out to the whole run'],
  ],
};

export function helpDialog() {
  const dialog = /** @type {HTMLDialogElement} */ (
    h(
      'dialog',
      {'aria-label': 'Mouse and keys', onclick: () => dialog.close()},
      Object.entries(KEYS).flatMap(([title, keys]) => [h('h2', {}, title), definitions(keys)]),
    )
  );
  return dialog;
}
