/** @file Every view. A new one is a file in views/, and a name here and in the list. */
#pragma once
#include "analysis/table/view.h"

extern const struct hw_view hw_summary_view, hw_functions_view, hw_tree_view, hw_callers_view,
	hw_threads_view, hw_processes_view, hw_modules_view, hw_waits_view, hw_lines_view,
	hw_asm_view, hw_tasks_view, hw_regions_view, hw_markers_view, hw_counters_view,
	hw_locks_view, hw_critical_path_view, hw_what_if_view;
/** In the order in which help lists them. Ends with NULL. */
extern const struct hw_view *const hw_views[];
