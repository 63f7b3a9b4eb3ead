/** @file The shapes that the wrappers of locks share. Each is a wrapper's whole body. */
#pragma once
#include "runtime/events/sync.h"
#include "runtime/linux/interpose/next.h"

/** A call that the program gave bad arguments must fail, even if the lock is free. */
static inline bool hw_is_valid_deadline(clockid_t clock, const struct timespec *deadline)
{
	__asm__("" : "+r"(deadline)); // libc declares that it is not NULL, but lets that pass.
	return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && deadline &&
	       deadline->tv_nsec >= 0 && deadline->tv_nsec < 1000000000;
}

/** Gives the status of `real`, which is a wait of that call. */
#define HW_WAIT(call, mutex, owner, real, succeeded)     \
	({                                               \
		const struct hw_sync_call *call_ = call; \
		hw_sync_wait(call_, mutex, owner);       \
		int status_ = real;                      \
		hw_sync_waited(call_, succeeded);        \
		status_;                                 \
	})

/** The lock may be freed as soon as `real` has released it, so all is read before. */
#define HW_RELEASE(lock, call, has_waiters, real)                                     \
	({                                                                            \
		HW_PASS_ON_IF_ASIDE(real);                                            \
		bool has_waiters_ = has_waiters;                                      \
		if (hw_sync_release_quietly(lock, has_waiters_))                      \
			return real;                                                  \
		const struct hw_sync_call *call_ = call;                              \
		struct hw_releasing release_ = hw_sync_releasing(lock, has_waiters_); \
		int status_ = real;                                                   \
		if (status_ == 0)                                                     \
			hw_sync_released(call_, &release_);                           \
		status_;                                                              \
	})

#define HW_INIT(call, real)                                \
	({                                                 \
		HW_PASS_ON_IF_ASIDE(real);                 \
		int status_ = real;                        \
		if (status_ == 0)                          \
			hw_sync_send(HW_ON_INIT, call, 0); \
		status_;                                   \
	})

#define HW_DESTROY(call, real)                                   \
	({                                                       \
		HW_PASS_ON_IF_ASIDE(real);                       \
		const struct hw_sync_call *call_ = call;         \
		int status_ = real;                              \
		if (status_ == 0)                                \
			hw_sync_send_bare(HW_ON_DESTROY, call_); \
		status_;                                         \
	})
