/** @file Writes a selection as one HTML file that needs nothing else (docs/page.md). */
#pragma once
#include "analysis/table/view.h"
#include "base/buffer.h"

enum { HW_USUAL_DETAIL = 1250000 };

struct hw_page_options {
	uint32_t detail; ///< About how many samples, and how many tasks, are kept one by one.
	bool no_source;
};

struct hw_page_contents {
	size_t source_files;
	double bin_ns; ///< How coarsely it was thinned, or 0.
};

/** The query's selection is split by task. */
struct hw_page_contents hw_write_page(const struct hw_query *query, struct hw_page_options options,
				      hw_buffer *to);
