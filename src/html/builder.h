/** @file What the files that fill the page's sheets share. page/data.js describes each sheet. */
#pragma once
#include "analysis/sums/tally.h"
#include "html/page.h"
#include "html/sheet.h"

struct hw_builder {
	const struct hw_query *query;
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	struct hw_page_options options;
	struct hw_book book;
	uint32_t *task_rows; ///< By task: its row, or one just like it; or HW_NONE.
	double *node_ns;     ///< By node: the selected wall and CPU time at and below it.
	hw_ids site_files;   ///< With repeats: each file in which a lock or a task is made.
	size_t source_files;
};

static inline double hw_text(struct hw_builder *builder, const char *text)
{
	return hw_book_text(&builder->book, text);
}

static inline double hw_stored_string(struct hw_builder *builder, uint32_t string)
{
	return hw_text(builder, hw_profile_text(builder->profile, string));
}

/** The row of the task that a thread's instant belongs to. */
static inline double hw_task_row_at(const struct hw_builder *builder, uint32_t thread,
				    uint64_t time)
{
	uint32_t task = hw_task_at(&builder->profile->annotations, thread, time);
	return hw_id(task == HW_NONE ? HW_NONE : builder->task_rows[task]);
}

/**
 * Fills a sheet that can be thinned, with a share of the page's detail, and adds it to the book.
 */
void hw_add_thinned(struct hw_builder *builder, struct hw_sheet *sheet, uint32_t share,
		    hw_fill_fn *fill, void *context);
/** Notes that the page links to a file, and returns its text. */
double hw_site_file(struct hw_builder *builder, uint32_t file);
/** "size = 3, name = a". */
double hw_metadata_text(struct hw_builder *builder, enum hw_metadata_owner kind, uint32_t owner);
/** What the page calls a type of column. */
const char *hw_unit_of(enum hw_column_type type);
