#include "runtime/events/send.h"

#include "runtime/events/own_memory.h"
#include "runtime/linux/namespaces.h"
#include "runtime/linux/own_calls.h"

#include <sys/mman.h>

HW_HOT(0) _Atomic uint32_t hw_unloads;

/** The whole pool would count against the program's limits on memory. */
enum { FIRST_WINDOW = HW_FEWEST_BLOCKS, WINDOW_COUNT = 6, WINDOW_GROWTH_BITS = 2 };
_Static_assert(FIRST_WINDOW << WINDOW_GROWTH_BITS * (WINDOW_COUNT - 1) == HW_BLOCK_COUNT,
	       "the last is all");

bool hw_learn_ids(void)
{
	struct hw_sender *sender = &hw_sender;
	uint32_t pid = hw_learn_pid();
	if (sender->pid != pid) {
		for (size_t slot = 0; slot < HW_KEPT_LABELS; slot++)
			sender->labels[slot] = 0;
		sender->pid = pid;
		sender->tid = hw_own_tid();
	}
	return pid && sender->tid;
}

uint64_t hw_signal_safe_stamp(void)
{
	return hw_uses_cpu_clock ? hw_cpu_stamp()
				 : hw_raw_clock_ns(CLOCK_MONOTONIC) + (uint64_t)hw_clock_shift_ns;
}

static size_t blocks_in(size_t window)
{
	return (size_t)FIRST_WINDOW << WINDOW_GROWTH_BITS * window;
}

/** Each window is a mapping of a larger start of the pool. NULL if there is no room for it. */
static struct hw_channel *map_window(struct hw_channel *channel, size_t window)
{
	static struct hw_channel *_Atomic windows[WINDOW_COUNT];
	static struct hw_own_mapping mappings[WINDOW_COUNT];
	size_t size = hw_channel_size(blocks_in(window));
	if (!window || windows[window] || !hw_own_memory_allows(size))
		return window ? windows[window] : channel;
	// An old size of 0 asks for a second mapping of the same file.
	long fresh = HW_SYSCALL(SYS_mremap, (long)channel, 0, (long)size, MREMAP_MAYMOVE);
	struct hw_channel *none = NULL;
	if (fresh >= 0 &&
	    atomic_compare_exchange_strong(&windows[window], &none, (struct hw_channel *)fresh))
		hw_own_memory_add(&mappings[window], (uintptr_t)fresh, size);
	else if (fresh >= 0)
		HW_SYSCALL(SYS_munmap, fresh, (long)size);
	return windows[window];
}

void hw_send_map_ahead(void)
{
	enum { WINDOWS_AHEAD = 3 };
	struct hw_channel *channel = hw_channel();
	for (size_t window = 1; channel && window <= WINDOWS_AHEAD; window++)
		map_window(channel, window);
}

/** Plus 1; or 0 if it is not known. */
static uint32_t current_cpu(void)
{
	uint32_t cpu = 0;
	return HW_SYSCALL(SYS_getcpu, (long)&cpu) < 0 ? 0 : cpu + 1;
}

/** Maps a larger window only when all of the last is taken. */
static struct hw_block *claim_block(struct hw_channel *channel, bool is_lone, uint32_t pid,
				    uint32_t tid)
{
	struct hw_block *block = NULL;
	for (size_t window = 0; window < WINDOW_COUNT && !block; window++) {
		struct hw_channel *mapped = map_window(channel, window);
		if (!mapped)
			break;
		// By where it ran and when, the recorder can tell which thread has these ids.
		struct hw_claimant owner = {pid, tid, hw_own_space,
					    hw_own_space ? current_cpu() : 0};
		uint64_t now = is_lone ? hw_signal_safe_stamp() : hw_stamp();
		if (owner.cpu && owner.cpu != current_cpu())
			owner.cpu = 0;
		block = hw_channel_claim(mapped, blocks_in(window), is_lone, owner, now);
	}
	return block;
}

struct hw_block *hw_claim_block(struct hw_channel *channel)
{
	return hw_learn_ids() && hw_connected
		       ? claim_block(channel, false, hw_sender.pid, hw_sender.tid)
		       : NULL;
}

struct hw_block *hw_claim_lone_block(void)
{
	if (hw_connected)
		hw_learn_pid();
	struct hw_channel *channel = hw_connected;
	if (!channel || atomic_load_explicit(&channel->closed, memory_order_relaxed))
		return NULL;
	long pid = HW_SYSCALL(SYS_getpid), tid = HW_SYSCALL(SYS_gettid);
	return pid > 0 && tid > 0 ? claim_block(channel, true, (uint32_t)pid, (uint32_t)tid) : NULL;
}
