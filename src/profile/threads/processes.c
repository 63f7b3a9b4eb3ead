#include "profile/threads/processes.h"

#include "result/ranks.h"

/** A process has what its parent had at the fork. */
static void note_birth(struct hw_threads *threads, uint32_t thread)
{
	struct hw_process *process = &threads->processes.at[threads->all.at[thread].process];
	if (process->main_thread != HW_NONE)
		return;
	process->main_thread = thread;
	if (process->parent == HW_NONE)
		return;
	process->name = threads->processes.at[process->parent].name;
	process->arguments = threads->processes.at[process->parent].arguments;
}

/** A server adds its state to its title, as in "postgres: ann shop [local] idle". That is dropped.
 */
static const char *steady_title(const char *old, const char *title, struct hw_arena *arena)
{
	size_t same = 0, whole_words = 0;
	for (; old && title[same] && old[same] == title[same]; same++)
		if (title[same] == ' ')
			whole_words = same;
	if (old && !old[same] && (!title[same] || title[same] == ' '))
		whole_words = same;
	return whole_words > strcspn(title, " ") && 2 * whole_words >= strlen(old)
		       ? hw_arena_format(arena, "%.*s", (int)whole_words, title)
		       : title;
}

static void note_event(const struct hw_result *result, const struct hw_event_row *event,
		       struct hw_arena *arena, struct hw_threads *threads)
{
	struct hw_thread *thread = &threads->all.at[event->thread];
	struct hw_process *process = &threads->processes.at[thread->process];
	const char *text = event->text == HW_NONE ? NULL : hw_result_text(result, event->text);
	if (event->kind == HW_EVENT_EXEC) {
		process->main_thread = event->thread;
		process->arguments = process->title = NULL;
	}
	if (event->kind == HW_EVENT_EXEC || event->kind == HW_EVENT_RENAME) {
		thread->name = text;
		if (process->main_thread == event->thread && text)
			process->name = text;
	} else if (event->kind == HW_EVENT_ARGUMENTS) {
		process->arguments = text;
		process->title = NULL;
	} else if (event->kind == HW_EVENT_TITLE && text) {
		process->title = steady_title(process->title, text, arena);
	} else if (event->kind == HW_EVENT_REAPED || event->kind == HW_EVENT_REAPED_LATE) {
		process->exit_status = event->number - 1;
	}
}

/** A parent learns how its child ended. An id may have had several owners, one after another. */
static void note_statuses(const struct hw_result *result, struct hw_threads *threads)
{
	hw_cleanup(hw_map_deinit) struct hw_map first_child = {0};
	HW_AUTO_FREE uint32_t *namesake = hw_new_ids(threads->processes.count);
	for (uint32_t id = (uint32_t)threads->processes.count; id-- > 0;) {
		const struct hw_process *process = &threads->processes.at[id];
		uint32_t *first = hw_map_at(&first_child, hw_pair(process->parent, process->pid));
		namesake[id] = *first;
		*first = id;
	}
	hw_vec_each(use, &result->uses) {
		if (use->kind != HW_USE_REAP || !use->site)
			continue;
		uint32_t id = hw_map_get(&first_child, hw_pair(threads->all.at[use->thread].process,
							       (uint32_t)use->address));
		while (id != HW_NONE && namesake[id] != HW_NONE &&
		       threads->processes.at[namesake[id]].main_thread != HW_NONE &&
		       threads->all.at[threads->processes.at[namesake[id]].main_thread].begin <
			       use->time)
			id = namesake[id];
		if (id != HW_NONE)
			threads->processes.at[id].exit_status = use->site - 1;
	}
}

static void complete_command(const struct hw_result *result, struct hw_process *command)
{
	const struct hw_fact_row *line = hw_result_fact(result, HW_FACT_COMMAND),
				 *status = hw_result_fact(result, HW_FACT_EXIT_STATUS);
	size_t programs = 0;
	hw_vec_each(event, &result->events)
		programs +=
			event->kind == HW_EVENT_EXEC && !result->threads.at[event->thread].process;
	if (!command->arguments && line && programs <= 1)
		command->arguments = hw_result_text(result, line->text);
	if (status)
		command->exit_status = (uint32_t)status->number;
}

void hw_list_processes(const struct hw_result *result, struct hw_arena *arena,
		       struct hw_threads *threads)
{
	HW_AUTO_FREE uint32_t *ranks = hw_ranks_of_processes(result);
	hw_vec_each(row, &result->processes)
		hw_vec_push(&threads->processes,
			    (struct hw_process){.name = "?",
						.pid = row->pid,
						.parent = row->parent,
						.main_thread = HW_NONE,
						.rank = ranks[row - result->processes.at],
						.exit_status = HW_NONE});
	uint32_t born = 0;
	hw_vec_each(event, &result->events) {
		for (; born < threads->all.count &&
		       (born <= event->thread || result->threads.at[born].time <= event->time);
		     born++)
			note_birth(threads, born);
		note_event(result, event, arena, threads);
	}
	for (; born < threads->all.count; born++)
		note_birth(threads, born);
	if (threads->processes.count > 1)
		note_statuses(result, threads);
	if (threads->processes.count && threads->processes.at[0].rank == HW_NONE)
		complete_command(result, threads->processes.at);
}
