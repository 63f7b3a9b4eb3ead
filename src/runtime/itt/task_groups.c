#include "runtime/itt/task_groups.h"

#include "runtime/events/annotate.h"
#include "runtime/events/stack.h"
#include "runtime/events/sync.h"

#include <string.h>

/** In stamps, so 4 to 16 µs. Tasks can be far shorter, and must not flood the channel. */
enum { BRIEF = 1 << 14 };

/**
 * A group's handle is the address of its slot. A group that a task opens has that address plus
 * one, and so needs no slot. The first slot is never taken, and stands for any group that has none.
 */
static _Atomic uint16_t slots[1024];
enum { FREE, GROUP, ALGORITHM };

static HW_THREAD_LOCAL struct {
	const void *frame; ///< Of the scheduler that runs the thread's outermost task, or NULL.
	uintptr_t group;   ///< Of that task; or of the last one, if its end was not sent.
	uint64_t entered;  ///< When that was last sent.
} own;

static void send_bare(enum hw_wire_action action, uintptr_t group)
{
	hw_sync_send_bare(action,
			  &(struct hw_sync_call){.lock = (const void *)group, .object = HW_A_TEAM});
}

/**
 * Events of one site and frame may share a stack. Here the site is always in TBB, so the frame is
 * varied by the words above it that could be return addresses. Most other pointers are aligned.
 */
static void send_with_stack(enum hw_wire_action action, const void *group, const void *site,
			    const uintptr_t *frame)
{
	enum { MOST_WORDS = 64, LOWEST_CODE = 1 << 22, ADDRESS_BITS = 47, NEAR_STACK = 1 << 20 };
	struct hw_wire_regs regs = {.sp = (uintptr_t)frame};
	size_t count = hw_stack_above(regs.sp);
	count = (count < HW_WIRE_MAX_STACK ? count : HW_WIRE_MAX_STACK) / sizeof(*frame);
	uint64_t hash = regs.sp;
	for (size_t i = 0; i < count && i < MOST_WORDS; i++)
		if (frame[i] % 16 && frame[i] >= LOWEST_CODE && !(frame[i] >> ADDRESS_BITS) &&
		    frame[i] - regs.sp + NEAR_STACK > 2 * (uintptr_t)NEAR_STACK)
			hash = hw_mix(hash, frame[i]);
	hw_sync_send(action, &(struct hw_sync_call){group, site, (const void *)hash, HW_A_TEAM, 0},
		     0);
}

static bool is_in_a_task(const void *frame)
{
	return (uintptr_t)frame < (uintptr_t)own.frame;
}

static void *caller_create(void)
{
	static const char prefix[] = "tbb_parallel_";
	if (is_in_a_task(HW_CALLERS_FRAME()) && own.group)
		return (void *)(own.group | 1);
	const char *name = hw_itt_last_group ? hw_itt_last_group->text : NULL;
	bool is_algorithm = name && strncmp(name, prefix, sizeof(prefix) - 1) == 0;
	hw_itt_last_group = NULL;
	for (size_t i = 1; i < sizeof(slots) / sizeof(*slots); i++) {
		if (atomic_load_explicit(&slots[i], memory_order_relaxed) ||
		    !atomic_compare_exchange_strong(&slots[i], &(uint16_t){FREE}, GROUP))
			continue;
		own.group = 0;
		send_with_stack(is_algorithm ? HW_ON_SHARE_OUT : HW_ON_OFFER,
				(const void *)&slots[i], __builtin_return_address(0),
				HW_CALLERS_FRAME());
		slots[i] = is_algorithm ? ALGORITHM : GROUP;
		return (void *)&slots[i];
	}
	return (void *)slots;
}

static void caller_destroy(void *handle)
{
	uintptr_t offset = (uintptr_t)handle - (uintptr_t)slots;
	if (!offset || offset >= sizeof(slots) || offset % sizeof(*slots))
		return;
	_Atomic uint16_t *slot = &slots[offset / sizeof(*slots)];
	// An algorithm ends in the call that began it.
	if (*slot == ALGORITHM)
		send_bare(HW_ON_JOIN, (uintptr_t)handle);
	else
		send_with_stack(HW_ON_JOIN, handle, __builtin_return_address(0),
				HW_CALLERS_FRAME());
	*slot = FREE;
}

/** It goes by frames and not by a count, since a task that throws is never left. */
static void callee_enter(void *handle)
{
	if (is_in_a_task(HW_CALLERS_FRAME()))
		return;
	own.frame = HW_CALLERS_FRAME();
	uintptr_t group = handle ? (uintptr_t)handle & ~(uintptr_t)1 : (uintptr_t)slots;
	uint64_t now = hw_stamp();
	if (group == own.group && now - own.entered < BRIEF)
		return;
	own.group = group;
	own.entered = now;
	send_bare(HW_ON_ENTER, group);
}

static void callee_leave(void *handle)
{
	if (is_in_a_task(HW_CALLERS_FRAME()))
		return;
	own.frame = NULL;
	if (!own.group || hw_stamp() - own.entered < BRIEF)
		return;
	own.group = 0;
	send_bare(HW_ON_TASK_DONE, 0);
}

const struct hw_itt_call *hw_itt_task_group_calls(int groups)
{
	enum { ALL_GROUPS = -1, STITCH_GROUP = 1 << 10 };
	static const struct hw_itt_call calls[] = {
		{"stack_caller_create", (void (*)(void))caller_create},
		{"stack_caller_destroy", (void (*)(void))caller_destroy},
		{"stack_callee_enter", (void (*)(void))callee_enter},
		{"stack_callee_leave", (void (*)(void))callee_leave},
		{0},
	};
	// LLVM's OpenMP asks for all, and its regions would count twice.
	return groups != ALL_GROUPS && groups & STITCH_GROUP ? calls : NULL;
}
