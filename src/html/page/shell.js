/** @file The frame around the panels: the heading, the tabs, and the keys that work anywhere. */
import {chips} from './chips.js';
import {h, refill, titledButton} from './util/dom.js';
import {notesFor} from './query/findings.js';
import {duration} from './util/format.js';
import {helpDialog} from './help.js';
import {detailsPane} from './details/pane.js';
import {PANELS} from './panels/panel_list.js';
import {rove} from './widgets/roving.js';
import {SearchBox} from './panels/search.js';
import {ownFilters, pick} from './query/state.js';
import {Timeline} from './timeline/timeline.js';

/** @typedef {import('./widgets/app.js').App} App */

/** @param {App} app */
function ownNotices({profile: {run}}) {
  const filters = ownFilters(run.report);
  return [
    filters && h('p.notice', {}, 'This page holds only what passes ', h('code', {}, filters), '.'),
    run.bin > 0 &&
      h(
        'p.notice',
        {},
        'This run is large, so the page is thinned: events ' +
          `briefer than ${duration(run.bin)} may be merged. ` +
          'Totals are exact; a range of time is right to within that at its ends. ' +
          'For full detail, export a part with --time.',
      ),
  ];
}

/** What scrolls, in a panel. */
const SCROLLERS = '.listing, .split > *';
/** What is kept in sight: the first of these that there is. */
const SIGHTS = ['.current', '.picked, .focus'];

/**
 * Scrolls to a row that has just become the one to look at, unless it can be seen.
 * @param {Element} scroller @param {Element | undefined} row
 */
function reveal(scroller, row) {
  if (!row) return;
  const {top, bottom} = row.getBoundingClientRect(),
    box = scroller.getBoundingClientRect();
  if (
    top < box.top + 26 ||
    bottom > box.bottom - (row.nextElementSibling?.matches('.why') ? 44 : 0)
  )
    scroller.scrollTop += top - box.top - box.height / 2.5;
}

