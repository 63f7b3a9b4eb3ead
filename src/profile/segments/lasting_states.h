/** @file Carries the switches, readings, samples and looks that tell a thread's state. */
#pragma once
#include "profile/segments/carried_rows.h"

struct hw_thread_state {
	HW_HELD(struct hw_switch_row) change;
	HW_HELD(struct hw_reading_row) readings[2]; ///< From outside, and by the thread itself.
	HW_HELD(struct hw_sample_row) sample;
	HW_HELD(struct hw_catch_row) look;
	struct hw_span long_wait; ///< The last that crossed an edge and has ended.
};

/** Starts zeroed, but for `carried`. */
struct hw_lasting_states {
	struct hw_carried_rows *carried;
	HW_VEC(struct hw_thread_state) threads;
};

/** Takes one chunk. `first` is, by table, the number of its first row. */
void hw_follow_states(struct hw_lasting_states *states, const struct hw_result *rows,
		      const uint64_t *first, const struct hw_result *so_far);
/** Carries each thread's last rows until its end, which `ends` has by thread. */
void hw_finish_states(const struct hw_lasting_states *states, const uint64_t *ends);
void hw_lasting_states_deinit(struct hw_lasting_states *states);
