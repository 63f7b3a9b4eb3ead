/** @file The legend and the buttons under the timeline, and the grip that sets its height. */
import {h, titledButton} from '../util/dom.js';
import {STATES} from './thread_track.js';
import {HEAD_HEIGHT} from './timeline_head.js';
import {packedHosts} from './tracks.js';

/** @typedef {import('./timeline.js').Timeline} Timeline */

/** @param {Timeline} timeline */
export function toolbar(timeline) {
  /** @param {boolean} checked @param {(isChecked: boolean) => void} change */
  const box = (checked, change) =>
    h('input', {
      type: 'checkbox',
      checked,
      onchange: event => {
        change(event.target.checked);
        timeline.schedule();
      },
    });
  const {memory, profile} = timeline.app,
    present = new Set(profile.states.state);
  return h(
    'footer',
    {},
    STATES.filter(({id}) => present.has(id)).map(({color, name}) =>
      h('span.key', {}, h('i', {style: `background: var(--${color})`}), name),
    ),
    profile.instances.outlier.some(Boolean) && h('span.key', {}, h('i.triangle'), 'outlier'),
    h(
      'label.key',
      {},
      box(true, isOn => memory.set('hides path', !isOn)),
      h('i.line'),
      'critical path',
    ),
    packedHosts(profile).some((host, id) => host !== id) &&
      h(
        'label.key',
        {title: 'Threads that follow each other share a track'},
        box(timeline.startsPacked, isOn => timeline.pack(isOn)),
        'share tracks',
      ),
    h(
      'span.buttons',
      {},
      titledButton('−', 'Zoom out (S)', () => timeline.zoomBy(2)),
      titledButton('+', 'Zoom in (W)', () => timeline.zoomBy(0.5)),
      titledButton('Selection', 'Zoom to the selection (F)', () => timeline.zoomToSelection()),
      titledButton('Whole run', 'Zoom out to the whole run (0)', () => timeline.zoomOut()),
    ),
  );
}

/** @param {Timeline} timeline */
export function grip(timeline) {
  /** @param {number} by */
  const resize = by => {
    timeline.isResized ||= by !== 0;
    const height = Math.max(timeline.scroller.offsetHeight + by, HEAD_HEIGHT);
    timeline.scroller.style.height = `${Math.min(height, innerHeight - 160)}px`;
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
    onkeydown: event =>
      resize(event.key === 'ArrowDown' ? 40 : event.key === 'ArrowUp' ? -40 : 0),
  });
  return bar;
}
