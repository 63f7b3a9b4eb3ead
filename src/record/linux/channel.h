/** @file The runtime's channel on Linux: its memory, the timer's samples, and namespaces of ids. */
#pragma once
#include "base/error.h"
#include "record/common/channel_reader.h"
#include "record/linux/blocked_watch.h"
#include "record/linux/inner_ids.h"

struct hw_linux_channel {
	struct hw_channel_reader reader;
	int fd;
	int door;	   ///< See hw_door_open; or -1.
	bool reads_totals; ///< Each of the timer's samples gives a reading too.
	struct hw_inner_ids inner_ids;
	char *address; ///< The value for HW_CHANNEL_VARIABLE.
	/** Of each block from another namespace, as hw_inner_ids_identify gives it. */
	struct hw_outer_ids owners[HW_BLOCK_COUNT];
};

/** For a reader from hw_channel_reader_create. */
static inline struct hw_linux_channel *hw_linux_channel(struct hw_channel_reader *reader)
{
	return (struct hw_linux_channel *)reader;
}

HW_MUST_CHECK struct hw_error *hw_channel_reader_create(struct hw_channel_reader **ret);
void hw_channel_reader_destroy(struct hw_channel_reader *reader);

/** Call it before each round of draining. */
void hw_channel_reader_update_clock(struct hw_channel_reader *reader);
/** With perf events, call it too: the batch is sorted, and has all their records before `until`. */
void hw_channel_reader_follow(struct hw_channel_reader *reader, const struct hw_batch *batch,
			      uint64_t until);
/** Adds new events to the batch, and frees the blocks of threads that `watch` saw end. */
void hw_channel_reader_drain(struct hw_channel_reader *reader, const struct hw_watch *watch,
			     struct hw_batch *batch);
/** Adds the reading in `seen`, a runtime event that starts with an hw_wire_totals. */
void hw_timer_take_reading(const struct hw_observation *seen, enum hw_reading_kind kind,
			   struct hw_batch *batch);
