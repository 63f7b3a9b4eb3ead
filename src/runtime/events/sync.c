#include "runtime/events/sync.h"

#include "runtime/events/annotate.h"
#include "runtime/events/stack.h"
#include "runtime/events/uses.h"
#include "runtime/x86_64/cpu.h"

#include <string.h>

HW_THREAD_LOCAL struct hw_holds hw_holds;
HW_THREAD_LOCAL uint32_t hw_lock_wait_count;

/** A stamp counts in 0.25 to 1 ns, so these are 1 to 4 ms for a site, and an eighth of it for a
 * thread. */
enum { SITE_PERIOD = 1 << 22, SITE_BURST = 4, THREAD_PERIOD = 1 << 19, THREAD_BURST = 64 };
enum { SITE_COUNT = HW_KEPT_PER_THREAD(16), HELD_SLOWDOWN = 4 };

/** When each allowance of stacks will be full again. */
static HW_THREAD_LOCAL struct {
	uint64_t thread, sites[SITE_COUNT];
	uint16_t tags[SITE_COUNT];
} full_at;

static bool is_within(uint64_t full, uint64_t now, uint64_t period, uint64_t burst)
{
	return full < now + period * burst;
}

static void spend(uint64_t *full, uint64_t now, uint64_t period)
{
	*full = (*full > now ? *full : now) + period;
}

/** A busy site has an allowance of its own, so that a rare one always gets its stack. */
static bool may_copy_stack(enum hw_wire_action action, const struct hw_sync_call *call,
			   uint32_t python_hash, uint64_t now)
{
	// Python makes a new lock for many a wait.
	uint64_t hash = hw_mix(hw_mix((uintptr_t)call->site, (uintptr_t)call->frame),
			       python_hash ? python_hash : (uintptr_t)call->lock);
	size_t site = hash % SITE_COUNT;
	uint16_t tag = (uint16_t)(hash >> 48);
	// A condition's waiter holds its mutex while the copy is made.
	uint64_t period =
		call->object == HW_A_CONDITION ? HELD_SLOWDOWN * SITE_PERIOD : SITE_PERIOD;
	bool is_known = full_at.tags[site] == tag;
	// All of a region's time goes under the stack that opened it, so that has a reserve.
	bool opens = action == HW_ON_FORK || action == HW_ON_SHARE_OUT || action == HW_ON_OFFER;
	uint64_t burst = is_known ? THREAD_BURST / 2 : opens ? 4 * THREAD_BURST : THREAD_BURST;
	if (!is_within(full_at.thread, now, THREAD_PERIOD, burst) ||
	    (is_known && !is_within(full_at.sites[site], now, period, SITE_BURST)))
		return false;
	full_at.tags[site] = tag;
	full_at.sites[site] = is_known ? full_at.sites[site] : 0;
	spend(&full_at.sites[site], now, period);
	spend(&full_at.thread, now, THREAD_PERIOD);
	return true;
}

static struct hw_wire_sync_head *begin(enum hw_wire_action action, const struct hw_sync_call *call,
				       size_t size, uint64_t time)
{
	struct hw_wire_sync_head *head =
		(struct hw_wire_sync_head *)hw_event_begin_at(HW_WIRE_SYNC, size, time);
	if (head) {
		head->address = (uintptr_t)call->lock;
		head->action = (uint8_t)action;
		head->object = call->object;
		head->flags = call->flags;
		head->hold_count = 0;
		head->depth = (uint32_t)(uintptr_t)call->frame;
	}
	return head;
}

void hw_sync_send_bare(enum hw_wire_action action, const struct hw_sync_call *call)
{
	struct hw_wire_sync_head *head = begin(action, call, sizeof(*head), hw_stamp());
	if (head)
		hw_event_end(&head->event);
}

void hw_sync_name(const struct hw_sync_call *call, size_t size, const char *name)
{
	size_t length = name ? strnlen(name, HW_WIRE_MAX_TEXT) : 0;
	struct hw_wire_sync *sync = (struct hw_wire_sync *)begin(
		HW_ON_NAME, call, sizeof(*sync) + (length + 8) / 8 * 8, hw_stamp());
	if (!sync)
		return;
	sync->site = (uintptr_t)call->site;
	sync->other = size;
	char *text = (char *)sync->holds;
	hw_copy_unchecked(text, name, length);
	text[length] = '\0';
	hw_event_end(&sync->head.event);
}

static enum hw_python_need need_for_frames(enum hw_wire_action action,
					   const struct hw_sync_call *call)
{
	// Only its frames say whether Python waits on a semaphore for a lock, a queue or a thread.
	if (action == HW_ON_WAIT && call->object == HW_A_SEMAPHORE)
		return HW_NEEDED;
	// Those steps take microseconds, in which no thread can run Python.
	return hw_python_hands_over(call->lock) ? HW_SELDOM : HW_IF_AFFORDABLE;
}

static uint32_t known_holds(void)
{
	uint32_t count = 0;
	while (count < HW_MOST_HOLDS && hw_hold_at(count)->lock)
		count++;
	return count;
}

