/** @file What hotwait is busy with, for whoever shows it. Any thread may call these. */
#pragma once
#include <stddef.h>

struct hw_progress {
	const char *step; ///< NULL while there is nothing to show.
	size_t done, total;
};

/** `step` is a literal such as "naming functions", or NULL. `total` is 0 if unknown. */
void hw_progress_begin(const char *step, size_t total);
void hw_progress_add(size_t done);
struct hw_progress hw_progress_now(void);
