#include "analysis/view_list.h"

const struct hw_view *const hw_views[] = {
	&hw_summary_view,	&hw_functions_view, &hw_tree_view,
	&hw_callers_view,	&hw_threads_view,   &hw_processes_view,
	&hw_modules_view,	&hw_waits_view,	    &hw_locks_view,
	&hw_critical_path_view, &hw_what_if_view,   &hw_lines_view,
	&hw_asm_view,		&hw_tasks_view,	    &hw_regions_view,
	&hw_markers_view,	&hw_counters_view,  NULL,
};
