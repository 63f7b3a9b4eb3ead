/** @file The legend and the buttons under the timeline, and the grip that sets its height. */
import {BEHIND_LOCK, RUNNING} from '../data/data.js';
import {h, refill} from '../util/dom.js';
import {brief, clamp, counted} from '../util/format.js';
import {listOf, toggled} from '../query/state.js';
import {LOCK_COLORS} from '../tracks/lock_colors.js';
import {STATES} from '../tracks/thread_track.js';
import {sharedHosts} from '../tracks/tracks.js';
import {HEAD_HEIGHT} from './timeline_head.js';

/** @typedef {import('./timeline.js').Timeline} Timeline */
/** @typedef {import('../util/dom.js').Child} Child */
/** @typedef {import('../query/state.js').State} State */

/** @param {string} look A class, or a colour of the theme. @param {Child} name */
function key(look, name, title = '') {
  const swatch = look.startsWith('.') ? h(`i${look}`) : h('i', {style: `--color: var(--${look})`});
  return h('span.key', {title}, swatch, name);
}

/** @param {string} label @param {string} title @param {() => void} onclick */
function button(label, title, onclick) {
  return h('button', {title, 'aria-label': title, 'data-key': title, onclick}, label);
}

export class Toolbar {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    const {profile} = timeline.app;
    this.timeline = timeline;
    this.app = timeline.app;
    this.states = STATES.filter(({id}) => profile.states.state.includes(id));
    this.canShare = sharedHosts(profile).some((host, id) => host !== id);
    this.legend = h('span.legend');
    this.options = h('div');
    this.buttons = h('span.buttons');
    this.summary = h('summary');
    const menu = /** @type {HTMLDetailsElement} */ (h('details', {}, this.summary, this.options));
    addEventListener('pointerdown', ({target}) => {
      if (target instanceof Node && !menu.contains(target)) menu.open = false;
    });
    menu.addEventListener('keydown', event => {
      if (event.key !== 'Escape' || !menu.open) return;
      event.preventDefault();
      menu.open = false;
      this.summary.focus();
    });
    this.element = h('footer', {}, this.legend, menu, this.buttons);
  }

  lockKeys() {
    const {app} = this,
      {ranking} = this.timeline.lockColors,
      named = ranking.slice(0, ranking.length > LOCK_COLORS ? LOCK_COLORS - 1 : LOCK_COLORS);
    const keys = named.map((id, rank) => {
      const {name} = app.profile.locks[id],
        short = brief(name.replace(/^lock in /, '')),
        link = app.link({details: `lock:${name}`}, {tabindex: -1}, short),
        entry = key(`lock${rank}`, link, `Waiting for ${name}`);
      entry.classList.toggle('long', short.length > 12);
      return entry;
    });
    if (named.length < ranking.length) keys.push(key(`lock${LOCK_COLORS - 1}`, 'other locks'));
    for (const each of keys) each.classList.add('lock');
    return [...keys, key('.held', 'holds it', 'It held a lock that another thread waited for')];
  }

  keys() {
    const {state, profile} = this.app,
      isByState = state.color === 'state';
    return [
      ...this.states.flatMap(({id, color, name}) => {
        if (!isByState && id === RUNNING) return key('.functions', 'running, by function');
        return !isByState && id === BEHIND_LOCK ? this.lockKeys() : key(color, name);
      }),
      state.path !== 'off' && profile.path.length > 0 && key('.line', 'critical path'),
      profile.instances.outlier.some(Boolean) && key('.triangle', 'outlier'),
    ];
  }

  /** @param {string} label @param {boolean} checked @param {State} change */
  option(label, checked, change, id = label) {
    const onchange = () => this.app.go(change);
    return h('label', {}, h('input', {type: 'checkbox', checked, 'data-key': id, onchange}), label);
  }

  /** @param {string} label @param {string} name A key that is unset while it is on. */
  usuallyOn(label, name, off = 'off') {
    const isOn = this.app.state[name] !== off;
    return this.option(label, isOn, {[name]: isOn ? off : undefined});
  }

  follow() {
    const {app, timeline} = this,
      {state} = app,
      {isShared, sharesAtFirst} = timeline,
      keys = listOf(state.hidden),
      hidden = timeline.tracks.groups.filter(group => keys.includes(group.key)),
      share = isShared !== sharesAtFirst ? undefined : isShared ? 'off' : 'on';
    refill(this.legend, this.keys());
    refill(this.summary, 'Show', hidden.length > 0 && h('b', {}, ` · ${hidden.length} hidden`));
    refill(
      this.options,
      this.usuallyOn('Colours by function and lock', 'color', 'state'),
      this.usuallyOn('Wake-ups', 'arrows'),
      this.usuallyOn('The critical path', 'path'),
      this.canShare &&
        this.option('Threads that follow each other on one track', isShared, {share}),
      hidden.length > 0 &&
        h(
          'p',
          {},
          counted(hidden.length, 'hidden track'),
          app.link({hidden: undefined}, {}, 'Show all'),
        ),
      hidden.map(({name, key: id}) =>
        this.option(name, false, {hidden: toggled(state.hidden, id)}, id),
      ),
    );
    refill(
      this.buttons,
      (state.task !== undefined || app.profile.instances.length > 0) && [
        button('‹', 'Previous instance ([)', () => timeline.stepInstance(-1)),
        button('›', 'Next instance (])', () => timeline.stepInstance(1)),
      ],
      button('−', 'Zoom out (S)', () => timeline.zoomBy(2)),
      button('+', 'Zoom in (W)', () => timeline.zoomBy(0.5)),
      button('Selection', 'Zoom to the selection (F)', () => timeline.zoomToSelection()),
      button('Whole run', 'Zoom out to the whole run (0)', () => timeline.zoomOut()),
    );
  }
}

/** @param {Timeline} timeline */
export function grip(timeline) {
  /** @param {number} by */
  const resize = by => {
    const height = clamp(timeline.scroller.offsetHeight + by, HEAD_HEIGHT, innerHeight - 160);
    timeline.app.adjust({height: `${Math.round(height)}`});
    timeline.resize();
  };
  const bar = h('div.grip', {
    role: 'separator',
    tabindex: 0,
    'aria-label': 'Height of the timeline',
    title: 'Drag to resize',
    onpointerdown: event => bar.setPointerCapture(event.pointerId),
    onpointermove: event =>
      bar.hasPointerCapture(event.pointerId) &&
      resize(event.clientY - bar.getBoundingClientRect().top - 3),
    onkeydown(event) {
      if (event.key === 'ArrowDown' || event.key === 'ArrowUp')
        resize(event.key === 'ArrowDown' ? 40 : -40);
    },
  });
  return bar;
}
