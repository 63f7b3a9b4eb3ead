#include "report/summary_locks.h"

#include "analysis/table/suggest.h"
#include "analysis/views/locks.h"
#include "base/sort.h"
#include "base/text/phrases.h"

enum { MOST_FRAMES = 8, MOST_NAMED = 3, MOST_DEADLOCKS = 3, LONGEST_NAME = 36 };

static void print_stuck_thread(struct hw_summary *summary, const struct hw_lock_wait *wait,
			       const struct hw_lock_wait *next, const struct hw_terminal *terminal)
{
	const struct hw_selection *selection = summary->query->selection;
	const struct hw_profile *profile = selection->profile;
	const struct hw_lock *lock = &profile->locks.all.at[wait->lock];
	const char *waiter = profile->threads.at[wait->thread].name,
		   *holder = profile->threads.at[next->thread].name;
	HW_AUTO_FREE char *taken =
		lock->last_holder_node == HW_NONE
			? NULL
			: hw_node_place(
				  &profile->calls,
				  hw_calls_lock_user(&profile->calls, lock->last_holder_node));
	if (lock->kind == HW_LOCK_JOIN)
		hw_print_wrapped(terminal, HW_PLAIN_INK, "  ", "%s waits for %s to end", waiter,
				 holder);
	else
		hw_print_wrapped(terminal, HW_PLAIN_INK, "  ", "%s waits for %s, held by %s%s%s",
				 waiter, lock->name, wait == next ? "itself" : holder,
				 taken ? " since " : "", taken ? taken : "");
	HW_AUTO_FREE hw_texts frames = {0};
	hw_stack_texts(selection, hw_calls_lock_user(&profile->calls, wait->node), &summary->arena,
		       &frames);
	for (size_t i = 0; i < HW_MIN(frames.count, MOST_FRAMES); i++)
		hw_print_line(terminal, HW_DIM, "      %s %s", i ? "from" : "  in", frames.at[i]);
}

void hw_print_deadlocks(struct hw_summary *summary, const struct hw_terminal *terminal)
{
	const struct hw_locks *locks = &summary->query->selection->profile->locks;
	for (size_t shown = 0; shown < HW_MIN(locks->deadlocks.count, MOST_DEADLOCKS); shown++) {
		const struct hw_deadlock *deadlock = &locks->deadlocks.at[shown];
		hw_print_line(terminal, HW_YELLOW, "Deadlock from %s on",
			      hw_duration_ns((double)deadlock->since).text);
		for (size_t i = 0; i < deadlock->waits.count; i++)
			print_stuck_thread(
				summary, &locks->waits.at[deadlock->waits.at[i]],
				&locks->waits
					 .at[deadlock->waits.at[(i + 1) % deadlock->waits.count]],
				terminal);
		fputc('\n', terminal->file);
	}
}

static void print_critical_path(struct hw_summary *summary, const struct hw_terminal *terminal)
{
	const struct hw_selection *selection = summary->query->selection;
	HW_AUTO_FREE hw_keyed_ids ranking = {0};
	double path_ns = 0;
	hw_vec_each(row, &summary->functions.rows) {
		hw_vec_push(&ranking,
			    (struct hw_keyed_id){~(uint64_t)row->self.critical_ns, row->key});
		path_ns += row->self.critical_ns;
	}
	hw_sort_by_key(&ranking);
	HW_AUTO_FREE hw_ids functions = {0};
	for (size_t i = 0;
	     i < HW_MIN(ranking.count, MOST_NAMED) && (double)~ranking.at[i].key > path_ns / 100;
	     i++)
		hw_vec_push(&functions, ranking.at[i].id);
	HW_AUTO_FREE hw_listed_names names =
		hw_list_functions(selection, &functions, LONGEST_NAME, &summary->arena);
	HW_AUTO_FREE hw_buffer line = {0};
	for (size_t i = 0; i < HW_MIN(names.count, ranking.count); i++)
		hw_buffer_printf(&line, "%s%s %s", i ? ", " : "", names.at[i].shown,
				 hw_percent((double)~ranking.at[i].key, path_ns).text);
	if (line.count && summary->path.inferred_ns > path_ns / 100)
		hw_buffer_printf(&line, " (%s of it inferred)",
				 hw_percent(summary->path.inferred_ns, path_ns).text);
	if (line.count && summary->path.unknown_ns > path_ns / 100)
		hw_buffer_printf(&line, ". It is unknown for %s of the run",
				 hw_percent(summary->path.unknown_ns, path_ns).text);
	if (line.count)
		hw_print_wrapped(terminal, HW_PLAIN_INK, "Critical path     ", "%s",
				 hw_buffer_text(&line));
}

static void print_contended(struct hw_summary *summary, const struct hw_terminal *terminal)
{
	const struct hw_profile *profile = summary->query->selection->profile;
	HW_AUTO_FREE hw_keyed_ids ranking = {0};
	hw_vec_each(row, &summary->locks)
		if (!hw_lock_of_row(profile, row)->is_idle &&
		    row->waited_ns >= summary->functions.wall_ns / 1000)
			hw_vec_push(&ranking, (struct hw_keyed_id){~(uint64_t)row->waited_ns,
								   row->key.family});
	hw_sort_by_key(&ranking);
	HW_AUTO_FREE hw_listed_names names = {0};
	for (size_t i = 0; i < HW_MIN(ranking.count, MOST_NAMED); i++)
		hw_vec_push(&names, (struct hw_listed_name){
					    profile->locks.families.at[ranking.at[i].id].name,
					    .width = LONGEST_NAME});
	hw_shorten_names(&names, false, &summary->arena);
	HW_AUTO_FREE hw_buffer line = {0};
	for (size_t i = 0; i < HW_MIN(names.count, ranking.count); i++)
		hw_buffer_printf(&line, "%s%s %s", i ? ", " : "", names.at[i].shown,
				 hw_duration_ns((double)~ranking.at[i].key).text);
	if (ranking.count > MOST_NAMED)
		hw_buffer_printf(&line, " and %s more",
				 hw_grouped(ranking.count - MOST_NAMED).text);
	if (hw_profile_has_dropped(profile, HW_DROPPED_LOCKS))
		hw_buffer_add_text(&line, line.count ? ", and perhaps others" : "not known");
	hw_print_wrapped(terminal, HW_PLAIN_INK, "Contended locks   ", "%s",
			 line.count ? hw_buffer_text(&line) : "none to speak of");
}

void hw_print_waiting(struct hw_summary *summary, const struct hw_terminal *terminal)
{
	if (summary->query->selection->profile->threads.count < 2)
		return;
	print_critical_path(summary, terminal);
	print_contended(summary, terminal);
}
