#include "analysis/table/groups.h"
#include "analysis/table/metadata.h"
#include "analysis/views/marks.h"

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_selection *selection = query->selection;
	const struct hw_profile *profile = selection->profile;
	for (uint32_t id = 0; id < profile->annotations.markers.count; id++) {
		const struct hw_marker *marker = &profile->annotations.markers.at[id];
		if (!hw_is_marker_selected(selection, marker))
			continue;
		hw_table_add_row(table, HW_NONE);
		hw_table_set_time(table, HW_COLUMN_TIME, (double)marker->begin);
		hw_table_set_text(table, HW_COLUMN_NAME, marker->name);
		hw_table_set_text(table, HW_COLUMN_DOMAIN, marker->domain);
		if (marker->thread != HW_NONE)
			hw_emit_thread(profile, marker->thread, table);
		if (marker->has_duration)
			hw_table_set_time(table, HW_COLUMN_DURATION,
					  (double)(marker->end - marker->begin));
		hw_emit_task(selection, hw_marker_task(profile, marker), table);
		hw_emit_metadata(profile, HW_OF_MARKER, id, table);
	}
}

const struct hw_view hw_markers_view = {
	.name = "markers",
	.row_meaning = "a mark or an ITT event",
	.example = "--time 2:",
	.columns = HW_COLUMN_LIST(HW_COLUMN_TIME, HW_COLUMN_NAME, HW_COLUMN_DOMAIN,
				  HW_COLUMN_THREAD, HW_COLUMN_DURATION, HW_COLUMN_METADATA),
	.text_columns = HW_COLUMN_LIST(HW_COLUMN_TIME, HW_COLUMN_NAME, HW_COLUMN_THREAD,
				       HW_COLUMN_DURATION, HW_COLUMN_METADATA),
	.sort = HW_COLUMN_TIME,
	.tie_breaker = HW_COLUMN_NAME,
	.refused_keys =
		1U << HW_BY_LOCK | 1U << HW_BY_REGION | 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.needs = HW_DROPPED_TASKS,
	.when_empty = "Nothing was marked. Add marks with hotwait.h, with ITT, or with `hotwait "
		      "control mark NAME`.",
	.shows_metadata = true,
	.fill = fill,
};
