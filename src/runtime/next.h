/** @file Finds the definition that the program would have called without us. */
#pragma once
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

static inline void *hw_find_next(void *_Atomic *cache, const char *name)
{
	void *function = atomic_load_explicit(cache, memory_order_relaxed);
	if (!function) {
		int saved_errno = errno;
		function = dlsym(RTLD_NEXT, name);
		atomic_store_explicit(cache, function, memory_order_relaxed);
		errno = saved_errno;
	}
	return function;
}

/** The file declares `static void *_Atomic real_NAME`. */
#define HW_REAL(name) ((__typeof__(&(name)))hw_find_next(&real_##name, #name))
