/**
 * @file Wraps the waits for handles, and sleeps, which wait for none. Each wait is first tried with
 * no timeout. One for a single lock or thread is sent as it begins, since it may never end. Any
 * other is sent once it is known what ended it.
 */
#include "runtime/events/uses.h"
#include "runtime/events/yields.h"
#include "runtime/windows/hooks/hooks.h"
#include "runtime/windows/seats.h"
#include "runtime/windows/waits/signals.h"

struct wait {
	struct hw_call call;
	const void *frame;
	DWORD count;
	const HANDLE *handles;
	HANDLE single; ///< For a call that takes only one.
	BOOL wants_all, is_alertable;
	DWORD ms;
	/** Makes the program's call, with this timeout. */
	DWORD (*real)(const struct wait *wait, DWORD ms);
	DWORD messages, flags; ///< Of a wait for messages too.
	HANDLE signalled;      ///< By a call that does so as it waits. That cannot be tried.
	struct hw_handle *objects;
};

/** Whether an APC has ended one of the thread's waits. */
static HW_THREAD_LOCAL bool runs_apcs;

static struct hw_sync_call sync_call(const struct wait *wait, struct hw_handle object)
{
	return hw_is_lock(object)
		       ? hw_call_on(object, wait->call.site, wait->frame)
		       : (struct hw_sync_call){NULL, wait->call.site, wait->frame, HW_A_JOIN, 0};
}

static bool is_sync(struct hw_handle object)
{
	return hw_is_lock(object) || object.kind == HW_IS_THREAD;
}

static void send_join(enum hw_wire_kind kind, uint64_t thread, uint64_t stamp)
{
	struct hw_wire_note *note =
		hw_note_in(hw_event_begin_at(kind, hw_note_size(0), stamp), thread, 0, 0);
	if (note)
		hw_event_end(&note->event);
}

static void begin_sync(const struct wait *wait, struct hw_handle object, uint64_t stamp)
{
	if (object.kind == HW_IS_THREAD)
		send_join(HW_WIRE_JOIN_BEGIN, object.id, stamp);
	struct hw_sync_call call = sync_call(wait, object);
	hw_sync_wait_since(&call, stamp);
}

static void end_sync(const struct wait *wait, struct hw_handle object, bool succeeded)
{
	struct hw_sync_call call = sync_call(wait, object);
	hw_sync_waited(&call, succeeded);
	if (object.kind == HW_IS_THREAD)
		hw_send_value(HW_WIRE_JOIN_END, succeeded ? object.id : 0);
}

/** What did not have to be waited for would be, if it took longer. So a replay is told of it. */
static void note_got(const struct wait *wait, struct hw_handle object, bool is_sent)
{
	const void *lock = hw_address_of(object);
	if (object.kind == HW_IS_MUTEX) {
		hw_sync_taken(lock, wait->call.site, wait->frame);
		hw_count_hold(lock, HW_USED_HOLD);
	} else if (object.kind == HW_IS_SEMAPHORE || object.kind == HW_IS_AUTO_EVENT) {
		HW_COUNT_USE(HW_USED_TAKE, lock, true);
		// A consumer takes one again and again, and never gives it back.
		if (!hw_sync_is_held(lock))
			hw_sync_taken(lock, wait->call.site, wait->frame);
	} else if (object.kind == HW_IS_THREAD && !is_sent) {
		begin_sync(wait, object, hw_stamp());
		end_sync(wait, object, true);
	} else if (object.kind == HW_IS_PROCESS && object.id) {
		uint64_t now = hw_stamp();
		hw_send_use((struct hw_wire_use){
			{now, .slot = HW_USED_REAP, .count = 1}, now, .address = object.id});
	}
}

/** Which handle the status names; or `count`, if none. */
static DWORD index_in(const struct wait *wait, DWORD status)
{
	return status < wait->count			 ? status
	       : status - WAIT_ABANDONED_0 < wait->count ? status - WAIT_ABANDONED_0
							 : wait->count;
}