static void send(enum hw_wire_action action, const struct hw_sync_call *call, uint64_t other,
		 uint32_t owner, uint64_t time)
{
	if (!hw_channel())
		return;
	struct hw_wire_regs regs;
	hw_capture_regs(&regs);
	uint32_t hold_count = action == HW_ON_WAIT ? known_holds() : 0;
	size_t size = sizeof(struct hw_wire_sync) + hold_count * sizeof(struct hw_wire_hold);
	bool has_stack = action != HW_ON_HELD && call->site;
	HW_PYTHON_FRAMES(python);
	if (has_stack && hw_runs_python)
		hw_python_find(&python, regs.sp, need_for_frames(action, call));
	has_stack &= python.hash || !python.is_python_thread;
	size_t copy_size = has_stack && may_copy_stack(action, call, python.hash, time)
				   ? hw_call_size(&regs, &python)
				   : 0;
	struct hw_wire_sync *sync =
		(struct hw_wire_sync *)begin(action, call, size + copy_size, time);
	if (!sync)
		return;
	if (python.is_python_thread) {
		sync->head.flags |= HW_IS_UNDER_PYTHON;
		sync->head.depth =
			python.hash ? ((uint32_t)(uintptr_t)call->frame ^ python.hash) | 1 : 0;
	}
	sync->head.event.count = owner;
	sync->head.hold_count = (uint8_t)hold_count;
	sync->site = (uintptr_t)call->site;
	sync->other = other;
	for (uint32_t age = 0; age < hold_count; age++)
		sync->holds[age] = (struct hw_wire_hold){(uintptr_t)hw_hold_at(age)->lock,
							 (uintptr_t)hw_hold_at(age)->site};
	if (copy_size)
		hw_copy_call((struct hw_wire_call *)&sync->holds[hold_count], &regs, &python,
			     copy_size);
	hw_event_end(&sync->head.event);
}

void hw_sync_send(enum hw_wire_action action, const struct hw_sync_call *call, uint64_t other)
{
	send(action, call, other, 0, hw_stamp());
}

void hw_sync_wait(const struct hw_sync_call *call, const void *mutex, uint32_t owner)
{
	send(HW_ON_WAIT, call, (uintptr_t)mutex, owner, hw_stamp());
}

void hw_sync_wait_since(const struct hw_sync_call *call, uint64_t stamp)
{
	send(HW_ON_WAIT, call, 0, 0, stamp);
}

void hw_sync_yielded(const struct hw_sync_call *call, uint64_t since, uint64_t until,
		     uint32_t count)
{
	send(HW_ON_YIELDS, call, until - since, count, since);
}

/** HW_MOST_HOLDS if the thread does not hold it. */
static uint32_t age_of(const volatile void *lock)
{
	for (uint32_t age = 0; age < HW_MOST_HOLDS && hw_hold_at(age)->lock; age++)
		if (hw_hold_at(age)->lock == lock)
			return age;
	return HW_MOST_HOLDS;
}

bool hw_sync_is_held(const volatile void *lock)
{
	return age_of(lock) < HW_MOST_HOLDS;
}

struct hw_releasing hw_sync_releasing(const volatile void *lock, bool has_waiters)
{
	struct hw_releasing release = {.has_waiters = has_waiters};
	uint32_t age = age_of(lock);
	if (age < HW_MOST_HOLDS) {
		release.hold = *hw_hold_at(age);
		for (; age > 0; age--)
			*hw_hold_at(age) = *hw_hold_at(age - 1);
		hw_sync_pop_hold(hw_hold_at(0));
	}
	if (has_waiters || hw_counts_holds || release.hold.uses)
		release.time = hw_stamp();
	return release;
}

void hw_sync_released(const struct hw_sync_call *call, const struct hw_releasing *release)
{
	const struct hw_hold *hold = &release->hold;
	struct hw_sync_call own = *call;
	if (hold->lock)
		own.flags |= HW_WAS_TAKEN;
	if (release->has_waiters)
		send(HW_ON_RELEASE, &own, hold->frame < call->frame ? (uintptr_t)hold->site : 0, 0,
		     release->time);
	own.site = hold->site;
	own.frame = hold->frame;
	if (hw_counts_holds && hold->lock && hold->since)
		send(HW_ON_HELD, &own, release->time - hold->since, 0, release->time);
	if (hold->uses && (call->object != HW_A_RWLOCK || call->flags & HW_IS_WRITER))
		hw_send_use((struct hw_wire_use){
			{release->time, .slot = hold->use_kind, .count = hold->uses},
			hold->since,
			(uintptr_t)call->lock,
			(uint16_t)(uintptr_t)hold->site,
			call->flags & HW_IS_SHARED});
}

/** Two locks that share a count only cause needless events. */
static _Atomic int *waiters_of(const volatile void *lock)
{
	static _Atomic int waiters[1024];
	return &waiters[hw_mix(0, (uintptr_t)lock) % (sizeof(waiters) / sizeof(*waiters))];
}

void hw_waiters_add(const volatile void *lock, int change)
{
	atomic_fetch_add(waiters_of(lock), change);
}

bool hw_has_waiters(const volatile void *lock)
{
	return atomic_load_explicit(waiters_of(lock), memory_order_relaxed) > 0;
}
