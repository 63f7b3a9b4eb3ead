/**
 * @file Exports the wrappers of libc's functions, and finds the definition that each caller would
 * have got without us.
 *
 * A function may have several versions, and a caller is bound to the one that it was linked with.
 * The wrapper is exported as the newest. Each older version is a jump: to the wrapper if the next
 * library gives both versions one address, and else straight to that library's older function,
 * whose arguments may have another layout. A version that is not listed passes us by.
 */
#pragma once
#include "runtime/events/connection.h"
#include "runtime/x86_64/entries.h"

#include <errno.h>
#include <string.h>

struct hw_next {
	void *_Atomic function; ///< NULL until it is found.
	const char *name, *version;
};

struct hw_older_version {
	void *target; ///< First, for the jump. It starts as code that looks for the target.
	const char *version;
	struct hw_next *newest;
	void *wrapper;
};

/** If no library has it, gives a function that fails with ENOSYS. */
void *hw_look_up_next(struct hw_next *next) __attribute__((cold));
/** Returns its target. */
void *hw_bind_older(struct hw_older_version *older);
HW_HIDDEN void hw_bind_older_and_jump(void);

static inline void *hw_find_next(struct hw_next *next)
{
	void *function = atomic_load_explicit(&next->function, memory_order_relaxed);
	return __builtin_expect(function != NULL, 1) ? function : hw_look_up_next(next);
}

#define HW_REAL(name) ((__typeof__(&(name)))hw_find_next(&real_##name))
/** Ends a wrapper with the call `real` if the runtime stands aside. */
#define HW_PASS_ON_IF_ASIDE(real) \
	if (!hw_channel())        \
	return real

// clang-format off
#define HW_FOR_OLDER(X, name, ...) \
	HW_FOURTH(__VA_ARGS__, HW_TWO_OLDER, HW_ONE_OLDER, HW_NO_OLDER, )(X, name, __VA_ARGS__)
#define HW_FOURTH(a, b, c, fourth, ...) fourth
#define HW_NO_OLDER(X, name, newest)
#define HW_ONE_OLDER(X, name, newest, older) X(name, 1, older)
#define HW_TWO_OLDER(X, name, newest, older, oldest) X(name, 1, older) X(name, 2, oldest)

#define HW_EXPORT_OLDER(name, n, version) \
	__attribute__((used)) static struct hw_older_version older_##name##_##n = { \
		hw_bind_older_and_jump, "GLIBC_" #version, &real_##name, (void *)name}; \
	HW_DEFINE_JUMP("hw_entry_" #name "_" #n, "older_" #name "_" #n) \
	__asm__(".symver hw_entry_" #name "_" #n ", " #name "@GLIBC_" #version);
#define HW_EXPORT_AS(at, name, newest, ...) \
	static struct hw_next real_##name = {NULL, #name, "GLIBC_" #newest}; \
	__asm__(".symver " #name ", " #name at "GLIBC_" #newest); \
	HW_FOR_OLDER(HW_EXPORT_OLDER, name, newest, ##__VA_ARGS__)
#define HW_EXPORT_VERSIONS(name, ...) HW_EXPORT_AS("@@@", name, __VA_ARGS__)
#define HW_BIND_OLDER(name, n, version) hw_bind_older(&older_##name##_##n);
#define HW_FIND_VERSIONS(name, ...) \
	hw_find_next(&real_##name); \
	HW_FOR_OLDER(HW_BIND_OLDER, name, __VA_ARGS__)
// clang-format on

/**
 * For the wrappers that a file defines. `LIST(X)` gives `X(name, versions...)` for each, with all
 * of glibc's versions, newest first. They are looked up at load: later, a thread that is being
 * waited for may hold the loader's lock. A function that glibc 2.28 lacks needs recent.h.
 */
#define HW_WRAP(LIST)                                           \
	LIST(HW_EXPORT_VERSIONS)                                \
	__attribute__((constructor)) static void find_all(void) \
	{                                                       \
		LIST(HW_FIND_VERSIONS)                          \
	}
