/** @file Tells by its name what a function does with a lock, whatever it sleeps on to do it. */
#pragma once

enum hw_lock_role {
	HW_NO_LOCK_ROLE,
	HW_TAKES_MUTEX, ///< Or another lock that only its holder may release: `Mutex::Lock`.
	HW_TAKES_LOCK,	///< One that may also serve as a signal, as Python's does: `LockAcquire`.
	HW_AWAITS_CONDITION, ///< `CondVar::Wait`, `Mutex::LockWhen`.
	HW_LETS_GO,	     ///< It releases a lock, or signals a condition.
	HW_RUNS_ONCE,	     ///< `pthread_once`, or the guard of a static variable.
	HW_ALLOCATES,	     ///< `malloc`, `free` and their kin.
	HW_ENTERS_JAVA_MONITOR,
	HW_LEAVES_JAVA_MONITOR,
};

/** HW_NO_LOCK_ROLE when in doubt. */
enum hw_lock_role hw_lock_role_of(const char *function);
