#include "profile/tasks/task_tree.h"

#include "base/clock.h"

/** For a task's `node` while its ancestors get theirs. */
#define IN_PROGRESS (HW_NONE - 1)

struct grower {
	const struct hw_input *input;
	const struct hw_calls *calls;
	const struct hw_threads *threads;
	struct hw_task_tree *all;
	uint32_t *name_of_label; ///< One number for each name and domain, whatever the call site.
	struct hw_map nodes;
	hw_ids waiting;
};

static void number_names(struct grower *grower)
{
	const struct hw_result *result = grower->input->result;
	struct hw_interner names = {0};
	struct hw_map pairs = {0};
	for (uint32_t label = 0; label < result->labels.count; label++)
		grower->name_of_label[label] = hw_map_number(
			&pairs, hw_pair(hw_intern(&names, hw_label_name(grower->calls, label)),
					result->labels.at[label].domain));
	hw_interner_deinit(&names);
	hw_map_deinit(&pairs);
}

static void close_open_tasks(struct grower *grower)
{
	HW_AUTO_FREE uint64_t *process_ends =
		hw_new_array(uint64_t, grower->threads->processes.count);
	hw_vec_each(thread, &grower->threads->all)
		process_ends[thread->process] = HW_MAX(process_ends[thread->process], thread->end);
	bool was_cut_short = grower->input->result->truncated ||
			     hw_result_number(grower->input->result, HW_FACT_STOPPED) ||
			     hw_result_number(grower->input->result, HW_FACT_EXIT_SIGNAL);
	hw_vec_each_far(task, &grower->all->tasks) {
		if (!task->is_open && task->end <= grower->input->elapsed_ns)
			continue;
		const struct hw_thread *thread = &grower->threads->all.at[task->thread];
		uint64_t end =
			task->kind == HW_TASK_NESTED ? thread->end : process_ends[thread->process];
		if (task->is_open &&
		    !(was_cut_short && end + HW_SECOND / 10 >= grower->input->elapsed_ns))
			hw_misuse_add(&grower->all->misuse, HW_NEVER_ENDED, task->label);
		task->end = HW_MAX(task->begin, HW_MIN(task->is_open ? end : task->end,
						       grower->input->elapsed_ns));
		task->is_open = false;
	}
}

static void give_node(struct grower *grower, struct hw_task *task)
{
	struct hw_task_tree *all = grower->all;
	uint32_t above = task->parent == HW_NONE ? HW_NONE : all->tasks.at[task->parent].node;
	if (above != HW_NONE && all->nodes.at[above].depth + 1 == HW_DEEPEST_TASK) {
		hw_misuse_add(&grower->all->misuse, HW_TOO_DEEP, task->label);
		task->parent = all->tasks.at[task->parent].parent;
		above = all->nodes.at[above].parent;
	}
	const struct hw_label_row *label =
		task->label == HW_NONE ? NULL : &grower->input->result->labels.at[task->label];
	if (label && label->name == HW_NONE && label->function == HW_NONE)
		hw_misuse_add(&grower->all->misuse, HW_NO_NAME, task->label);
	if (label && label->domain == HW_NONE)
		hw_misuse_add(&grower->all->misuse, HW_NO_DOMAIN, task->label);
	task->node =
		hw_map_number(&grower->nodes,
			      hw_pair(above, label ? grower->name_of_label[task->label] : HW_NONE));
	if (task->node == all->nodes.count)
		hw_vec_push(&all->nodes,
			    (struct hw_task_node){
				    hw_label_name(grower->calls, task->label),
				    hw_label_domain(grower->calls, task->label), above,
				    above == HW_NONE ? 0 : all->nodes.at[above].depth + 1});
}

/** Cuts it at the task that was reached first, so that those nested in it stay its children. */
static void cut_cycle(struct grower *grower, uint32_t id)
{
	struct hw_task *tasks = grower->all->tasks.at;
	hw_misuse_add(&grower->all->misuse, HW_OWN_ANCESTOR, tasks[id].label);
	tasks[id].parent = HW_NONE;
	hw_ids *waiting = &grower->waiting;
	while (waiting->count && *hw_vec_last(waiting) != id)
		tasks[waiting->at[--waiting->count]].node = HW_NONE;
}

