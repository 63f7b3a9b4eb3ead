/**
 * @file Spreads a list of like steps over the cores. Work within a step gets only the cores that
 * other work leaves idle, as they become so.
 */
#pragma once
#include <stddef.h>

/** Calls `step` for each index below `count`, on several threads at once. Low ones start first. */
void hw_work_on_each(size_t count, void (*step)(void *context, size_t index), void *context);

/**
 * Calls `make` for each index below `count`, on several threads at once, and `take` with what it
 * made, one at a time and in order. So no more is in memory at once than there are threads.
 */
void hw_work_in_order(size_t count, void *(*make)(void *context, size_t index),
		      void (*take)(void *context, size_t index, void *made), void *context);

/** The same on no more than `most` threads, however many cores there are. */
void hw_work_in_order_on(size_t most, size_t count, void *(*make)(void *context, size_t index),
			 void (*take)(void *context, size_t index, void *made), void *context);

enum { HW_PARTS = 8 };

/** The items from `begin` to before `end`. */
struct hw_part {
	size_t index, begin, end;
};

/**
 * hw_work_in_order for HW_PARTS even parts of `count` items. There are as many on any machine, so
 * sums are rounded alike. `take` may be NULL.
 */
void hw_work_in_parts(size_t count, void *(*make)(void *context, struct hw_part part),
		      void (*take)(void *context, struct hw_part part, void *made), void *context);

/** Calls the two, at once if there is a core for each. */
void hw_work_on_both(void (*first)(void *context), void (*second)(void *context), void *context);
