/** @file Finds the definition that the program would have called without us. */
#pragma once
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

/** Some functions have an old version for another layout, which an older dlsym would give. */
__attribute__((noinline, cold, unused)) static void *hw_look_up_next(const char *name)
{
	int saved_errno = errno;
	void *function = dlsym(RTLD_NEXT, name);
	if (strncmp(name, "pthread_cond_", strlen("pthread_cond_")) == 0 &&
	    strcmp(name, "pthread_cond_clockwait") != 0 &&
	    function == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
		function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
	errno = saved_errno;
	return function;
}

static inline void *hw_find_next(void *_Atomic *cache, const char *name)
{
	void *function = atomic_load_explicit(cache, memory_order_relaxed);
	if (__builtin_expect(!function, 0))
		atomic_store_explicit(cache, function = hw_look_up_next(name),
				      memory_order_relaxed);
	return function;
}

/** The file declares `static void *_Atomic real_NAME`. */
#define HW_REAL(name) ((__typeof__(&(name)))hw_find_next(&real_##name, #name))

#define HW_DECLARE_REAL(name) static void *_Atomic real_##name;
#define HW_FIND_REAL(name) (void)HW_REAL(name);
/**
 * Declares the names that `LIST(X)` gives. A later look-up would need the loader's lock, which a
 * thread that is being waited for may hold.
 */
#define HW_FIND_AT_LOAD(LIST)                                   \
	LIST(HW_DECLARE_REAL)                                   \
	__attribute__((constructor)) static void find_all(void) \
	{                                                       \
		LIST(HW_FIND_REAL)                              \
	}
