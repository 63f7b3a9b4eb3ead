/** @file The events about locks, other things that threads wait for, and teams of threads. */
#pragma once
#include "wire/events.h"

/** Each means what the hw_sync_action of the same name does. */
enum hw_wire_action {
	HW_ON_INIT,
	HW_ON_DESTROY,
	HW_ON_WAIT,
	HW_ON_WAITED,
	HW_ON_GAVE_UP,
	HW_ON_RELEASE,
	HW_ON_RELEASE_ALL,
	HW_ON_HELD,
	HW_ON_NAME,
	HW_ON_FORK,
	HW_ON_JOIN,
	HW_ON_ENTER,
	HW_ON_LEAVE,
	HW_ON_WORK,
	HW_ON_WORKED,
	HW_ON_YIELDS,
	HW_ON_SHARE_OUT,
	HW_ON_OFFER,
	HW_ON_TASK_DONE,
	HW_ON_COUNT
};

/** Each means what the hw_lock_kind of the same name does. */
enum hw_wire_object {
	HW_A_MUTEX,
	HW_A_RWLOCK,
	HW_A_SPINLOCK,
	HW_A_CONDITION,
	HW_A_BARRIER,
	HW_A_SEMAPHORE,
	HW_A_JOIN,
	HW_A_FUTEX,
	HW_A_USER,
	HW_A_CRITICAL,
	HW_A_OMP_LOCK,
	HW_A_OMP_BARRIER,
	HW_A_OMP_TASKS,
	HW_A_TEAM,
	HW_A_GIL,
	HW_A_EVENT,
	HW_A_COUNT
};

/** Whether it stands for a team of threads or one of its meetings, and not for a lock. */
static inline bool hw_wire_is_of_team(unsigned object)
{
	return object == HW_A_OMP_BARRIER || object == HW_A_OMP_TASKS || object == HW_A_TEAM;
}

/**
 * An object that only the kernel holds has no address. It gets one from here up, where no program
 * has memory, and that is the same in every process.
 */
#define HW_FIRST_KERNEL_OBJECT UINT64_C(0xffff000000000000)

enum hw_wire_sync_flag {
	HW_IS_SHARED = 1,     ///< Between processes.
	HW_WAS_TAKEN = 2,     ///< By the thread that releases it.
	HW_IS_STILL_READ = 4, ///< By another thread, after this release.
	/** The thread runs Python, and `depth` is a hash of its frames too; or 0 if they went
	   unread. */
	HW_IS_UNDER_PYTHON = 8,
	HW_IS_WRITER = 16, ///< Of a read-write lock. Readers keep no one out, so have no uses.
};

/** What all HW_WIRE_SYNC events start with, and all that some have. */
struct hw_wire_sync_head {
	struct hw_wire_event
		event; ///< `count` is the owner's thread id at a wait, a number of yields, or 0.
	uint64_t address;
	uint8_t action, object, flags;
	uint8_t hold_count;
	uint32_t depth; ///< The low bits of the caller's stack pointer, to tell its callers apart.
};

struct hw_wire_hold {
	uint64_t address, site;
};

/** After the `hold_count` locks that a waiter holds, there may be an hw_wire_call, or a name. */
struct hw_wire_sync {
	struct hw_wire_sync_head head;
	uint64_t site;
	/**
	 * At a wait, a condition's mutex. At a release, where the lock was taken, if that frame has
	 * gone. For a hold or yields, the difference of two stamps; for a name, the size. At a
	 * fork, the function that the team runs. Else 0.
	 */
	uint64_t other;
	struct hw_wire_hold holds[];
};
_Static_assert(sizeof(struct hw_wire_sync) == 48, "shared between builds");
