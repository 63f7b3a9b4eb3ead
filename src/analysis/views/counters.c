#include "analysis/table/groups.h"
#include "analysis/views/marks.h"

struct counter {
	const struct hw_counter_value *last;
	uint64_t count;
	double least, most, total;
	uint32_t task;
};

static void add_row(const struct hw_selection *selection, const struct counter *counter,
		    struct hw_table *table)
{
	hw_table_add_row(table, HW_NONE);
	hw_table_set_text(table, HW_COLUMN_COUNTER,
			  hw_label_name(&selection->profile->calls, counter->last->label));
	hw_table_set_text(table, HW_COLUMN_DOMAIN,
			  hw_label_domain(&selection->profile->calls, counter->last->label));
	hw_table_set_number(table, HW_COLUMN_COUNT_OF, (double)counter->count);
	hw_table_set_number(table, HW_COLUMN_LEAST_VALUE, counter->least);
	hw_table_set_number(table, HW_COLUMN_MEAN_VALUE, counter->total / (double)counter->count);
	hw_table_set_number(table, HW_COLUMN_MOST_VALUE, counter->most);
	hw_table_set_number(table, HW_COLUMN_LAST_VALUE, counter->last->value);
	hw_emit_thread(selection->profile, counter->last->thread, table);
	hw_emit_task(selection, counter->task, table);
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_selection *selection = query->selection;
	const struct hw_profile *profile = selection->profile;
	struct hw_interner keys = {0};
	HW_AUTO_VEC(struct counter) counters = {0};
	hw_vec_each(value, &profile->annotations.counter_values) {
		if (!hw_is_counter_selected(selection, value))
			continue;
		uint32_t task = hw_counter_task(profile, value);
		const struct hw_label_row *label = &hw_stored_labels(profile)->at[value->label];
		uint64_t key[] = {hw_pair(label->name, label->domain),
				  hw_thread_key(query, value->thread), hw_task_key(query, task)};
		uint32_t id = hw_intern_bytes(&keys, key, sizeof(key));
		if (id >= counters.count)
			hw_vec_push(&counters, (struct counter){.least = value->value,
								.most = value->value,
								.task = task});
		struct counter *counter = &counters.at[id];
		counter->last = value;
		counter->count++;
		counter->total += value->value;
		counter->least = HW_MIN(counter->least, value->value);
		counter->most = HW_MAX(counter->most, value->value);
	}
	hw_vec_each(counter, &counters)
		add_row(selection, counter, table);
	hw_interner_deinit(&keys);
}

static const enum hw_column_id columns[] = {
	HW_COLUMN_COUNTER,    HW_COLUMN_COUNT_OF,   HW_COLUMN_LEAST_VALUE, HW_COLUMN_MEAN_VALUE,
	HW_COLUMN_MOST_VALUE, HW_COLUMN_LAST_VALUE, HW_COLUMN_DOMAIN,	   HW_END_OF_COLUMNS};

const struct hw_view hw_counters_view = {
	.name = "counters",
	.row_meaning = "a counter, over the values that it was given",
	.example = "--time 2:5",
	.columns = columns,
	.text_columns = columns,
	.sort = HW_COLUMN_COUNTER,
	.tie_breaker = HW_COLUMN_DOMAIN,
	.refused_keys =
		1U << HW_BY_LOCK | 1U << HW_BY_REGION | 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.needs = HW_DROPPED_TASKS,
	.when_empty = "The program set no counter. Set them with hotwait.h or with ITT.",
	.fill = fill,
};