/** Its ancestors get nodes too, even if they were paused. */
static void add_to_tree(struct grower *grower, uint32_t id)
{
	struct hw_task *tasks = grower->all->tasks.at;
	for (; id != HW_NONE && tasks[id].node == HW_NONE; id = tasks[id].parent) {
		tasks[id].node = IN_PROGRESS;
		hw_vec_push(&grower->waiting, id);
	}
	if (id != HW_NONE && tasks[id].node == IN_PROGRESS)
		cut_cycle(grower, id);
	while (grower->waiting.count)
		give_node(grower, &tasks[grower->waiting.at[--grower->waiting.count]]);
}

/**
 * An overlapped task is not tied to a thread. It gets its thread's time only where nothing else
 * could claim it: no other task is open there, and it ends where it began.
 */
static void share_with_overlapped(const struct hw_task_tree *all, hw_keyed_ids *edges,
				  struct hw_task_changes *changes)
{
	hw_sort_by_key(edges);
	hw_cleanup(hw_task_changes_deinit) struct hw_task_changes nested = *changes;
	*changes = (struct hw_task_changes){0};
	uint32_t on_stack = HW_NONE, open_count = 0, open_ids = 0;
	for (size_t edge = 0, step = 0; edge < edges->count || step < nested.all.count;) {
		uint64_t time;
		if (edge == edges->count ||
		    (step < nested.all.count &&
		     hw_task_changes_get(&nested, step).time <= edges->at[edge].key)) {
			time = hw_task_changes_get(&nested, step).time;
			on_stack = hw_task_after(&nested, ++step);
		} else {
			const struct hw_keyed_id *next = &edges->at[edge++];
			time = next->key;
			open_count += time == all->tasks.at[next->id].begin ? 1 : (uint32_t)-1;
			open_ids ^= next->id; // With one open, this is its id.
		}
		bool is_sole = on_stack == HW_NONE && open_count == 1 &&
			       !all->tasks.at[open_ids].changed_threads;
		hw_task_changes_add(changes, time, is_sole ? open_ids : on_stack);
	}
}

static void share_out_threads(struct hw_task_tree *all)
{
	HW_AUTO_FREE hw_keyed_ids *edges = hw_new_array(hw_keyed_ids, all->changes.count);
	bool any_paused = false;
	for (uint32_t id = 0; id < all->tasks.count; id++) {
		const struct hw_task *task = &all->tasks.at[id];
		hw_read_ahead(task);
		any_paused |= task->node == HW_NONE;
		if (task->kind == HW_TASK_OVERLAPPED && task->begin < task->end) {
			hw_vec_push(&edges[task->thread], (struct hw_keyed_id){task->begin, id});
			hw_vec_push(&edges[task->thread], (struct hw_keyed_id){task->end, id});
		}
	}
	for (size_t thread = 0; thread < all->changes.count; thread++) {
		if (edges[thread].count)
			share_with_overlapped(all, &edges[thread], &all->changes.at[thread]);
		hw_vec_deinit(&edges[thread]);
		if (!any_paused)
			continue;
		hw_vec_each(change, &all->changes.at[thread].all)
			if (change->task != HW_NONE && all->tasks.at[change->task].node == HW_NONE)
				change->task = HW_NONE;
	}
}

struct hw_task_tree hw_grow_task_tree(const struct hw_input *input, const struct hw_calls *calls,
				      const struct hw_threads *threads, struct hw_task_pairs pairs)
{
	struct hw_task_tree tree = {pairs.tasks, .changes = pairs.changes, .misuse = pairs.misuse};
	hw_vec_deinit(&pairs.metadata);
	hw_vec_deinit(&pairs.loose_metadata);
	HW_AUTO_FREE uint32_t *name_of_label = hw_new_ids(input->result->labels.count);
	struct grower grower = {input, calls, threads, &tree, .name_of_label = name_of_label};
	close_open_tasks(&grower);
	number_names(&grower);
	for (uint32_t id = 0; id < tree.tasks.count; id++) {
		const struct hw_task *task = &tree.tasks.at[id];
		hw_read_ahead(task);
		if (hw_was_recorded(threads, task->changed_threads ? HW_NONE : task->thread,
				    task->begin, task->end))
			add_to_tree(&grower, id);
	}
	share_out_threads(&tree);
	hw_map_deinit(&grower.nodes);
	hw_vec_deinit(&grower.waiting);
	return tree;
}
