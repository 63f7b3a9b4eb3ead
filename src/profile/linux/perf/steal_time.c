#include "profile/linux/perf/steal_time.h"

/**
 * A stretch that lost over a tenth is a burst. The gaps between samples hide part of one, since a
 * late sample fires each time the thread comes back. Spreading that part over the whole thread made
 * the functions in the burst up to 20% too costly.
 */
enum { NOTABLE_STEAL = 10 };

void hw_note_steal(hw_steals *steals, struct hw_steal stretch)
{
	if (stretch.stolen_ns > stretch.running_ns / NOTABLE_STEAL) {
		hw_vec_push(steals, stretch);
		return;
	}
	// A series of bursts has ended. A reading may lag by a tick, so the series is kept only if
	// it lost more than that in all.
	size_t first = steals->count;
	uint64_t ns = 0;
	for (uint64_t until = stretch.begin; first && steals->at[first - 1].end == until;
	     until = steals->at[first].begin)
		ns += steals->at[--first].stolen_ns;
	if (ns <= HW_MAX_TICK_NS)
		steals->count = first;
}
