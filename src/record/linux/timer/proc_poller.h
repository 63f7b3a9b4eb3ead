/**
 * @file The source where there are no perf events. Samples come from the runtime's timer. Threads,
 * programs and mappings come from what the runtime announces, and else from /proc; so do exits, and
 * looks at each thread's state.
 */
#pragma once
#include "record/linux/channel.h"
#include "record/linux/timer/proc_poller_maps.h"
#include "record/observe/source.h"

struct hw_polled_thread {
	uint32_t pid, tid;
	uint64_t born_at;	    ///< 0 if it was there at the origin.
	uint64_t alive_at;	    ///< The last that we know of it, and so when its exit counts.
	struct hw_observation last; ///< Its last reading from /proc, or zeroed.
	uint64_t still_at;	    ///< When it was last found in the wait of that reading, or 0.
	struct hw_fault_count faults;
	bool is_leaving, is_gone;
	bool awaits_offspring; ///< It may have started one that is yet to be found.
	char name[16];
};

/** One that /proc shows, and that may yet announce itself. */
struct hw_newcomer {
	uint32_t pid, tid, creator;
	uint64_t born_at;
};

struct hw_poller {
	struct hw_source source;
	struct hw_channel_reader *reader;
	struct hw_watch *watch;
	HW_VEC(struct hw_polled_thread) threads;
	HW_VEC(struct hw_newcomer) newcomers;
	struct hw_map by_tid;
	struct hw_poller_maps maps;
	size_t next; ///< Where the last round ran out of time.
	uint64_t origin, last_round;
	uint64_t complete_until; ///< As the last batch had it.
};

/** `command` is 0 to attach. It borrows `reader` and `watch`. */
void hw_poller_init(struct hw_poller *poller, uint32_t command, const char *name, uint64_t origin,
		    struct hw_channel_reader *reader, struct hw_watch *watch);
/** Watches a thread that was there at the origin. */
void hw_poller_adopt(struct hw_poller *poller, uint32_t pid, uint32_t tid, const char *name);
void hw_poller_deinit(struct hw_poller *poller);

static inline struct hw_polled_thread *hw_poller_find(const struct hw_poller *poller, uint32_t tid)
{
	uint32_t index = hw_map_get(&poller->by_tid, tid);
	return index == HW_NONE ? NULL : &poller->threads.at[index];
}
