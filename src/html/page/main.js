/** @file Starts the page. */
import {App} from './widgets/app.js';
import {Profile} from './data/data.js';
import {h} from './util/dom.js';
import {readSheets} from './data/sheets.js';
import {showPage} from './shell.js';

/** @param {unknown} error */
function showError(error) {
  document.querySelector('#loading, .failure')?.remove();
  document.body.prepend(h('p.notice.failure', {role: 'alert'}, `The page failed: ${error}`));
}

addEventListener('error', event => showError(event.message));
addEventListener('unhandledrejection', event => showError(event.reason));

readSheets(document.getElementById('data')?.textContent ?? '').then(
  sheets => {
    showPage(new App(new Profile(sheets)));
    requestAnimationFrame(() => setTimeout(() => performance.mark('drawn')));
  },
  cause => {
    throw new Error(
      'its data cannot be read; the file may be cut short, or the browser older than 2023',
      {cause},
    );
  },
);
