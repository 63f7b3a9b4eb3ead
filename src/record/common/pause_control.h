/** @file Pauses, resumes and stops a recording from outside the program: by timer or on request. */
#pragma once
#include "record/common/channel_reader.h"
#include "record/record.h"

struct hw_pause_control {
	struct hw_record_schedule plan;
	struct hw_channel_reader *reader;
	uint64_t origin;
	int listener;
	int result_fd;	       ///< Borrowed.
	int stopper;	       ///< The connection that asked to stop and awaits the result, or -1.
	uint64_t first_resume; ///< 0 before it.
	uint64_t stop_at;      ///< 0 until it is known.
	bool is_paused;	       ///< As far as we have been told.
	bool is_full;	       ///< It stopped for the result's size.
};

void hw_pause_control_init(struct hw_pause_control *control, const struct hw_record_schedule *plan,
			   struct hw_channel_reader *reader, int result_fd, uint64_t origin);
/** Tells whoever asked to stop that the result is whole. */
void hw_pause_control_deinit(struct hw_pause_control *control, const char *farewell);

/** Acts on timers, and on requests if there are any. */
void hw_pause_control_round(struct hw_pause_control *control, bool has_requests,
			    struct hw_batch *batch);
void hw_pause_control_stop_by(struct hw_pause_control *control, uint64_t time);
/** When a timer is next due or the channel must be drained, or UINT64_MAX. */
uint64_t hw_pause_control_deadline(const struct hw_pause_control *control);
/** Spares the samples that are surely paused their unwinding. Call it after draining. */
void hw_pause_control_drop_stacks(const struct hw_pause_control *control, struct hw_batch *batch);
