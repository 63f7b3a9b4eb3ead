/** @file ITT's locks of the program's own making. Their calls need not pair up. */
#include "runtime/events/sync.h"
#include "runtime/itt/itt.h"

#define USER(lock) HW_SYNC_CALL(lock, HW_A_USER, false)

static HW_THREAD_LOCAL const void *awaited;

void hw_itt_sync_create(const void *lock, const char *type, const char *name, int attribute)
{
	hw_sync_send(HW_ON_INIT, USER(lock), 0);
	if (name && *name)
		hw_sync_name(USER(lock), 1, name);
}

void hw_itt_sync_rename(const void *lock, const char *name)
{
	hw_sync_name(USER(lock), 1, name);
}

void hw_itt_sync_destroy(const void *lock)
{
	hw_sync_send_bare(HW_ON_DESTROY, USER(lock));
}

static void end_wait(const void *lock, bool succeeded)
{
	if (!lock || awaited != lock)
		return;
	hw_sync_waited(USER(lock), succeeded);
	hw_waiters_add(lock, -1);
	awaited = NULL;
}

void hw_itt_sync_prepare(const void *lock)
{
	if (!lock || awaited == lock) // A spin loop may say so in each round.
		return;
	end_wait(awaited, false);
	awaited = lock;
	hw_waiters_add(lock, 1);
	hw_sync_wait(USER(lock), NULL, 0);
}

void hw_itt_sync_acquired(const void *lock)
{
	end_wait(lock, true);
	if (lock && !hw_sync_is_held(lock))
		HW_TAKEN(lock);
}

void hw_itt_sync_cancel(const void *lock)
{
	end_wait(lock, false);
}

void hw_itt_sync_releasing(const void *lock)
{
	struct hw_releasing release = hw_sync_releasing(lock, hw_has_waiters(lock));
	hw_sync_released(USER(lock), &release);
}
