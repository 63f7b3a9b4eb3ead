#include "profile/tasks/task_pairing.h"

#include "profile/tasks/task_ids.h"

/** A note that names tasks by id, and the task that was open where it was sent. */
struct link {
	uint32_t note, current;
};

struct pairer {
	const struct hw_result *result;
	struct hw_task_pairs *all;
	hw_ids *stacks; ///< By thread.
	hw_ids *execs;	///< By thread: the events still to come, the next one last.
	struct hw_task_ids ids;
	HW_VEC(struct link) links;
	hw_keyed_ids overlaps; ///< Links of overlapped tasks' begins and ends, by time.
};

static uint32_t add_task(struct pairer *pairer, enum hw_task_kind kind, uint64_t time,
			 uint32_t thread, uint32_t label, uint32_t parent)
{
	*hw_vec_add(&pairer->all->tasks) = (struct hw_task){.begin = time,
							    .end = time,
							    .label = label,
							    .thread = thread & HW_TASK_THREAD_MASK,
							    .parent = parent,
							    .node = HW_NONE,
							    .kind = kind,
							    .is_open = kind != HW_TASK_GROUP};
	return (uint32_t)pairer->all->tasks.count - 1;
}

static uint32_t current_task(const struct pairer *pairer, uint32_t thread)
{
	return pairer->stacks[thread].count ? *hw_vec_last(&pairer->stacks[thread]) : HW_NONE;
}

static void end_task(struct hw_task *task, uint64_t time)
{
	task->end = HW_MAX(task->begin, time);
	task->is_open = false;
}

static inline void take_step(struct pairer *pairer, const struct hw_step_row *step)
{
	hw_ids *stack = &pairer->stacks[step->thread];
	if (step->label != HW_NONE)
		hw_vec_push(stack, add_task(pairer, HW_TASK_NESTED, step->time, step->thread,
					    step->label, current_task(pairer, step->thread)));
	else if (stack->count)
		end_task(&pairer->all->tasks.at[stack->at[--stack->count]], step->time);
	hw_task_changes_add(&pairer->all->changes.at[step->thread], step->time,
			    current_task(pairer, step->thread));
}

/** Ends the tasks that are open at an exec, lest the new program's become their children. */
static void pass_execs(struct pairer *pairer, uint32_t thread, uint64_t until)
{
	for (hw_ids *execs = &pairer->execs[thread]; execs->count; execs->count--) {
		uint64_t time = pairer->result->events.at[*hw_vec_last(execs)].time;
		if (time > until)
			return;
		while (pairer->stacks[thread].count) {
			hw_misuse_add(&pairer->all->misuse, HW_NEVER_ENDED,
				      pairer->all->tasks.at[current_task(pairer, thread)].label);
			take_step(pairer, &(struct hw_step_row){time, thread, HW_NONE});
		}
	}
}

static uint64_t key_of(const struct pairer *pairer, const struct hw_note_row *note, uint64_t id)
{
	return hw_id_key(pairer->result->threads.at[note->thread].process, id);
}

static void take_note(struct pairer *pairer, uint32_t id)
{
	const struct hw_note_row *note = &pairer->result->notes.at[id];
	if (note->thread == HW_NONE)
		return;
	pass_execs(pairer, note->thread, note->time);
	uint32_t task = current_task(pairer, note->thread);
	switch (note->kind) {
	case HW_NOTE_STRAY_END:
		hw_misuse_add(&pairer->all->misuse, HW_STRAY_END, note->label);
		return;
	case HW_NOTE_UNLOADED:
		if (task < pairer->all->tasks.count)
			hw_misuse_add(&pairer->all->misuse, HW_LEFT_OPEN_BY_LIBRARY,
				      pairer->all->tasks.at[task].label);
		return;
	case HW_NOTE_ID_BOUNDARY:
	case HW_NOTE_REGION_BEGIN:
		hw_task_ids_add(&pairer->ids, key_of(pairer, note, note->a), note->time,
				note->kind == HW_NOTE_ID_BOUNDARY ? HW_NO_SUCH_ID
								  : HW_ID_OF_REGION);
		return;
	case HW_NOTE_OVERLAPPED_BEGIN:
	case HW_NOTE_GROUP:
		task = add_task(pairer,
				note->kind == HW_NOTE_GROUP ? HW_TASK_GROUP : HW_TASK_OVERLAPPED,
				note->time, note->thread, note->label, HW_NONE);
		__attribute__((fallthrough));
	case HW_NOTE_TASK_ID:
		if (note->a && task != HW_NONE)
			hw_task_ids_add(&pairer->ids, key_of(pairer, note, note->a), note->time,
					task);
		break;
	case HW_NOTE_OVERLAPPED_END:
	case HW_NOTE_CHILD_OF:
	case HW_NOTE_TEXT:
	case HW_NOTE_NUMBERS:
		break;
	default:
		return;
	}
	if (note->kind == HW_NOTE_OVERLAPPED_BEGIN || note->kind == HW_NOTE_OVERLAPPED_END)
		hw_vec_push(&pairer->overlaps,
			    (struct hw_keyed_id){note->time, (uint32_t)pairer->links.count});
	hw_vec_push(&pairer->links, (struct link){id, task});
}

