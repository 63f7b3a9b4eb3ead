/**
 * @file What the wrappers of system calls share. Each call is timed by two readings of the clock.
 * One that was quick cannot have blocked, and costs nothing more unless it may have woken a thread.
 */
#pragma once
#include "runtime/linux/calls/bursts.h"
#include "runtime/linux/calls/descriptors.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/own_calls.h"

/** In stamps, which count in 0.25 to 1 ns: how long a call must take to be worth a closer look. */
enum hw_patience {
	HW_IF_IT_OFTEN_BLOCKS = 3000,
	HW_IF_IT_MAY_BLOCK = 12000,
	HW_IF_IT_SELDOM_BLOCKS = 50000,
};

/** Set in a thread that shares its thread-local variables with another, which runs beside it. */
extern HW_HIDDEN HW_THREAD_LOCAL bool hw_shares_variables;

static inline bool hw_follows_calls(void)
{
	return __builtin_expect(hw_channel() != NULL, 1) &&
	       (__builtin_expect(!hw_has_odd_threads, 1) ||
		!(hw_shares_variables || hw_is_sandboxed_vfork_child));
}

/** Declares `call`, and `result`, which `real` has returned. */
#define HW_TIME(system_call, real)                                                 \
	static const char name_[HW_CALL_NAME_SIZE] = #system_call;                 \
	const bool by_cpu_ = hw_uses_cpu_clock;                                    \
	struct hw_call call = {name_, __builtin_return_address(0), hw_stamp(), 0}; \
	__auto_type result = real;                                                 \
	call.ended = __builtin_expect(by_cpu_, 1) ? hw_cpu_stamp() : hw_stamp()
/** Starts a wrapper's body with that. Where the runtime stands aside, it only passes the call on.
 */
#define HW_TIME_CALL(system_call, real) \
	if (!hw_follows_calls())        \
		return real;            \
	HW_TIME(system_call, real)

static inline bool hw_took(const struct hw_call *call, enum hw_patience patience)
{
	return __builtin_expect(call->ended - call->began >= patience, 0);
}

/**
 * Reports a wait, unless the call cannot have blocked. Where that cannot be told, `is_likely` says
 * whether to take it that it did.
 */
void hw_report_wait(const struct hw_call *call, struct hw_call_result result, bool is_likely);

/** Says what a wait on that descriptor was for. `got` is its outcome, if the descriptor ended it.
 */
struct hw_call_result hw_result_on(struct hw_descriptor descriptor, enum hw_wire_outcome got);
void hw_report_wait_on(const struct hw_call *call, int fd, struct hw_descriptor descriptor,
		       enum hw_wire_outcome got, bool is_likely);

/** The outcome of a call that has failed, by errno; or `otherwise`. */
static inline enum hw_wire_outcome hw_outcome(bool has_failed, enum hw_wire_outcome otherwise)
{
	return !has_failed	 ? otherwise
	       : errno == EINTR	 ? HW_GOT_SIGNAL
	       : errno == EAGAIN ? HW_GOT_TIMEOUT
				 : otherwise;
}

/** The part of hw_follow_transfer that says what the call may have woken. */
__attribute__((always_inline)) static inline void hw_send_if_moved(const struct hw_call *call,
								   struct hw_descriptor descriptor,
								   bool writes, long moved)
{
	if (hw_is_conduit(descriptor) && __builtin_expect(moved > 0, 1))
		hw_add_to_burst(call, hw_end_of(descriptor, writes), writes, moved);
}

/** For one that may have blocked, or whose descriptor is new. */
void hw_follow_slow_transfer(const struct hw_call *call, int fd, enum hw_wire_outcome got,
			     long moved);

/**
 * For a call that has read or written `moved` bytes, or failed with -1. The kernel has just pushed
 * our code out of the CPU's caches, so the cost is in how many lines of it this runs through.
 */
__attribute__((always_inline)) static inline void
hw_follow_transfer(const struct hw_call *call, int fd, enum hw_wire_outcome got, long moved)
{
	struct hw_descriptor descriptor = hw_slot_of(fd);
	if (hw_took(call, HW_IF_IT_OFTEN_BLOCKS) ||
	    __builtin_expect((unsigned)fd >= HW_KEPT_DESCRIPTORS, 0) ||
	    __builtin_expect(descriptor.high_bits != 0, 0) || __builtin_expect(!descriptor.kind, 0))
		hw_follow_slow_transfer(call, fd, got, moved);
	else
		hw_send_if_moved(call, descriptor, got == HW_GOT_ROOM, moved);
}
