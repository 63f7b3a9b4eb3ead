/** @file Reads the document's sheets for a page to show, and says so if either fails. */
import {h} from '../util/dom.js';
import {readSheets} from './sheets.js';

/** @param {unknown} error */
function showError(error) {
  document.querySelector('#loading, .failure')?.remove();
  document.body.prepend(h('p.notice.failure', {role: 'alert'}, `The page failed: ${error}`));
}

/** @param {(sheets: Record<string, import('./sheets.js').RawSheet>) => void} show */
export function start(show) {
  addEventListener('error', event => showError(event.message));
  addEventListener('unhandledrejection', event => showError(event.reason));
  readSheets(document.getElementById('data')?.textContent ?? '').then(
    sheets => {
      show(sheets);
      requestAnimationFrame(() => setTimeout(() => performance.mark('drawn')));
    },
    cause => {
      throw new Error(
        'its data cannot be read; the file may be cut short, or the browser older than 2023',
        {cause},
      );
    },
  );
}
