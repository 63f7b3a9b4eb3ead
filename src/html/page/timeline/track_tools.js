/** @file The buttons that appear over a track's name, to pin it and to hide it. */
import {h, refill} from '../util/dom.js';
import {listOf, toggled} from '../query/state.js';
import {LABELS_WIDTH} from './timeline_head.js';

/**
 * Adds a group to one of the address's lists, or takes it out.
 * @param {import('../widgets/app.js').App} app @param {'pinned' | 'collapsed' | 'hidden'} list
 * @param {import('../tracks/track.js').Group} group
 */
export function toggle(app, list, {key}) {
  app.go({[list]: toggled(app.state[list], key)});
}

export class TrackTools {
  /** @param {import('./timeline.js').Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.element = h('span.track-tools', {
      hidden: true,
      style: `right: calc(100% - ${LABELS_WIDTH - 4}px)`,
      onpointerleave: () => timeline.input.point({}),
    });
  }

  follow() {
    const {app, input} = this.timeline,
      {row, isOnName} = input.cursor;
    this.element.hidden = !row?.isFirst || !isOnName;
    if (!row || this.element.hidden) return;
    const {group, track} = row;
    /** @param {'pinned' | 'hidden'} list @param {string} label @param {string} title */
    const button = (list, label, title) => {
      const onclick = () => {
        input.point({});
        toggle(app, list, group);
      };
      // The keys do the same, so these are no stop for Tab.
      return h('button', {title, tabindex: -1, onclick}, label);
    };
    this.element.style.top = `${track.y + Math.min(track.height, 23) / 2}px`;
    refill(
      this.element,
      listOf(app.state.pinned).includes(group.key)
        ? button('pinned', 'Unpin', 'Let it scroll again (P)')
        : button('pinned', 'Pin', 'Keep it at the top (P)'),
      button('hidden', 'Hide', 'Hide it (H)'),
    );
  }
}
