/** @file Allocation that cannot fail (out of memory ends the tool), and scope guards. */
#pragma once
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

/** Zeroed memory, never NULL. */
void *hw_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
#define hw_new(type) ((type *)hw_calloc(1, sizeof(type)))
#define hw_new_array(type, count) ((type *)hw_calloc(count, sizeof(type)))
/** An array of ids, each HW_NONE. */
uint32_t *hw_new_ids(size_t count) __attribute__((returns_nonnull));

void *hw_realloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/** For memory from malloc; those above do it. Page faults are most of the cost of a large table. */
void *hw_with_huge_pages(void *memory);
/** From now on, freeing a large table gives its memory back at once. */
void hw_keep_large_tables_apart(void);
/** Frees the whole pages among the first bytes of an allocation, which lose their contents. */
void hw_give_back(void *memory, size_t size);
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

/** Closes a descriptor unless it is negative, keeping errno. */
void hw_closep(int *fd);
