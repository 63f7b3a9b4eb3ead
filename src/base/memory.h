/** @file Allocation that cannot fail (out of memory ends the tool), and scope guards. */
#pragma once
#include "base/os/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define HW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HW_MAX(a, b) ((a) > (b) ? (a) : (b))
#define HW_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

/** "No such id", for every dense 32-bit id. */
#define HW_NONE UINT32_MAX

#define hw_cleanup(fn) __attribute__((cleanup(fn)))
#define HW_AUTO_FREE hw_cleanup(hw_freep)

/** Yields a pointer and leaves NULL in its place, so that its guard does nothing. */
#define hw_move(pointer)                                \
	({                                              \
		__typeof__(pointer) moved_ = (pointer); \
		(pointer) = NULL;                       \
		moved_;                                 \
	})

/** For a program that has duties left when memory runs out. Any thread may call these. */
struct hw_memory_guard {
	/** If it returns, the tool ends as without a guard. It may be called while it runs. */
	void (*last_resort)(void);
	/** Where a limit kills rather than refuses: whether so many more bytes are safe to take. */
	bool (*admits)(size_t size);
};

/** `guard` is borrowed, or NULL for none. */
void hw_guard_memory(const struct hw_memory_guard *guard);
void hw_out_of_memory(void) __attribute__((noreturn));
/** Before filling memory that did not come from the functions below. */
void hw_admit_memory(size_t size);

/**
 * For a library's call that yields NULL or false both for bad input and for lack of memory. The
 * latter ends the tool, so that it never passes for the former.
 */
#define hw_given_memory(call)                   \
	({                                      \
		errno = 0;                      \
		__auto_type given_ = (call);    \
		if (!given_ && errno == ENOMEM) \
			hw_out_of_memory();     \
		given_;                         \
	})

/** Zeroed memory, never NULL. */
void *hw_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
#define hw_new(type) ((type *)hw_calloc(1, sizeof(type)))
#define hw_new_array(type, count) ((type *)hw_calloc(count, sizeof(type)))
/** An array of ids, each HW_NONE. */
uint32_t *hw_new_ids(size_t count) __attribute__((returns_nonnull));

void *hw_realloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/** NULL if `size` is 0. */
void *hw_copy(const void *bytes, size_t size);
char *hw_strdup(const char *text) __attribute__((returns_nonnull));
char *hw_format(const char *format, ...) HW_PRINTF(1, 2) __attribute__((returns_nonnull));
char *hw_vformat(const char *format, va_list args) HW_PRINTF(1, 0) __attribute__((returns_nonnull));

/** For each step through a large table: the processor by itself does not read far enough ahead. */
static inline void hw_read_ahead(const void *item)
{
	__builtin_prefetch((const char *)item + 3072);
}

static inline void hw_freep(void *pointer)
{
	free(*(void **)pointer);
}
