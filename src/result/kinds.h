/**
 * @file What each kind of lock and of wait is like. The format only ever appends kinds, so their
 * order means nothing: ask these tables. A new kind does not compile until it has a row.
 */
#pragma once
#include "result/rows.h"

struct hw_lock_traits {
	const char *name;
	bool is_exclusion; ///< A waiter waits for a holder to let go, whatever the lock is used
			   ///< for.
	bool may_be_held;  ///< It is an exclusion, or some programs use it as one.
	bool is_posted; ///< Any thread may release it, and that lasts until some thread takes it.
	bool has_no_object;
	bool spins;		///< A waiter polls, and may then sleep on a lock of its own.
	bool is_openmp_meeting; ///< The threads of a team wait there, and may run tasks meanwhile.
};

struct hw_wait_traits {
	const char *name;
	bool awaits_child;   ///< The exit of a child process may end it.
	bool awaits_thread;  ///< Only a timeout or another thread of the process ends it.
	bool awaits_device;  ///< A disk or a person ends it, unless it is for a lock on a file.
	bool takes_messages; ///< Another thread can end it by a write or a signal.
};

/** A kind from a newer or damaged file has no traits, and is named "other". */
const struct hw_lock_traits *hw_lock_traits(unsigned kind);
const struct hw_wait_traits *hw_wait_traits(unsigned kind);
