#include "analysis/summary/lock_findings.h"

#include "base/text/phrases.h"
#include "profile/calls/lock_wrappers.h"
#include "profile/select/selection_time.h"

static void add_deadlock(struct hw_finder *finder, const struct hw_deadlock *deadlock)
{
	const struct hw_profile *profile = finder->profile;
	const struct hw_locks *locks = &profile->locks;
	HW_AUTO_FREE hw_buffer text = {0};
	for (size_t i = 0; i < deadlock->waits.count; i++) {
		const struct hw_lock_wait *wait = &locks->waits.at[deadlock->waits.at[i]];
		const struct hw_lock_wait *next =
			&locks->waits.at[deadlock->waits.at[(i + 1) % deadlock->waits.count]];
		const struct hw_lock *lock = &locks->all.at[wait->lock];
		const char *awaited = profile->threads.at[next->thread].name;
		hw_buffer_printf(&text, "%s%s waits in %s for ", i ? "; " : "",
				 profile->threads.at[wait->thread].name,
				 hw_finder_place_of(
					 finder, hw_calls_lock_user(&profile->calls, wait->node)));
		if (lock->kind == HW_LOCK_JOIN)
			hw_buffer_printf(&text, "%s to end", awaited);
		else
			hw_buffer_printf(&text, "%s, which %s holds", lock->name,
					 next == wait ? "it" : awaited);
	}
	const struct hw_lock_wait *first = &locks->waits.at[deadlock->waits.at[0]];
	if (!hw_selection_touches(finder->selection, HW_NONE, deadlock->since, first->end))
		return;
	hw_add_finding(finder, "deadlock", HW_NONE, (double)(first->end - deadlock->since),
		       HW_EVIDENCE("locks", .stacks = true), "Deadlock from %s on: %s.",
		       hw_duration_ns((double)deadlock->since).text, hw_buffer_text(&text))
		->name = locks->all.at[first->lock].name;
}

/** The holder is known by where it lets go, which may be a function that does nothing else. */
static bool is_release(const struct hw_finder *finder, uint32_t node)
{
	const char *name = hw_function_at(finder->profile, node)->name;
	return hw_lock_name_of(name).own.all & HW_WORD_LETS_GO;
}

static void add_contention(struct hw_finder *finder, const struct hw_lock_row *row)
{
	const struct hw_lock_family *family = &finder->profile->locks.families.at[row->key.family];
	HW_AUTO_FREE hw_buffer text = {0};
	hw_buffer_printf(&text, "Threads wait %s for %s", hw_duration_ns(row->waited_ns).text,
			 hw_brief_name(finder, family->name));
	if (family->count > 1)
		hw_buffer_printf(&text, " (%s locks)", hw_grouped(family->count).text);
	if (row->wait_count > 1)
		hw_buffer_printf(&text, ", %s times", hw_grouped(row->wait_count).text);
	bool is_condition = finder->profile->locks.all.at[family->first].kind == HW_LOCK_CONDITION;
	if (row->holder.node != HW_NONE)
		hw_buffer_printf(&text,
				 is_condition				? ", %suntil %s signals it"
				 : is_release(finder, row->holder.node) ? ", %suntil %s lets it go"
									: ", %swhile %s holds it",
				 row->holder.ns > 0.9 * row->waited_ns ? ""
				 : row->holder.ns > row->waited_ns / 2 ? "mostly "
								       : "often ",
				 hw_finder_place_of(finder, row->holder.node));
	else if (row->waiter.node != HW_NONE)
		hw_buffer_printf(&text, ", in %s", hw_finder_place_of(finder, row->waiter.node));
	bool is_critical = row->critical_ns >= finder->wall_ns / 100;
	if (is_critical)
		hw_buffer_printf(&text, ". %s of it is on the critical path.",
				 hw_duration_ns(row->critical_ns).text);
	else
		hw_buffer_add_text(&text,
				   row->critical_ns > 0
					   ? ". Next to none of that is on the critical path."
					   : ". None of that is on the critical path.");
	finder->has_contention = true;
	struct hw_finding *finding =
		hw_add_finding(finder, "lock", HW_NONE, HW_MIN(row->real_ns, finder->wall_ns),
			       HW_EVIDENCE("locks", .group_by = "holder", .lock = family->name),
			       "%s", hw_buffer_text(&text));
	finding->name = family->name;
	finding->subject = row->key.family;
	if (row->holder.node != HW_NONE && row->holder.ns > row->waited_ns / 2)
		finding->holder = hw_selection_function(finder->selection, row->holder.node);
}

void hw_find_lock_trouble(struct hw_finder *finder)
{
	const struct hw_locks *locks = &finder->profile->locks;
	HW_AUTO_FREE bool *is_stuck = hw_new_array(bool, locks->families.count);
	hw_vec_each(deadlock, &locks->deadlocks) {
		add_deadlock(finder, deadlock);
		hw_vec_each(wait, &deadlock->waits)
			is_stuck[locks->all.at[locks->waits.at[*wait].lock].family] = true;
	}
	hw_vec_each(row, &finder->summary->locks)
		if (!hw_lock_of_row(finder->profile, row)->is_idle && !is_stuck[row->key.family] &&
		    row->real_ns >= HW_WORTH_SAYING * finder->wall_ns)
			add_contention(finder, row);
}
