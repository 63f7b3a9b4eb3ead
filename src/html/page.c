#include "html/code_sheets.h"
#include "html/document.h"
#include "html/lock_sheets.h"
#include "html/mark_sheets.h"
#include "html/run_sheets.h"
#include "html/source_sheets.h"
#include "html/task_sheets.h"
#include "html/time_sheets.h"
#include "html/wake_sheet.h"
#include "html/what_if_sheets.h"

struct hw_page_contents hw_write_page(const struct hw_query *query, struct hw_page_options options,
				      hw_buffer *to)
{
	const struct hw_profile *profile = query->selection->profile;
	HW_AUTO_FREE uint32_t *task_rows = hw_new_ids(profile->annotations.tasks.count);
	HW_AUTO_FREE double *node_ns = hw_new_array(double, profile->calls.nodes.count);
	struct hw_builder builder = {query,   query->selection,	      profile,
				     options, .task_rows = task_rows, .node_ns = node_ns};
	// The order matters: each may use what those before it have left in the builder.
	hw_add_task_sheets(&builder);
	hw_add_mark_sheets(&builder);
	hw_add_time_sheets(&builder);
	hw_add_lock_sheets(&builder);
	hw_add_wake_sheet(&builder);
	hw_add_what_if_sheets(&builder);
	hw_add_code_sheets(&builder);
	hw_add_source_sheets(&builder);
	hw_add_run_sheets(&builder);
	hw_vec_deinit(&builder.site_files);
	hw_write_document(&builder.book, "main.js", to);
	return (struct hw_page_contents){builder.source_files, builder.book.widest_bin_ns};
}
