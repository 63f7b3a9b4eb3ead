#include "runtime/linux/python/gil.h"

#include "runtime/events/addresses.h"
#include "runtime/events/own_memory.h"
#include "runtime/events/uses.h"
#include "runtime/linux/python/interpreter.h"
#include "runtime/linux/signals/sampler.h"

/** From 3.12 each subinterpreter may have its own. */
enum { MOST_GILS = 64 };

/** The first condition of each. They end at the first NULL. */
static const char *_Atomic gils[MOST_GILS];
static HW_THREAD_LOCAL bool is_waiting, is_handing_over;
/** A release that is to be sent once the thread has unlocked the GIL's mutex. */
static HW_THREAD_LOCAL struct {
	const volatile void *gil; ///< Or NULL.
	struct hw_releasing release;
} unsent;

static const char *gil_of(const volatile void *condition)
{
	const char *gil = NULL;
	for (size_t i = 0; i < MOST_GILS && (gil = gils[i]); i++)
		if (condition == gil || condition == gil + HW_GIL_HANDOVER_AFTER)
			return gil;
	return NULL;
}

bool hw_is_gils_slowly(const pthread_cond_t *condition)
{
	return gil_of(condition);
}

bool hw_python_hands_over(const volatile void *lock)
{
	const char *gil = NULL;
	for (size_t i = 0; i < MOST_GILS && (gil = gils[i]); i++) {
		uintptr_t after_flag = (uintptr_t)lock - (uintptr_t)(gil - HW_GIL_LOCKED_BEFORE);
		if (after_flag < HW_GIL_SIZE)
			return after_flag || is_handing_over;
	}
	return false;
}

static bool looks_like_new_gil(const char *condition)
{
	struct {
		uint64_t interval, holder;
		int32_t locked;
	} before;
	_Static_assert(offsetof(__typeof__(before), locked) ==
			       HW_GIL_INTERVAL_BEFORE - HW_GIL_LOCKED_BEFORE,
		       "as CPython has them");
	const char *start = condition - HW_GIL_INTERVAL_BEFORE;
	if ((uintptr_t)condition % HW_PAGE_SIZE >= HW_GIL_INTERVAL_BEFORE)
		__builtin_memcpy(&before, start, sizeof(before));
	else if (!hw_copy_checked(&before, start, sizeof(before)))
		return false;
	return before.interval == HW_GIL_FIRST_INTERVAL && before.locked == HW_GIL_NOT_YET_MADE;
}

static void add_gil(const char *condition)
{
	for (size_t i = 0; i < MOST_GILS; i++) {
		const char *none = NULL;
		if (atomic_compare_exchange_strong(&gils[i], &none, condition))
			return;
	}
}

/** The lock is the flag. */
static struct hw_sync_call as_gil(const struct hw_sync_call *call)
{
	return (struct hw_sync_call){gil_of(call->lock) - HW_GIL_LOCKED_BEFORE, call->site,
				     call->frame, HW_A_GIL, 0};
}

bool hw_gil_claims_new(const pthread_cond_t *condition, const void *site)
{
	if (hw_runs_python && !hw_is_interpreters_code(site)) {
		// The memory of a subinterpreter that has ended may be used for anything.
		for (size_t i = 0; i < MOST_GILS && gils[i]; i++)
			if (gils[i] == gil_of(condition))
				gils[i] = (const char *)&gils[i];
		return false;
	}
	if (looks_like_new_gil((const char *)condition) && hw_meet_interpreter(site) &&
	    !gil_of(condition))
		add_gil((const char *)condition);
	return hw_is_gils(condition);
}

void hw_gil_before_wait(const struct hw_sync_call *call)
{
	struct hw_sync_call gil = as_gil(call);
	if (is_waiting)
		return;
	is_waiting = true;
	is_handing_over = call->lock != gil_of(call->lock);
	hw_sync_wait(&gil, NULL, 0);
	is_handing_over = false;
}

/** A waiter wakes every 5 ms to ask the holder to let go, and another may get in before it. */
void hw_gil_after_wait(const struct hw_sync_call *call)
{
	struct hw_sync_call gil = as_gil(call);
	if (call->lock == gil_of(call->lock) && *(const volatile int *)gil.lock)
		return;
	is_waiting = false;
	hw_sync_waited(&gil, true);
}

static bool is_of_own_mutex(const struct hw_hold *hold, const struct hw_sync_call *gil)
{
	return (uintptr_t)hold->lock - (uintptr_t)gil->lock < HW_GIL_SIZE;
}

static void let_go(const struct hw_sync_call *gil, bool had_waiters)
{
	// Python does this around each system call. Just now it also holds the GIL's mutex.
	struct hw_hold *hold = hw_hold_at(1);
	if (!had_waiters && !hw_counts_holds && hold->lock == gil->lock && !hold->uses) {
		*hold = *hw_newest_hold();
		hw_sync_pop_hold(hw_newest_hold());
		return;
	}
	struct hw_releasing release = hw_sync_releasing(gil->lock, had_waiters);
	struct hw_hold *mutex = hw_newest_hold();
	if (!had_waiters || hw_counts_holds || !is_of_own_mutex(mutex, gil)) {
		hw_sync_released(gil, &release);
		return;
	}
	// The waiter needs that mutex, so no stack is copied under it. With its hold forgotten, its
	// unlocking takes the slow path, which calls us.
	hw_sync_pop_hold(mutex);
	unsent.gil = gil->lock;
	unsent.release = release;
}

void hw_gil_after_unlock(const void *site, const void *frame)
{
	const struct hw_sync_call call = {unsent.gil, site, frame, HW_A_GIL, 0};
	unsent.gil = NULL;
	if (call.lock)
		hw_sync_released(&call, &unsent.release);
}

static void take(const struct hw_sync_call *gil, bool had_waiters)
{
	static HW_THREAD_LOCAL bool has_taken;
	if (!has_taken)
		hw_sampler_start(NULL); // For a thread that is older than the interpreter.
	has_taken = true;
	if (had_waiters) { // The last holder has waited for this.
		is_handing_over = true;
		hw_sync_send(HW_ON_RELEASE, gil, 0);
		is_handing_over = false;
	}
	// It goes under its own mutexes, which then get the quick release that the newest has.
	uint32_t mutexes = 0;
	while (mutexes < 2 && is_of_own_mutex(hw_hold_at(mutexes), gil))
		mutexes++;
	hw_holds.count++;
	for (uint32_t age = 0; age < mutexes; age++)
		*hw_hold_at(age) = *hw_hold_at(age + 1);
	struct hw_hold *hold = hw_hold_at(mutexes);
	*hold = (struct hw_hold){gil->lock, gil->site, gil->frame, hw_counts_holds ? hw_stamp() : 0,
				 .use_kind = HW_USED_HOLD};
	if (hw_use_is_due(gil->lock))
		hold->uses = hw_weigh_use(gil->lock, &hold->since);
}

void hw_gil_signalled(const struct hw_sync_call *call, bool had_waiters)
{
	struct hw_sync_call gil = as_gil(call);
	if ((const volatile char *)call->lock ==
	    (const volatile char *)gil.lock + HW_GIL_LOCKED_BEFORE)
		let_go(&gil, had_waiters);
	else
		take(&gil, had_waiters);
}