static enum hw_wire_wait_kind kind_of(struct hw_handle object)
{
	return is_sync(object)		      ? HW_FOR_THREAD
	       : object.kind == HW_IS_PROCESS ? HW_FOR_CHILD
	       : object.kind == HW_IS_TIMER   ? HW_FOR_SLEEP
					      : HW_FOR_POLL;
}

/** What a wait for all was left waiting for; or `count`, if some signal may have gone unseen. */
static DWORD last_signalled(const struct wait *wait)
{
	DWORD last = wait->count;
	uint64_t latest = wait->call.began;
	for (DWORD i = 0; i < wait->count; i++) {
		if (!is_sync(wait->objects[i]) && wait->objects[i].kind != HW_IS_PROCESS)
			return wait->count;
		uint64_t time = hw_awaited_of(wait->objects[i])->signalled_at;
		if (time >= latest && time <= wait->call.ended) {
			latest = time;
			last = i;
		}
	}
	return last;
}

/** The kind that all of its objects have, or HW_FOR_POLL. */
static enum hw_wire_wait_kind common_kind(const struct wait *wait)
{
	for (DWORD i = 1; i < wait->count; i++)
		if (kind_of(wait->objects[i]) != kind_of(wait->objects[0]))
			return HW_FOR_POLL;
	return wait->count && !wait->messages ? kind_of(wait->objects[0]) : HW_FOR_POLL;
}

/** Returns the index of the object that it was sent as a wait for; or `count`. */
static DWORD send_afterwards(const struct wait *wait, DWORD status)
{
	DWORD index = index_in(wait, status);
	bool succeeded = index < wait->count;
	if (wait->count == 1 && (succeeded || !wait->messages))
		index = 0;
	else if (succeeded && wait->wants_all)
		index = wait->messages ? wait->count : last_signalled(wait);
	struct hw_handle object =
		index < wait->count ? wait->objects[index] : (struct hw_handle){0};
	if (is_sync(object)) {
		begin_sync(wait, object, wait->call.began);
		end_sync(wait, object, succeeded);
		return index;
	}
	enum hw_wire_wait_kind kind = object.kind ? kind_of(object) : common_kind(wait);
	kind = kind == HW_FOR_THREAD ? HW_FOR_POLL : kind;
	hw_send_call(HW_WIRE_WAIT, &wait->call,
		     (struct hw_call_result){
			     (uint8_t)kind,
			     status == WAIT_TIMEOUT || (succeeded && kind == HW_FOR_SLEEP)
				     ? HW_GOT_TIMEOUT
			     : succeeded && kind == HW_FOR_CHILD ? HW_GOT_CHILD
								 : HW_GOT_NOTHING_KNOWN,
			     object.kind == HW_IS_PROCESS && succeeded ? (uint32_t)object.id : 0,
			     0});
	return wait->count;
}

/**
 * An APC runs inside the call, and only samples can tell how long. They could make a waiter miss a
 * pulse of an event, but so can the APCs of a thread that gets any.
 */
static bool may_work(const struct wait *wait)
{
	for (DWORD i = 0; wait->is_alertable && !runs_apcs && i < wait->count; i++)
		if (hw_is_lock(wait->objects[i]) && wait->objects[i].kind >= HW_IS_AUTO_EVENT)
			return false;
	return wait->is_alertable;
}

/** `*sent` is as send_afterwards gives it. */
__attribute__((always_inline)) static inline DWORD block(struct wait *wait, DWORD *sent)
{
	bool is_certain = wait->count == 1 && is_sync(wait->objects[0]) && !wait->is_alertable &&
			  !wait->messages && !wait->signalled;
	if (is_certain)
		begin_sync(wait, wait->objects[0], wait->call.began);
	DWORD status;
	HW_SEATED(wait->call.name, common_kind(wait), may_work(wait),
		  status = wait->real(wait, wait->ms));
	wait->call.ended = hw_stamp();
	if (is_certain) {
		end_sync(wait, wait->objects[0], index_in(wait, status) == 0);
		*sent = 0;
	} else if (status != WAIT_FAILED && status != WAIT_IO_COMPLETION) {
		*sent = send_afterwards(wait, status);
	}
	return status;
}

