#include "runtime/linux/interpose/next.h"

#include "runtime/linux/interpose/dynamic_symbols.h"

HW_DEFINE_SWITCH("hw_bind_older_and_jump", hw_bind_older)

/** Only a weak reference, or dlsym, can reach a wrapper of what no library has. */
static long is_missing(void)
{
	errno = ENOSYS;
	return -1;
}

void *hw_look_up_next(struct hw_next *next)
{
	void *function = hw_next_function(next->name, next->version);
	// On an older glibc, a caller that names no version means whichever is the default there.
	function = function ? function : hw_next_function(next->name, NULL);
	if (!function)
		return is_missing; // The library may yet be loaded.
	atomic_store_explicit(&next->function, function, memory_order_relaxed);
	return function;
}

void *hw_bind_older(struct hw_older_version *older)
{
	void *function = hw_next_function(older->newest->name, older->version);
	if (!function)
		return hw_find_next(older->newest);
	function = function == hw_find_next(older->newest) ? older->wrapper : function;
	__atomic_store_n(&older->target, function, __ATOMIC_RELAXED);
	return function;
}
