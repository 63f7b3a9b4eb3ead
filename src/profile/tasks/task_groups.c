#include "profile/tasks/task_groups.h"

#include "base/sort.h"
#include "base/text/strings.h"

#include <assert.h>

/** The part of TBB that is not compiled from its headers. */
static bool is_scheduler(const struct hw_calls *calls, uint32_t node)
{
	const struct hw_function *function = hw_calls_function(calls, node);
	return hw_starts_with(calls->modules.at[function->module].name, "libtbb") ||
	       hw_starts_with(function->name, "tbb::detail::r1::");
}

uint32_t hw_task_on_stack(const struct hw_calls *calls, uint32_t node)
{
	uint32_t task = HW_NONE;
	for (uint32_t parent; (parent = calls->nodes.at[node].parent) != HW_NONE; node = parent)
		if (is_scheduler(calls, parent) && !is_scheduler(calls, node))
			task = node;
	return task;
}

uint32_t hw_user_of_tbb(const struct hw_calls *calls, uint32_t node)
{
	for (uint32_t at = node; at != HW_NONE; at = calls->nodes.at[at].parent)
		if (calls->nodes.at[at].asker == at && !is_scheduler(calls, at) &&
		    !hw_starts_with(hw_calls_function(calls, at)->name, "tbb::"))
			return at;
	return node;
}

/** Where the stack last went into the scheduler. The opener's own tasks run under that call. */
static uint32_t way_into_scheduler(const struct hw_calls *calls, uint32_t node)
{
	uint32_t way = HW_NONE;
	for (; node != HW_NONE; node = calls->nodes.at[node].parent) {
		if (is_scheduler(calls, node))
			way = node;
		else if (way != HW_NONE)
			return calls->nodes.at[node].function == HW_PSEUDO_CUT_STACK ? HW_NONE
										     : way;
	}
	return HW_NONE;
}

struct reader {
	const struct hw_calls *calls;
	struct hw_task_groups groups;
	uint32_t *open_at;  ///< By object: the group that is open there, or HW_NONE.
	hw_ids opened_from; ///< By group: a node, or HW_NONE.
	bool *is_in_task;   ///< By thread: its last stint has no end yet.
};

static struct hw_task_group *group_at(const struct reader *reader, uint32_t id)
{
	assert(reader->groups.all.at && id < reader->groups.all.count);
	return &reader->groups.all.at[id];
}

static uint32_t node_of(const struct reader *reader, const struct hw_sync_row *row)
{
	return row->stack == HW_NONE ? HW_NONE : reader->calls->node_of_stack[row->stack];
}

static void open_group(struct reader *reader, const struct hw_sync_row *row)
{
	bool is_algorithm = row->action == HW_SYNC_SHARE_OUT;
	uint32_t node = node_of(reader, row);
	reader->open_at[row->object] = (uint32_t)reader->groups.all.count;
	hw_vec_push(&reader->opened_from, node);
	hw_vec_push(&reader->groups.all,
		    (struct hw_task_group){row->time, UINT64_MAX, row->time, row->thread, HW_NONE,
					   is_algorithm ? way_into_scheduler(reader->calls, node)
							: HW_NONE,
					   is_algorithm});
}

/** The call that gave a group its first task may have returned long before the others came. */
static void close_group(struct reader *reader, const struct hw_sync_row *row)
{
	uint32_t id = reader->open_at[row->object];
	struct hw_task_group *group = group_at(reader, id);
	reader->open_at[row->object] = HW_NONE;
	group->end = row->time;
	if (group->is_algorithm || group->thread != row->thread)
		return;
	const struct hw_calls *calls = reader->calls;
	group->node = hw_calls_common(calls, reader->opened_from.at[id], node_of(reader, row));
	// Some algorithms, such as the pipeline, do not give ITT their name.
	const char *name =
		group->node == HW_NONE ? "" : hw_calls_function(calls, group->node)->name;
	group->is_algorithm = hw_starts_with(name, "tbb::") && strstr(name, "::parallel_");
	if (group->is_algorithm)
		group->node = way_into_scheduler(calls, reader->opened_from.at[id]);
}