static void count_as_waiter(const struct wait *wait, int change)
{
	for (DWORD i = 0; i < wait->count; i++)
		if (wait->objects[i].id)
			hw_awaited_of(wait->objects[i])->waiters += change;
}

/** The handles are read only once a try has shown that the arguments are sound. */
__attribute__((always_inline)) static inline DWORD try_and_wait(struct wait *wait)
{
	wait->call.began = hw_stamp();
	DWORD status = wait->signalled ? WAIT_TIMEOUT : wait->real(wait, 0), sent = wait->count;
	runs_apcs |= status == WAIT_IO_COMPLETION;
	bool blocks = status == WAIT_TIMEOUT && (wait->ms || wait->signalled);
	if (!blocks && index_in(wait, status) == wait->count)
		return status;
	for (DWORD i = 0; i < wait->count; i++)
		wait->objects[i] = blocks || wait->wants_all || i == index_in(wait, status)
					   ? hw_waitable(wait->handles[i])
					   : (struct hw_handle){0};
	if (blocks) {
		count_as_waiter(wait, 1);
		status = block(wait, &sent);
		count_as_waiter(wait, -1);
		runs_apcs |= status == WAIT_IO_COMPLETION;
	}
	DWORD index = index_in(wait, status);
	for (DWORD i = 0; index < wait->count && i < wait->count; i++)
		// A program may ask a million times whether a thread has ended.
		if ((wait->wants_all || i == index) && (wait->ms || hw_is_lock(wait->objects[i])))
			note_got(wait, wait->objects[i], i == sent);
	return status;
}

/** It counts as a waiter from the start, or a release during a failed try would go unsent. */
__attribute__((always_inline)) static inline DWORD follow(struct wait *wait)
{
	struct hw_handle object = hw_known_handle(wait->ms ? wait->single : NULL);
	if (object.id)
		hw_awaited_of(object)->waiters++;
	DWORD status = try_and_wait(wait);
	if (object.id)
		hw_awaited_of(object)->waiters--;
	return status;
}

#define HERE(function) \
	.call = {HW_NAME(function), __builtin_return_address(0), 0, 0}, .frame = HW_CALLERS_FRAME()

/** `arguments` are in terms of `wait` and `ms`. The rest fills in the wait. */
#define WAITS(function, most, parameters, arguments, ...)                                        \
	DWORD WINAPI hw_wrap_##function parameters;                                              \
	static DWORD call_##function(const struct wait *wait, DWORD ms);                         \
	HW_WRAPPER(DWORD, function, parameters)                                                  \
	{                                                                                        \
		struct hw_handle objects[most];                                                  \
		struct wait wait = {HERE(function), .ms = ms, .real = call_##function,           \
				    .objects = objects, __VA_ARGS__};                            \
		HW_PASS_ON_IF(wait.count > (most) || hw_is_aside(), call_##function(&wait, ms)); \
		return follow(&wait);                                                            \
	}                                                                                        \
	__attribute__((always_inline)) static inline DWORD call_##function(                      \
		const struct wait *wait, DWORD ms)                                               \
	{                                                                                        \
		return HW_REAL(function) arguments;                                              \
	}

// clang-format off
#define ONE .count = 1, .handles = &handle, .single = handle
#define SEVERAL .count = count, .handles = handles
WAITS(WaitForSingleObject, 1, (HANDLE handle, DWORD ms), (*wait->handles, ms), ONE)
WAITS(WaitForSingleObjectEx, 1, (HANDLE handle, DWORD ms, BOOL is_alertable),
      (*wait->handles, ms, wait->is_alertable), ONE, .is_alertable = is_alertable)
WAITS(WaitForMultipleObjects, MAXIMUM_WAIT_OBJECTS,
      (DWORD count, const HANDLE *handles, BOOL wants_all, DWORD ms),
      (wait->count, wait->handles, wait->wants_all, ms), SEVERAL, .wants_all = wants_all)
WAITS(WaitForMultipleObjectsEx, MAXIMUM_WAIT_OBJECTS,
      (DWORD count, const HANDLE *handles, BOOL wants_all, DWORD ms, BOOL is_alertable),
      (wait->count, wait->handles, wait->wants_all, ms, wait->is_alertable), SEVERAL,
      .wants_all = wants_all, .is_alertable = is_alertable)