static void pair_overlapped(struct pairer *pairer)
{
	struct hw_map newest_open = {0}; // By key: an index in `overlaps`.
	HW_AUTO_FREE uint32_t *open_before = hw_new_ids(pairer->overlaps.count);
	hw_sort_by_key(&pairer->overlaps);
	for (uint32_t i = 0; i < pairer->overlaps.count; i++) {
		const struct hw_note_row *note =
			&pairer->result->notes.at[pairer->links.at[pairer->overlaps.at[i].id].note];
		uint32_t *open = hw_map_at(&newest_open, key_of(pairer, note, note->a));
		if (note->kind == HW_NOTE_OVERLAPPED_BEGIN) {
			open_before[i] = *open;
			*open = i;
		} else if (*open == HW_NONE) {
			hw_misuse_add(&pairer->all->misuse, HW_STRAY_OVERLAPPED_END, note->label);
		} else {
			uint32_t begun = pairer->links.at[pairer->overlaps.at[*open].id].current;
			struct hw_task *task = &pairer->all->tasks.at[begun];
			end_task(task, note->time);
			task->changed_threads = task->thread != note->thread;
			*open = open_before[*open];
		}
	}
	hw_map_deinit(&newest_open);
}

static uint32_t find(const struct pairer *pairer, const struct link *link, uint64_t id)
{
	const struct hw_note_row *note = &pairer->result->notes.at[link->note];
	return id ? hw_task_ids_find(&pairer->ids, key_of(pairer, note, id), note->time)
		  : link->current;
}

static void follow_link(struct pairer *pairer, const struct link *link)
{
	const struct hw_note_row *note = &pairer->result->notes.at[link->note];
	if (note->kind == HW_NOTE_TEXT || note->kind == HW_NOTE_NUMBERS) {
		uint32_t owner = find(pairer, link, note->a);
		if (owner < HW_ID_OF_REGION)
			hw_vec_push(&pairer->all->metadata,
				    (struct hw_keyed_id){hw_pair(HW_OF_TASK, owner), link->note});
		else
			hw_vec_push(&pairer->all->loose_metadata, link->note);
		return;
	}
	bool is_relation = note->kind == HW_NOTE_CHILD_OF;
	if (!is_relation && (!note->b || link->current == HW_NONE))
		return;
	uint32_t child = is_relation ? find(pairer, link, note->a) : link->current,
		 parent = find(pairer, link, note->b);
	if (child == HW_NO_SUCH_ID)
		hw_misuse_add(&pairer->all->misuse, HW_UNKNOWN_CHILD, note->label);
	else if (child != HW_ID_OF_REGION && parent == HW_NO_SUCH_ID)
		hw_misuse_add(&pairer->all->misuse, HW_UNKNOWN_PARENT,
			      pairer->all->tasks.at[child].label);
	else if (child != HW_ID_OF_REGION && parent != HW_ID_OF_REGION)
		pairer->all->tasks.at[child].parent = parent;
}

/** Growing them as they fill would copy them, and leave the old copies in memory. */
static void make_room(const struct hw_result *result, const hw_steps *steps,
		      struct hw_task_pairs *all)
{
	HW_AUTO_FREE size_t *counts = hw_new_array(size_t, result->threads.count);
	hw_vec_each_far(step, steps)
		counts[step->thread]++;
	hw_vec_reserve(&all->tasks, steps->count / 2);
	hw_vec_extend(&all->changes, result->threads.count, 0);
	for (size_t thread = 0; thread < result->threads.count; thread++)
		hw_vec_reserve(&all->changes.at[thread].all, counts[thread]);
}

struct hw_task_pairs hw_pair_tasks(const struct hw_result *result, hw_steps steps)
{
	struct hw_task_pairs pairs = {0};
	HW_AUTO_FREE hw_ids *execs = hw_new_array(hw_ids, result->threads.count);
	for (uint32_t id = (uint32_t)result->events.count; id-- > 0;)
		if (result->events.at[id].kind == HW_EVENT_EXEC)
			hw_vec_push(&execs[result->events.at[id].thread], id);
	HW_AUTO_FREE hw_ids *stacks = hw_new_array(hw_ids, result->threads.count);
	struct pairer pairer = {result, &pairs, stacks, .execs = execs};
	make_room(result, &steps, &pairs);
	uint32_t note = result->lacks_tasks ? (uint32_t)result->notes.count : 0;
	for (size_t step = 0; step <= steps.count; step++) {
		while (note < result->notes.count &&
		       (result->notes.at[note].position <= step || step == steps.count))
			take_note(&pairer, note++);
		if (step == steps.count)
			break;
		const struct hw_step_row *next = &steps.at[step];
		hw_read_ahead(next);
		if (execs[next->thread].count)
			pass_execs(&pairer, next->thread, next->time);
		take_step(&pairer, next);
		hw_vec_shed(&steps, step);
	}
	for (uint32_t thread = 0; thread < result->threads.count; thread++) {
		pass_execs(&pairer, thread, UINT64_MAX);
		hw_vec_deinit(&execs[thread]);
		hw_vec_deinit(&stacks[thread]);
	}
	hw_vec_deinit(&steps);
	pair_overlapped(&pairer);
	hw_task_ids_sort(&pairer.ids);
	hw_vec_each(link, &pairer.links)
		follow_link(&pairer, link);
	hw_task_ids_deinit(&pairer.ids);
	hw_vec_deinit(&pairer.links);
	hw_vec_deinit(&pairer.overlaps);
	return pairs;
}
