/** @file The tasks view: the tree of tasks by name, or of their single instances. */
#include "analysis/sums/durations.h"
#include "analysis/sums/tally.h"
#include "analysis/table/groups.h"
#include "analysis/table/metadata.h"
#include "base/clock.h"
#include "base/workers.h"
#include "profile/select/selection_time.h"

struct entry {
	uint32_t task; ///< One of its own, or of a descendant's ancestors.
	uint32_t key, thread_key, parent, thread;
	uint64_t group_count; ///< Instances that are groups, and so have no duration.
	double self_ns;
	struct hw_durations durations;
};

struct builder {
	const struct hw_selection *selection;
	const struct hw_annotations *all;
	bool by_instance;
	struct hw_query by_thread;
	struct hw_tally tally;
	struct hw_map numbers;	      ///< Of entries, by key and thread key.
	HW_VEC(struct entry) entries; ///< A parent comes before its children.
	hw_ids waiting;
	uint32_t *thread_keys; ///< By thread.
	uint32_t *last_entry; ///< By node, or HW_NONE. The next of its tasks is likely to share it.
};

static uint32_t key_of(const struct builder *builder, uint32_t task)
{
	return builder->by_instance ? task : builder->all->tasks.at[task].node;
}

/** Under a filter the tree starts at the tasks that it names. */
static uint32_t shown_parent(const struct builder *builder, uint32_t task)
{
	uint32_t parent = builder->all->tasks.at[task].parent;
	return hw_selection_has_task(builder->selection, parent) ? parent : HW_NONE;
}

static bool tasks_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	const struct builder *builder = context;
	for (uint32_t task = bucket->task; task != HW_NONE; task = shown_parent(builder, task))
		hw_vec_push(keys, key_of(builder, task));
	return true;
}

static uint32_t entry_of(struct builder *builder, uint32_t task, uint32_t thread)
{
	uint32_t entry = HW_NONE, thread_key = builder->thread_keys[thread];
	for (; task != HW_NONE &&
	       (entry = hw_map_get(&builder->numbers,
				   hw_pair(key_of(builder, task), thread_key))) == HW_NONE;
	     task = shown_parent(builder, task))
		hw_vec_push(&builder->waiting, task);
	while (builder->waiting.count) {
		task = builder->waiting.at[--builder->waiting.count];
		hw_vec_push(&builder->entries, (struct entry){.task = task,
							      .key = key_of(builder, task),
							      .thread_key = thread_key,
							      .parent = entry,
							      .thread = thread});
		entry = hw_map_number(&builder->numbers,
				      hw_pair(key_of(builder, task), thread_key));
	}
	return entry;
}

/** NULL if the task is not selected. Valid until the next call. */
static inline struct entry *selected_entry(struct builder *builder, uint32_t id)
{
	const struct hw_task *task = &builder->all->tasks.at[id];
	if (task->node == HW_NONE || !hw_selection_has_task(builder->selection, id) ||
	    !hw_selection_touches(builder->selection, task->thread, task->begin, task->end))
		return NULL;
	uint32_t *last = &builder->last_entry[task->node];
	if (*last == HW_NONE || builder->by_instance ||
	    builder->entries.at[*last].thread_key != builder->thread_keys[task->thread])
		*last = entry_of(builder, id, task->thread);
	return &builder->entries.at[*last];
}

static void take_task(void *context, uint32_t id)
{
	struct builder *builder = context;
	const struct hw_task *task = &builder->all->tasks.at[id];
	struct entry *entry = selected_entry(builder, id);
	if (!entry)
		return;
	entry->group_count += task->kind == HW_TASK_GROUP;
	entry->self_ns += (double)(task->end - task->begin);
	if (task->kind != HW_TASK_GROUP)
		hw_durations_add(&entry->durations, builder->selection->profile, task->thread,
				 task->end - task->begin);
}

static void take_cover(void *context, uint32_t task, uint64_t ns)
{
	struct entry *entry = selected_entry(context, task);
	if (entry)
		entry->self_ns -= (double)ns;
}

static void sum_time(void *context)
{
	struct builder *builder = context;
	hw_tally_init(&builder->tally, &builder->by_thread, tasks_of, builder);
}

static void add_instances(void *context)
{
	struct builder *builder = context;
	const struct hw_profile *profile = builder->selection->profile;
	builder->thread_keys = hw_new_ids(profile->threads.count);
	for (uint32_t thread = 0; thread < profile->threads.count; thread++)
		builder->thread_keys[thread] = hw_thread_key(&builder->by_thread, thread);
	builder->last_entry = hw_new_ids(builder->all->nodes.count);
	hw_visit_tasks(builder->all, (struct hw_task_visitor){take_task, take_cover, builder});
	free(builder->thread_keys);
	free(builder->last_entry);
}