WAITS(MsgWaitForMultipleObjects, MAXIMUM_WAIT_OBJECTS,
      (DWORD count, const HANDLE *handles, BOOL wants_all, DWORD ms, DWORD messages),
      (wait->count, wait->handles, wait->wants_all, ms, wait->messages), SEVERAL,
      .wants_all = wants_all, .messages = messages)
WAITS(MsgWaitForMultipleObjectsEx, MAXIMUM_WAIT_OBJECTS,
      (DWORD count, const HANDLE *handles, DWORD ms, DWORD messages, DWORD flags),
      (wait->count, wait->handles, ms, wait->messages, wait->flags), SEVERAL, .flags = flags,
      .messages = messages, .wants_all = flags & MWMO_WAITALL, .is_alertable = flags & MWMO_ALERTABLE)
// clang-format on

static DWORD signal_and_wait(const struct wait *wait, DWORD ms);

HW_WRAPPER(DWORD, SignalObjectAndWait,
	   (HANDLE signalled, HANDLE handle, DWORD ms, BOOL is_alertable))
{
	HW_PASS_ON_IF(!signalled || hw_is_aside(),
		      HW_REAL(SignalObjectAndWait)(signalled, handle, ms, is_alertable));
	struct hw_handle lock = hw_waitable(signalled), object;
	if (hw_is_lock(lock))
		hw_report_signal(lock, HW_CALL_ON(lock), 1);
	return follow(&(struct wait){HERE(SignalObjectAndWait), ONE, .is_alertable = is_alertable,
				     .ms = ms, .real = signal_and_wait, .signalled = signalled,
				     .objects = &object});
}

__attribute__((always_inline)) static inline DWORD signal_and_wait(const struct wait *wait,
								   DWORD ms)
{
	return HW_REAL(SignalObjectAndWait)(wait->signalled, *wait->handles, ms,
					    wait->is_alertable);
}

#define YIELD(statement)                                                         \
	do {                                                                     \
		uint64_t began = hw_before_yield();                              \
		statement;                                                       \
		hw_after_yield(HW_SYNC_CALL(NULL, HW_A_SPINLOCK, false), began); \
	} while (0)

#define SLEEP(function, is_alertable, statement, has_slept)                                        \
	do {                                                                                       \
		struct hw_call call = {HW_NAME(function), __builtin_return_address(0),             \
				       .began = hw_stamp()};                                       \
		HW_SEATED(call.name, HW_FOR_SLEEP, is_alertable, statement);                       \
		call.ended = hw_stamp();                                                           \
		if (has_slept)                                                                     \
			hw_send_call(HW_WIRE_WAIT, &call,                                          \
				     (struct hw_call_result){HW_FOR_SLEEP, HW_GOT_TIMEOUT, 0, 0}); \
	} while (0)

HW_WRAPPER(void, Sleep, (DWORD ms))
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(Sleep)(ms));
	if (ms)
		SLEEP(Sleep, false, HW_REAL(Sleep)(ms), true);
	else
		YIELD(HW_REAL(Sleep)(ms));
}

HW_WRAPPER(DWORD, SleepEx, (DWORD ms, BOOL is_alertable))
{
	HW_PASS_ON_IF((!ms && is_alertable) || hw_is_aside(), HW_REAL(SleepEx)(ms, is_alertable));
	DWORD status;
	if (ms)
		SLEEP(SleepEx, is_alertable, status = HW_REAL(SleepEx)(ms, is_alertable), !status);
	else
		YIELD(status = HW_REAL(SleepEx)(ms, is_alertable));
	runs_apcs |= status == WAIT_IO_COMPLETION;
	return status;
}

HW_WRAPPER(BOOL, SwitchToThread, (void))
{
	HW_PASS_ON_IF_ASIDE(HW_REAL(SwitchToThread)());
	BOOL has_switched;
	YIELD(has_switched = HW_REAL(SwitchToThread)());
	return has_switched;
}