static void end_stint(struct reader *reader, uint32_t thread, uint64_t time, bool was_brief)
{
	if (!reader->is_in_task[thread])
		return;
	reader->is_in_task[thread] = false;
	struct hw_stint *stint = hw_vec_last(&reader->groups.stints[thread]);
	struct hw_task_group *group = group_at(reader, stint->group);
	time = was_brief ? HW_MIN(time, stint->begin + HW_BRIEF_TASK_NS) : time;
	stint->end = HW_MAX(stint->begin, HW_MIN(time, group->end));
	if (stint->end >= group->done) {
		group->done = stint->end;
		group->last_thread = thread;
	}
}

static void take_row(struct reader *reader, const struct hw_sync_row *row)
{
	if (row->action == HW_SYNC_TASK_DONE)
		end_stint(reader, row->thread, row->time, false);
	if (row->object == HW_NONE)
		return;
	uint32_t group = reader->open_at[row->object];
	if (row->action == HW_SYNC_SHARE_OUT || row->action == HW_SYNC_OFFER) {
		open_group(reader, row);
	} else if (group != HW_NONE && row->action == HW_SYNC_JOIN) {
		close_group(reader, row);
	} else if (group != HW_NONE && row->action == HW_SYNC_ENTER) {
		end_stint(reader, row->thread, row->time, true);
		hw_vec_push(&reader->groups.stints[row->thread],
			    (struct hw_stint){row->time, row->time, group});
		reader->is_in_task[row->thread] = true;
	}
}

/** Lists nothing for a program that has only OpenMP's teams, whose rows may be millions. */
static void put_in_order(const struct hw_input *input, hw_keyed_ids *ret)
{
	const struct hw_result *result = input->result;
	HW_AUTO_FREE bool *is_group = hw_new_array(bool, result->objects.count);
	bool any = false;
	hw_vec_each(row, &result->syncs)
		if ((row->action == HW_SYNC_SHARE_OUT || row->action == HW_SYNC_OFFER) &&
		    row->object != HW_NONE)
			any = is_group[row->object] = true;
	for (uint32_t id = 0; any && id < result->syncs.count; id++) {
		const struct hw_sync_row *row = &result->syncs.at[id];
		if (row->time <= input->elapsed_ns &&
		    (row->object == HW_NONE ? row->action == HW_SYNC_TASK_DONE
					    : is_group[row->object]))
			hw_vec_push(ret, (struct hw_keyed_id){row->time, id});
	}
	hw_sort_by_key(ret);
}

struct hw_task_groups hw_read_task_groups(const struct hw_input *input,
					  const struct hw_calls *calls,
					  const struct hw_threads *threads)
{
	size_t thread_count = threads->all.count;
	HW_AUTO_FREE uint32_t *open_at = hw_new_ids(input->result->objects.count);
	HW_AUTO_FREE bool *is_in_task = hw_new_array(bool, thread_count);
	struct reader reader = {
		calls,
		{.stints = hw_new_array(hw_stints, thread_count), .thread_count = thread_count},
		open_at,
		.is_in_task = is_in_task};
	HW_AUTO_FREE hw_keyed_ids rows = {0};
	put_in_order(input, &rows);
	hw_vec_each(item, &rows)
		take_row(&reader, &input->result->syncs.at[item->id]);
	for (uint32_t thread = 0; thread < thread_count; thread++) {
		if (!is_in_task[thread])
			continue;
		uint32_t group = hw_vec_last(&reader.groups.stints[thread])->group;
		end_stint(&reader, thread, threads->all.at[thread].end,
			  group_at(&reader, group)->end != UINT64_MAX);
	}
	hw_vec_each(group, &reader.groups.all)
		group->end = group->end == UINT64_MAX ? group->done : group->end;
	hw_vec_deinit(&reader.opened_from);
	return reader.groups;
}

void hw_task_groups_deinit(struct hw_task_groups *groups)
{
	for (size_t thread = 0; thread < groups->thread_count; thread++)
		hw_vec_deinit(&groups->stints[thread]);
	free(groups->stints);
	hw_vec_deinit(&groups->all);
}

uint32_t hw_task_group_at(const struct hw_task_groups *groups, uint32_t thread, uint64_t time)
{
	const hw_stints *stints = &groups->stints[thread];
	size_t rank = hw_vec_rank_near(stints, begin, time);
	return rank && time <= stints->at[rank - 1].end ? stints->at[rank - 1].group : HW_NONE;
}
