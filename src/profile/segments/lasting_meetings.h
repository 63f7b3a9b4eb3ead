/**
 * @file Carries the meetings near an edge: OpenMP's teams, and the phases of barriers.
 *
 * A meeting is carried whole or not at all, since its rows mean nothing apart. The time before it
 * and the time after it depend on it too: a phase begins at the last barrier, and a pool idles
 * until the next team. So its span reaches from its threads' last meetings to their next.
 */
#pragma once
#include "profile/segments/carried_rows.h"

enum hw_meeting_kind { HW_TEAM_MEETING, HW_BARRIER_MEETING, HW_MEETING_KIND_COUNT };

struct hw_meeting {
	HW_VEC(hw_held_sync) rows;
	struct hw_span span;
	uint32_t references;
	uint32_t barrier; ///< Of a team: the meeting at which its threads are gathering.
	bool is_over;	  ///< Of a team.
	bool is_real; ///< Waits on a futex or a condition are a meeting only if one call wakes them
		      ///< all.
};

struct hw_attendee {
	uint32_t latest[HW_MEETING_KIND_COUNT], earlier[HW_MEETING_KIND_COUNT];
	uint32_t waits_at;
	hw_ids teams; ///< Innermost last.
};

/** Starts zeroed, but for `carried`. Meetings are numbered from 1, and 0 is none. */
struct hw_lasting_meetings {
	struct hw_carried_rows *carried;
	HW_VEC(struct hw_meeting) all;
	hw_ids unused;
	hw_ids at_object; ///< The meeting that is open there.
	HW_VEC(struct hw_attendee) threads;
};

/** Rows come in time order. */
void hw_follow_meetings(struct hw_lasting_meetings *meetings, const hw_held_sync *held);
/** Carries each thread's last meetings until its end, which `ends` has by thread. */
void hw_finish_meetings(struct hw_lasting_meetings *meetings, const uint64_t *ends);
void hw_lasting_meetings_deinit(struct hw_lasting_meetings *meetings);
