#include "analysis/diff/diff_views.h"

#include "analysis/view_list.h"

#define METRICS(...)                                \
	(const struct hw_metric[])                  \
	{                                           \
		__VA_ARGS__,                        \
		{                                   \
			.column = HW_END_OF_COLUMNS \
		}                                   \
	}
#define VERDICT                                                                             \
	HW_COLUMN_OLD, HW_COLUMN_NEW, HW_COLUMN_CHANGE, HW_COLUMN_PERCENT, HW_COLUMN_NOISE, \
		HW_COLUMN_SIGNIFICANT, HW_COLUMN_SUMMED
#define COUNTS HW_COLUMN_OLD_COUNT, HW_COLUMN_NEW_COUNT
#define TEXT(name, ...)                                                                         \
	HW_COLUMN_LIST(HW_COLUMN_CHANGE, HW_COLUMN_PERCENT, name, HW_COLUMN_OLD, HW_COLUMN_NEW, \
		       HW_COLUMN_NOISE, HW_COLUMN_SUMMED, __VA_ARGS__)
#define KEY(name) (1U << HW_BY_##name)

static const struct hw_metric of_instances[] = {
	{HW_COLUMN_TOTAL, .noise = HW_INSTANCES_SUM},
	{HW_COLUMN_MEAN, .noise = HW_INSTANCES_MEAN},
	{.column = HW_END_OF_COLUMNS},
};

const struct hw_diff_view hw_functions_diff = {
	.view =
		{
			.name = "functions",
			.row_meaning =
				"a function, compared by wall_self, or else wall, cpu_self or cpu",
			.example = "main.hw branch.hw --metric cpu_self --fail-above 10",
			.columns =
				HW_COLUMN_LIST(HW_COLUMN_FUNCTION, HW_COLUMN_MODULE, HW_COLUMN_FILE,
					       HW_COLUMN_LINE, VERDICT, HW_COLUMN_OLD_NAME),
			.text_columns = TEXT(HW_COLUMN_FUNCTION, HW_COLUMN_OLD_NAME,
					     HW_COLUMN_MODULE, HW_COLUMN_FILE, HW_COLUMN_LINE),
			.refused_keys = KEY(INSTANCE),
		},
	.source = &hw_functions_view,
	.names = HW_COLUMN_LIST(HW_COLUMN_FUNCTION),
	.metrics = METRICS({HW_COLUMN_WALL_SELF, .noise = HW_SAMPLED},
			   {HW_COLUMN_WALL, HW_SAMPLED, .has_callees = true},
			   {HW_COLUMN_CPU_SELF, .noise = HW_SAMPLED},
			   {HW_COLUMN_CPU, HW_SAMPLED, .has_callees = true}),
};

static const struct hw_diff_view tasks = {
	.view =
		{
			.name = "tasks",
			.row_meaning = "a task under its parents, compared by total, or else mean",
			.example = "--metric mean --task frame",
			.columns = HW_COLUMN_LIST(HW_COLUMN_TASK, HW_COLUMN_DOMAIN,
						  HW_COLUMN_NODE_PATH, VERDICT, COUNTS),
			.text_columns = TEXT(HW_COLUMN_NODE_PATH, COUNTS, HW_COLUMN_DOMAIN),
			.own_keys = KEY(TASK),
			.refused_keys = KEY(INSTANCE) | KEY(LOCK) | KEY(REGION) | KEY(FUNCTION) |
					KEY(MODULE),
		},
	.source = &hw_tasks_view,
	.names = HW_COLUMN_LIST(HW_COLUMN_NODE_PATH, HW_COLUMN_DOMAIN),
	.metrics = of_instances,
};

static const struct hw_diff_view locks = {
	.view =
		{
			.name = "locks",
			.row_meaning = "a contended lock, compared by waited",
			.example = "--group-by holder",
			.columns = HW_COLUMN_LIST(HW_COLUMN_LOCK, HW_COLUMN_KIND, HW_COLUMN_MODULE,
						  HW_COLUMN_FILE, HW_COLUMN_LINE, VERDICT, COUNTS),
			.text_columns =
				TEXT(HW_COLUMN_LOCK, COUNTS, HW_COLUMN_FILE, HW_COLUMN_LINE),
			.refused_keys = KEY(INSTANCE) | KEY(REGION),
			.has_holders = true,
		},
	.source = &hw_locks_view,
	// A mutex that has become a read-write lock is worth comparing, so the kind is no part.
	.names = HW_COLUMN_LIST(HW_COLUMN_LOCK),
	.metrics = METRICS({HW_COLUMN_WAITED, .noise = HW_CHANCE_EVENTS}),
};

static const struct hw_diff_view regions = {
	.view =
		{
			.name = "regions",
			.row_meaning = "a parallel region, a barrier's phase or a frame, compared "
				       "by total, or else mean",
			.example = "before.hw after.hw --metric mean",
			.columns =
				HW_COLUMN_LIST(HW_COLUMN_REGION, HW_COLUMN_KIND, HW_COLUMN_DOMAIN,
					       HW_COLUMN_FILE, HW_COLUMN_LINE, VERDICT, COUNTS),
			.text_columns = TEXT(HW_COLUMN_REGION, COUNTS, HW_COLUMN_KIND,
					     HW_COLUMN_FILE, HW_COLUMN_LINE),
			.refused_keys = KEY(INSTANCE) | KEY(LOCK) | KEY(FUNCTION) | KEY(MODULE),
		},
	.source = &hw_regions_view,
	.names = HW_COLUMN_LIST(HW_COLUMN_REGION, HW_COLUMN_KIND, HW_COLUMN_DOMAIN),
	.metrics = of_instances,
};

const struct hw_view *const hw_diff_views[] = {&hw_functions_diff.view, &tasks.view, &locks.view,
					       &regions.view, NULL};

void hw_add_naming_columns(const struct hw_diff_terms *terms, hw_column_ids *ret)
{
	for (const enum hw_column_id *name = terms->view->names; *name != HW_END_OF_COLUMNS; name++)
		hw_vec_push(ret, *name);
	for (enum hw_group_key key = 0; key < HW_GROUP_KEY_COUNT; key++)
		if (terms->group_by & ~terms->view->source->own_keys & 1U << key)
			hw_vec_push(ret, key == HW_BY_TASK ? HW_COLUMN_TASK_PATH
							   : hw_group_columns[key]);
}