class Shell {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.panels = PANELS.filter(({isOffered}) => isOffered?.(app.profile) ?? true);
    this.faults = h('div', {role: 'alert'});
    this.tabs = h('div.tabs');
    this.selected = h('div.selected');
    this.notes = h('p.notes');
    this.panel = h('main', {tabindex: -1});
    this.search = new SearchBox(app, () => this.focusPanel());
    this.help = helpDialog();
    this.dark = matchMedia('(prefers-color-scheme: dark)');
    this.details = detailsPane(app);
    this.timeline = new Timeline(app);
    /** What the panel was last about, and the row that each of its scrollers kept in sight. */
    this.shown = {subject: '', sights: /** @type {(string | undefined)[]} */ ([])};
  }

  get isDark() {
    const {theme} = this.app.state;
    return theme === 'dark' || (theme !== 'light' && this.dark.matches);
  }

  heading() {
    const {app} = this,
      {run} = app.profile;
    return h(
      'header.top',
      {},
      h('button.skip', {onclick: () => this.focusPanel()}, 'Skip to the panel'),
      h('span.brand', {}, 'hotwait'),
      h('h1', {title: run.command}, run.label || run.command),
      h('span.outcome', {title: run.outcome}, run.outcome),
      this.search.element,
      titledButton('⇕', 'Hide or show the timeline (T)', () => this.toggleTimeline()),
      titledButton('◐', 'Light or dark', () => app.go({theme: this.isDark ? 'light' : 'dark'})),
      titledButton('?', 'Mouse and keys', () => this.help.showModal()),
      this.help,
    );
  }

  toggleTimeline() {
    this.app.go({timeline: this.app.state.timeline ? undefined : 'hidden'});
  }

  focusPanel() {
    const stop = ['.current', 'tbody [tabindex="0"], .flame [tabindex="0"], .findings a']
      .map(selector => this.panel.querySelector(selector))
      .find(Boolean);
    (stop instanceof HTMLElement ? stop : this.panel).focus({preventScroll: true});
  }

  /** @param {string} view */
  open(view) {
    const {details} = this.app.state;
    // A finding's text would stand beside figures that are not its own.
    const stays = !details?.startsWith('finding:');
    this.app.go({view, match: undefined, details: stays ? details : undefined});
  }

  /** @param {string} current */
  drawTabs(current) {
    const buttons = this.panels.map(({view, title}) =>
      h(
        'button',
        {
          'aria-current': view === current && 'page',
          'data-key': view,
          onclick: () => this.open(view),
        },
        title,
      ),
    );
    refill(this.tabs, rove(h('nav', {'aria-label': 'Panels'}, buttons), 'button', 'across'));
  }

  /**
   * Keeps the place that the reader has scrolled to, until there is another row to look at.
   * @param {import('./panels/panel_list.js').Panel} current
   */
  drawPanel({view, render}) {
    const {app, panel, shown} = this,
      {code, file, frame} = app.state;
    const subject = JSON.stringify([
      view,
      view === 'source' && [code, file],
      view === 'flame' && frame,
    ]);
    const scrollers = () => [panel, ...panel.querySelectorAll(SCROLLERS)],
      tops = subject === shown.subject ? scrollers().map(each => each.scrollTop) : [];
    const followsPick = !!document.activeElement?.matches('.listing .picked, .listing .focus');
    refill(panel, render(app));
    shown.sights = scrollers().map((scroller, at, all) => {
      scroller.scrollTop = tops[at] ?? 0;
      const row = SIGHTS.map(kind => scroller.querySelector(kind) ?? undefined).find(Boolean),
        key = row?.getAttribute('data-key') ?? undefined;
      const isNew = !tops.length || key !== shown.sights[at];
      if (isNew && (at > 0 || all.length === 1)) reveal(scroller, row);
      return key;
    });
    shown.subject = subject;
    if (followsPick && !document.activeElement?.matches('.picked, .focus')) this.focusPanel();
  }

  draw() {
    const {app, panels, timeline} = this,
      current = panels.find(({view}) => view === app.state.view) ?? panels[0],
      focused = document.activeElement;
    document.documentElement.dataset.theme = this.isDark ? 'dark' : 'light';
    refill(
      this.faults,
      app.faults.map(text => h('p.notice', {}, text)),
    );
    this.drawTabs(current.view);
    refill(this.selected, chips(app));
    this.notes.textContent = notesFor(app.profile, app.state).join(' ');
    this.notes.hidden = !this.notes.textContent;
    timeline.element.hidden = app.state.timeline === 'hidden';
    if (!timeline.element.hidden) timeline.follow();
    this.details.draw();
    this.drawPanel(current);
    this.search.follow();
    if (focused !== document.body && document.activeElement === document.body) this.focusPanel();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const {app} = this,
      {key, target} = event;
    const isTyping = target === this.search.input || target instanceof HTMLSelectElement;
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.defaultPrevented || this.help.open) return;
    const numbered = /^[1-9]$/.test(key) && this.panels[Number(key) - 1];
    const shortcut = [...this.panel.querySelectorAll('button')].find(
      button => button.dataset.shortcut === key,
    );
    if (numbered) {
      this.open(numbered.view);
      this.focusPanel();
    } else if (key === '/') this.search.focus();
    else if (key === 'n' || key === 'N') {
      this.search.advance(key === 'n' ? 1 : -1);
      this.focusPanel();
    } else if (key === 't') this.toggleTimeline();
    else if (key === '?') this.help.showModal();
    else if (key === 'Escape')
      app.go(this.details.element.hidden ? pick.nothing() : {details: undefined});
    else if (shortcut) shortcut.click();
    else return this.timeline.input.onViewKey(event);
    event.preventDefault();
  }
}

/** @param {App} app */
export function showPage(app) {
  const shell = new Shell(app);
  document.title = `${app.profile.run.label || app.profile.run.command} – hotwait`;
  refill(
    document.body,
    shell.heading(),
    ownNotices(app),
    shell.faults,
    shell.timeline.element,
    h('div.middle', {}, shell.tabs, shell.selected),
    h('div.lower', {}, h('div.panel', {}, shell.notes, shell.panel), shell.details.element),
    app.tooltip.element,
  );
  app.listeners.push(() => shell.draw());
  shell.dark.addEventListener('change', () => app.refresh());
  addEventListener('keydown', event => shell.onKey(event));
  app.refresh();
}
