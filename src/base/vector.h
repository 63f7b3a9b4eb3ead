/** @file Growable arrays. A zeroed one is empty; growing one moves its items. */
#pragma once
#include "base/memory.h"

#include <string.h>

#define HW_VEC(type)                    \
	struct {                        \
		type *at;               \
		size_t count, capacity; \
	}

/** Makes room for `wanted` items in all. */
#define hw_vec_reserve(vec, wanted)                                                      \
	((wanted) > (vec)->capacity                                                      \
		 ? (void)((vec)->at = hw_vec_grow((vec)->at, &(vec)->capacity, (wanted), \
						  sizeof(__typeof__(*(vec)->at))))       \
		 : (void)0)

/** Appends an item, which may be a compound literal and may read the vector. */
#define hw_vec_push(vec, ...)                                 \
	({                                                    \
		__typeof__(*(vec)->at) pushed_ = __VA_ARGS__; \
		hw_vec_reserve(vec, (vec)->count + 1);        \
		(void)((vec)->at[(vec)->count++] = pushed_);  \
	})

/** Appends an unset item and yields its address. Filling a wide one there spares a slow copy. */
#define hw_vec_add(vec) (hw_vec_reserve(vec, (vec)->count + 1), &(vec)->at[(vec)->count++])

/** Lengthens the vector to at least `wanted` items, filling each new one with `byte`. */
#define hw_vec_extend(vec, wanted, byte)                                                   \
	({                                                                                 \
		size_t wanted_ = (wanted);                                                 \
		if (wanted_ > (vec)->count) {                                              \
			hw_vec_reserve(vec, wanted_);                                      \
			memset((vec)->at + (vec)->count, byte,                             \
			       (wanted_ - (vec)->count) * sizeof(__typeof__(*(vec)->at))); \
			(vec)->count = wanted_;                                            \
		}                                                                          \
	})

/** Replaces the items of a vector that was copied by assignment with ones of its own. */
#define hw_vec_unshare(vec)                                                                     \
	((void)((vec)->at = hw_copy((vec)->at, (vec)->count * sizeof(__typeof__(*(vec)->at)))), \
	 (void)((vec)->capacity = (vec)->count))

#define hw_vec_last(vec) (&(vec)->at[(vec)->count - 1])

#define hw_vec_each(item, vec)                         \
	for (__typeof__(*(vec)->at) *item = (vec)->at; \
	     (vec)->count && item < (vec)->at + (vec)->count; item++)

#define hw_vec_sort(vec, compare)                                                          \
	((vec)->count > 1                                                                  \
		 ? qsort((vec)->at, (vec)->count, sizeof(__typeof__(*(vec)->at)), compare) \
		 : (void)0)

#define hw_vec_deinit(vec) \
	(free((void *)(vec)->at), (vec)->at = NULL, (void)((vec)->count = (vec)->capacity = 0))

/**
 * For a pass that reads a vector for the last time: now and then gives back the memory of the items
 * before `index`, which are then lost. Call it with each index in turn.
 */
#define hw_vec_shed(vec, index)              \
	((index) % HW_SHED_EVERY || !(index) \
		 ? (void)0                   \
		 : hw_give_back((vec)->at, (index) * sizeof(*(vec)->at)))
enum { HW_SHED_EVERY = 1 << 19 };

#define hw_vec_reverse(vec)                                                       \
	for (size_t low_ = 0, high_ = (vec)->count; low_ + 1 < high_--; low_++) { \
		__typeof__(*(vec)->at) moved_ = (vec)->at[low_];                  \
		(vec)->at[low_] = (vec)->at[high_];                               \
		(vec)->at[high_] = moved_;                                        \
	}

/** hw_vec_each, for a vector that may be far larger than the cache. */
#define hw_vec_each_far(item, vec)                     \
	for (__typeof__(*(vec)->at) *item = (vec)->at; \
	     (vec)->count && item < (vec)->at + (vec)->count; hw_read_ahead(++item))

/** For a vector sorted by `field`: how many items have `field <= value`. */
#define hw_vec_rank(vec, field, value)                              \
	({                                                          \
		size_t low_ = 0, high_ = (vec)->count;              \
		while (low_ < high_) {                              \
			size_t middle_ = low_ + (high_ - low_) / 2; \
			if ((vec)->at[middle_].field <= (value))    \
				low_ = middle_ + 1;                 \
			else                                        \
				high_ = middle_;                    \
		}                                                   \
		low_;                                               \
	})

/** hw_vec_rank, but quick where a call site asks each time for a little more than the last. */
#define hw_vec_rank_near(vec, field, value)                                                      \
	({                                                                                       \
		enum { FEW_ = 8 };                                                               \
		static _Thread_local size_t last_;                                               \
		size_t count_ = (vec)->count, from_ = count_ > FEW_ ? HW_MIN(last_, count_) : 0; \
		size_t rank_ = from_;                                                            \
		while (rank_ < count_ && rank_ <= from_ + FEW_ &&                                \
		       (vec)->at[rank_].field <= (value))                                        \
			rank_++;                                                                 \
		if (rank_ > from_ + FEW_ || (rank_ && (vec)->at[rank_ - 1].field > (value)))     \
			rank_ = hw_vec_rank(vec, field, value);                                  \
		count_ > FEW_ ? last_ = rank_ : rank_;                                           \
	})

/** Frees any HW_VEC when its scope ends: its items' pointer is its first member. */
#define HW_AUTO_VEC(type) HW_AUTO_FREE HW_VEC(type)

/** -1, 0 or 1, for a comparison function. */
#define HW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef HW_VEC(uint32_t) hw_ids;
typedef HW_VEC(const char *) hw_texts;

static inline void *hw_vec_grow(const void *items, size_t *capacity, size_t wanted, size_t size)
{
	size_t more = HW_MAX(wanted, *capacity + *capacity / 2 + 8);
	void *grown = hw_realloc((void *)items, more, size);
	*capacity = more; // Only now: a guard's last resort may yet use the vector.
	return grown;
}
