#include "result/kinds.h"

#include "base/vector.h"

#define EXCLUSION .is_exclusion = true, .may_be_held = true
#define OPENMP_MEETING .is_openmp_meeting = true, .has_no_object = true, .spins = true

static const struct hw_lock_traits locks[] = {
	[HW_LOCK_MUTEX] = {"mutex", EXCLUSION},
	[HW_LOCK_RWLOCK] = {"rwlock", EXCLUSION},
	[HW_LOCK_SPINLOCK] = {"spinlock", EXCLUSION, .spins = true},
	[HW_LOCK_CONDITION] = {.name = "condition"},
	[HW_LOCK_BARRIER] = {.name = "barrier"},
	[HW_LOCK_SEMAPHORE] = {"semaphore", .may_be_held = true, .is_posted = true},
	[HW_LOCK_JOIN] = {"join", .has_no_object = true},
	[HW_LOCK_FUTEX] = {"futex", .may_be_held = true},
	[HW_LOCK_USER] = {"user", EXCLUSION, .spins = true},
	[HW_LOCK_CRITICAL] = {"critical", EXCLUSION, .spins = true},
	[HW_LOCK_OMP_LOCK] = {"omp_lock", EXCLUSION, .spins = true},
	[HW_LOCK_OMP_BARRIER] = {"barrier", OPENMP_MEETING},
	[HW_LOCK_OMP_TASKS] = {"taskwait", OPENMP_MEETING},
	[HW_LOCK_TEAM] = {"pool", OPENMP_MEETING},
	[HW_LOCK_GIL] = {"mutex", EXCLUSION},
	[HW_LOCK_EVENT] = {"event", .may_be_held = true, .is_posted = true},
};
_Static_assert(HW_COUNT(locks) == HW_LOCK_KIND_COUNT, "a kind of lock has no row");

static const struct hw_wait_traits waits[] = {
	[HW_WAIT_OTHER] = {.name = "other"},
	[HW_WAIT_SLEEP] = {.name = "sleep"},
	[HW_WAIT_FILE] = {"file", .awaits_device = true},
	[HW_WAIT_SOCKET] = {"socket", .takes_messages = true},
	[HW_WAIT_PIPE] = {"pipe", .takes_messages = true},
	[HW_WAIT_TERMINAL] = {"terminal", .awaits_device = true},
	[HW_WAIT_POLL] = {"poll", .takes_messages = true},
	[HW_WAIT_CHILD] = {"child", .awaits_child = true},
	[HW_WAIT_FUTEX] = {"futex", .awaits_thread = true},
	[HW_WAIT_SIGNAL] = {"signal", .awaits_child = true, .takes_messages = true},
	[HW_WAIT_FAULT] = {"fault", .awaits_device = true},
};
_Static_assert(HW_COUNT(waits) == HW_WAIT_KIND_COUNT, "a kind of wait has no row");

const struct hw_lock_traits *hw_lock_traits(unsigned kind)
{
	static const struct hw_lock_traits unknown = {.name = "other"};
	return kind < HW_COUNT(locks) ? &locks[kind] : &unknown;
}

const struct hw_wait_traits *hw_wait_traits(unsigned kind)
{
	return &waits[kind < HW_COUNT(waits) ? kind : HW_WAIT_OTHER];
}
