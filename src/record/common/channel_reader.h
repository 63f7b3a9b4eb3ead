/** @file The recorder's end of the runtime's channel. Each system makes the memory for it. */
#pragma once
#include "base/clock.h"
#include "record/observe/observation.h"
#include "record/rows/memory_budget.h"
#include "wire/channel.h"

/** Starts zeroed, and is set up by hw_channel_reader_init. */
struct hw_channel_reader {
	struct hw_channel *channel;
	/** Of our sockets or pipes. Anyone can list those, so it is not the channel's key. */
	uint64_t name;
	uint32_t block_count; ///< Those that the memory has room for. The others stay claimed.
	bool uses_cpu_clock;  ///< Our own copy, which the program cannot change.
	struct hw_stamp_clock clock;
	struct hw_memory_budget budget;
	bool is_crowded; ///< Events that are dropped anyway threaten to fill the pool.
	hw_buffer kept;	 ///< While draining: what is not dropped of a block's events.
	char *copy;	 ///< While draining: where the next events go, in the batch's memory.
	size_t copy_room;
	uint64_t taken_until[HW_BLOCK_COUNT]; ///< The time of what was last read from each block.
	uint32_t taken[HW_BLOCK_COUNT];	      ///< Bytes already read from each block.
};

/** What a system knows of the threads that send. It makes this the first member of its own struct.
 */
struct hw_senders {
	/** It must never say so of a thread that may still write. */
	bool (*has_ended)(const struct hw_senders *senders, uint32_t pid, uint32_t tid);
	/** Optional. Adds what an HW_WIRE_SAMPLE in `seen` says. */
	void (*take_sample)(const struct hw_senders *senders, const struct hw_observation *seen,
			    struct hw_batch *batch);

	// The rest is optional, for blocks whose ids are of another namespace than ours.

	/** Gives the owner's ids, as ours. `tid` is 0 if a later round may tell, else HW_NONE. */
	struct hw_claimant (*identify)(const struct hw_senders *senders, size_t block);
	void (*rewrite_ids)(const struct hw_senders *senders, struct hw_claimant owner,
			    struct hw_wire_event *event);
	void (*forget)(const struct hw_senders *senders, size_t block);
};

static inline uint64_t hw_channel_stamp(bool uses_cpu_clock)
{
	return uses_cpu_clock ? hw_cpu_stamp() : hw_now_ns();
}

/** `channel` is zeroed memory with room for that many blocks. `key` and `name` are random. */
void hw_channel_reader_init(struct hw_channel_reader *reader, struct hw_channel *channel,
			    uint32_t block_count, uint64_t key, uint64_t name);
/** Tells the runtime that the recording is over. */
void hw_channel_reader_deinit(struct hw_channel_reader *reader);
/** Adds new events to the batch, and frees the blocks that are full or whose threads have ended. */
void hw_channel_reader_take(struct hw_channel_reader *reader, const struct hw_senders *senders,
			    struct hw_batch *batch);
/** A capture of what the runtime has copied: `python_words` of its frames, and then the stack. */
const struct hw_capture *hw_capture_of_copy(struct hw_batch *batch, const struct hw_regs *regs,
					    const uint64_t *copy, uint64_t python_words,
					    size_t size);
