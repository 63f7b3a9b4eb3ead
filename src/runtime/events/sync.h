/**
 * @file Reports what the program does with its locks, whatever their kind. A lock that no one waits
 * for has only its uses sent (uses.h). All of it is signal-safe and leaves errno alone.
 */
#pragma once
#include "runtime/events/send.h"
#include "wire/sync.h"

/** One call that the program makes. */
struct hw_sync_call {
	const volatile void *lock;
	const void *site, *frame;
	uint8_t object, flags;
};

#ifdef _WIN32
// NOLINTNEXTLINE(bugprone-reserved-identifier): there, the builtin below depends on the frame's
// size.
void *_AddressOfReturnAddress(void);
#define HW_CALLERS_FRAME() ((void *)((void **)_AddressOfReturnAddress() + 1))
#else
#define HW_CALLERS_FRAME() __builtin_dwarf_cfa()
#endif
/** For the function that the program called. */
#define HW_SYNC_CALL(lock, object, is_shared)                                                  \
	(&(struct hw_sync_call){lock, __builtin_return_address(0), HW_CALLERS_FRAME(), object, \
				(is_shared) ? HW_IS_SHARED : 0})

enum { HW_MOST_HOLDS = HW_KEPT_PER_THREAD(8) };

/** The locks that a thread holds, newest last. Deeper nesting overwrites the oldest. */
struct hw_holds {
	struct hw_hold {
		const volatile void *lock;
		const void *site, *frame;
		uint64_t since; ///< Only under --lock-stats, or with `uses`.
		uint32_t uses;	///< How many holds it is to be sent for (uses.h), or 0.
		uint8_t use_kind;
	} at[HW_MOST_HOLDS];
	/**
	 * Only a place in the ring: the holds end at a NULL `lock`. So a signal handler that finds
	 * one half pushed or half popped has nothing to put right.
	 */
	uint32_t count;
};

extern HW_HIDDEN HW_THREAD_LOCAL struct hw_holds hw_holds;

/** With its place, and now and then its stack. `other` is as in hw_wire_sync. */
void hw_sync_send(enum hw_wire_action action, const struct hw_sync_call *call, uint64_t other);
/** With no place. */
void hw_sync_send_bare(enum hw_wire_action action, const struct hw_sync_call *call);

/** Names whatever is in the `size` bytes at the lock. */
void hw_sync_name(const struct hw_sync_call *call, size_t size, const char *name);

/** `mutex` is a condition's, and `owner` the holder's thread id. Either may be 0. */
void hw_sync_wait(const struct hw_sync_call *call, const void *mutex, uint32_t owner);

/** For a wait that is noticed only afterwards. */
void hw_sync_wait_since(const struct hw_sync_call *call, uint64_t stamp);

/** Between two stamps. A call with no site stands for more of the run that was sent last. */
void hw_sync_yielded(const struct hw_sync_call *call, uint64_t since, uint64_t until,
		     uint32_t count);
/** How many the thread has ended. Each may have blocked it. */
extern HW_HIDDEN HW_THREAD_LOCAL uint32_t hw_lock_wait_count;

static inline void hw_sync_waited(const struct hw_sync_call *call, bool succeeded)
{
	hw_lock_wait_count++;
	hw_sync_send_bare(succeeded ? HW_ON_WAITED : HW_ON_GAVE_UP, call);
}

/** From 0 for the newest. Its `lock` is NULL if there is none, or it has been overwritten. */
static inline struct hw_hold *hw_hold_at(uint32_t age)
{
	return &hw_holds.at[(hw_holds.count - 1 - age) % HW_MOST_HOLDS];
}

static inline struct hw_hold *hw_newest_hold(void)
{
	return hw_hold_at(0);
}

static inline void hw_sync_push_hold(const volatile void *lock, const void *site, const void *frame)
{
	struct hw_hold *hold = &hw_holds.at[hw_holds.count++ % HW_MOST_HOLDS];
	hold->lock = lock;
	hold->site = site;
	hold->frame = frame;
	hold->uses = 0;
}

static inline void hw_sync_pop_hold(struct hw_hold *newest)
{
	newest->lock = NULL;
	hw_holds.count--;
}

static inline void hw_sync_taken(const volatile void *lock, const void *site, const void *frame)
{
	hw_sync_push_hold(lock, site, frame);
	if (__builtin_expect(hw_counts_holds, 0))
		hw_newest_hold()->since = hw_stamp();
}

#define HW_TAKEN(lock) hw_sync_taken(lock, __builtin_return_address(0), HW_CALLERS_FRAME())

/** All of a release, if it returns true; else hw_sync_releasing is needed. */
static inline bool hw_sync_release_quietly(const volatile void *lock, bool has_waiters)
{
	struct hw_hold *newest = hw_newest_hold();
	if (__builtin_expect(has_waiters || hw_counts_holds || newest->lock != lock || newest->uses,
			     0))
		return false;
	hw_sync_pop_hold(newest);
	return true;
}

struct hw_releasing {
	struct hw_hold hold; ///< Zeroed if this thread did not take the lock.
	uint64_t time;
	bool has_waiters;
};

/** Call one before the real release and the other after it, so that the lock is held no longer. */
struct hw_releasing hw_sync_releasing(const volatile void *lock, bool has_waiters);
void hw_sync_released(const struct hw_sync_call *call, const struct hw_releasing *release);

/** Whether the thread has taken it, and not released it since. */
bool hw_sync_is_held(const volatile void *lock);

/** For locks that do not tell themselves whether anyone waits. Counts are per process. */
void hw_waiters_add(const volatile void *lock, int change);
bool hw_has_waiters(const volatile void *lock);