static void describe_instance(const struct builder *builder, const struct entry *entry,
			      struct hw_table *table)
{
	const struct hw_selection *selection = builder->selection;
	const struct hw_task *task = &builder->all->tasks.at[entry->task];
	hw_emit_thread(selection->profile, task->thread, table);
	hw_table_set_number(table, HW_COLUMN_INSTANCE, selection->task_numbers[entry->task]);
	hw_table_set_time(table, HW_COLUMN_BEGIN, (double)task->begin);
	if (task->kind != HW_TASK_GROUP)
		hw_table_set_time(table, HW_COLUMN_DURATION, (double)(task->end - task->begin));
	if (task->parent != HW_NONE)
		hw_table_set_number(table, HW_COLUMN_PARENT_INSTANCE,
				    selection->task_numbers[task->parent]);
	hw_emit_metadata(selection->profile, HW_OF_TASK, entry->task, table);
}

static void add_row(struct builder *builder, struct entry *entry, const char **paths,
		    struct hw_table *table)
{
	uint32_t node = builder->all->tasks.at[entry->task].node;
	hw_tally_emit(&builder->tally,
		      hw_tally_find(&builder->tally, entry->key,
				    hw_tally_thread_group(&builder->tally, entry->thread)),
		      entry->parent, table);
	hw_emit_thread(builder->selection->profile, entry->thread, table);
	if (!paths[node]) {
		HW_AUTO_FREE char *path = hw_task_path(builder->all, node);
		paths[node] = hw_arena_strdup(&table->arena, path);
	}
	hw_table_set_text(table, HW_COLUMN_TASK, builder->all->nodes.at[node].name);
	hw_table_set_text(table, HW_COLUMN_DOMAIN, builder->all->nodes.at[node].domain);
	hw_table_set_text(table, HW_COLUMN_NODE_PATH, paths[node]);
	hw_durations_emit(&entry->durations, table);
	hw_table_set_number(table, HW_COLUMN_COUNT_OF,
			    (double)(hw_durations_count(&entry->durations) + entry->group_count));
	if (hw_durations_count(&entry->durations))
		hw_table_set_time(table, HW_COLUMN_SELF, entry->self_ns);
	if (builder->by_instance)
		describe_instance(builder, entry, table);
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	struct builder builder = {.selection = query->selection,
				  .all = &query->selection->profile->annotations,
				  .by_instance = query->group_by & 1U << HW_BY_INSTANCE};
	builder.by_thread = *query;
	builder.by_thread.group_by &= builder.by_instance ? 0 : ~(1U << HW_BY_INSTANCE);
	hw_work_on_both(add_instances, sum_time, &builder);
	HW_AUTO_FREE const char **paths = hw_new_array(const char *, builder.all->nodes.count);
	hw_vec_each(entry, &builder.entries) {
		add_row(&builder, entry, paths, table);
		hw_durations_deinit(&entry->durations);
	}
	table->wall = builder.tally.wall_ns / (double)HW_SECOND;
	hw_tally_deinit(&builder.tally);
	hw_map_deinit(&builder.numbers);
	hw_vec_deinit(&builder.entries);
	hw_vec_deinit(&builder.waiting);
}

const struct hw_view hw_tasks_view = {
	.name = "tasks",
	.row_meaning = "the instances of a task that have one name under one parent",
	.example = "--task render --group-by instance",
	.columns = HW_COLUMN_LIST(HW_COLUMN_ID, HW_COLUMN_PARENT, HW_COLUMN_DEPTH, HW_COLUMN_TASK,
				  HW_COLUMN_DOMAIN, HW_COLUMN_NODE_PATH, HW_COLUMN_COUNT_OF,
				  HW_COLUMN_TOTAL, HW_COLUMN_SELF, HW_COLUMN_MEAN, HW_COLUMN_MIN,
				  HW_COLUMN_MAX, HW_COLUMN_P50, HW_COLUMN_P99, HW_COLUMN_THREADS,
				  HW_COLUMN_WALL, HW_COLUMN_CPU, HW_COLUMN_READY, HW_COLUMN_WAIT,
				  HW_COLUMN_SAMPLES),
	.text_columns =
		HW_COLUMN_LIST(HW_COLUMN_WALL, HW_COLUMN_TASK, HW_COLUMN_COUNT_OF, HW_COLUMN_TOTAL,
			       HW_COLUMN_SELF, HW_COLUMN_MEAN, HW_COLUMN_MAX, HW_COLUMN_THREADS,
			       HW_COLUMN_CPU, HW_COLUMN_WAIT, HW_COLUMN_DOMAIN),
	.instance_columns = HW_COLUMN_LIST(HW_COLUMN_DURATION, HW_COLUMN_TASK, HW_COLUMN_INSTANCE,
					   HW_COLUMN_BEGIN, HW_COLUMN_THREAD, HW_COLUMN_METADATA,
					   HW_COLUMN_PARENT_INSTANCE),
	.sort = HW_COLUMN_WALL,
	.tie_breaker = HW_COLUMN_TOTAL,
	.own_keys = 1U << HW_BY_TASK,
	.refused_keys =
		1U << HW_BY_LOCK | 1U << HW_BY_REGION | 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.is_tree = true,
	.ignores_stacks = true,
	.needs_tasks = true,
	.needs = HW_DROPPED_TASKS,
	.when_empty = "The program began no task. Mark tasks with hotwait.h or with ITT.",
	.fill = fill,
};
