/** @file The recorder's end of the runtime's channel. */
#pragma once
#include "base/error.h"
#include "record/linux/blocked_watch.h"
#include "record/rows/memory_budget.h"
#include "wire/channel.h"

struct hw_inbox {
	int fd;
	struct hw_channel *channel;
	uint32_t block_count; ///< Those that the file has room for. The others stay claimed.
	bool uses_cpu_clock;  ///< Our own copy, which the program cannot change.
	bool reads_totals;    ///< Each of the timer's samples gives a reading too.
	struct hw_stamp_clock clock;
	struct hw_ration ration;
	bool is_crowded; ///< Events that are dropped anyway threaten to fill the pool.
	hw_buffer kept;	 ///< While draining: what is not dropped of a block's events.
	char *copy;	 ///< While draining: where the next events go, in the batch's memory.
	size_t copy_room;
	char *address;			      ///< The value for HW_CHANNEL_VARIABLE.
	uint64_t taken_until[HW_BLOCK_COUNT]; ///< The time of what was last read from each block.
	uint32_t taken[HW_BLOCK_COUNT];	      ///< Bytes already read from each block.
};

HW_MUST_CHECK struct hw_error *hw_inbox_create(struct hw_inbox **ret);
void hw_inbox_destroy(struct hw_inbox *inbox);

/** Call it before each round of draining. */
void hw_inbox_update_clock(struct hw_inbox *inbox);
/** Adds new events to the batch, and frees the blocks of threads that `watch` saw end. */
void hw_inbox_drain(struct hw_inbox *inbox, const struct hw_watch *watch, struct hw_batch *batch);
