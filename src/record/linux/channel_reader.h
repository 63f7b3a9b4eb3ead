/** @file The recorder's end of the runtime's channel. */
#pragma once
#include "base/clock.h"
#include "base/error.h"
#include "record/linux/blocked_watch.h"
#include "record/linux/inner_ids.h"
#include "record/rows/memory_budget.h"
#include "wire/channel.h"

struct hw_channel_reader {
	int fd;
	int door;      ///< See hw_door_open; or -1.
	uint64_t name; ///< Of our sockets. Anyone can list those, so it is not the channel's key.
	struct hw_channel *channel;
	uint32_t block_count; ///< Those that the file has room for. The others stay claimed.
	bool uses_cpu_clock;  ///< Our own copy, which the program cannot change.
	bool reads_totals;    ///< Each of the timer's samples gives a reading too.
	struct hw_stamp_clock clock;
	struct hw_memory_budget budget;
	bool is_crowded; ///< Events that are dropped anyway threaten to fill the pool.
	hw_buffer kept;	 ///< While draining: what is not dropped of a block's events.
	char *copy;	 ///< While draining: where the next events go, in the batch's memory.
	size_t copy_room;
	struct hw_inner_ids inner_ids;
	char *address;			      ///< The value for HW_CHANNEL_VARIABLE.
	uint64_t taken_until[HW_BLOCK_COUNT]; ///< The time of what was last read from each block.
	uint32_t taken[HW_BLOCK_COUNT];	      ///< Bytes already read from each block.
	/** Of each block from another namespace, as hw_inner_ids_identify gives it. */
	struct hw_outer_ids owners[HW_BLOCK_COUNT];
};

static inline uint64_t hw_channel_stamp(bool uses_cpu_clock)
{
	return uses_cpu_clock ? hw_cpu_stamp() : hw_now_ns();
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
