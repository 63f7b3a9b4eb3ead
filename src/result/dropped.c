#include "result/dropped.h"

bool hw_has_dropped(const struct hw_result *result, unsigned kinds)
{
	return hw_result_number(result, HW_FACT_DROPPED) & kinds;
}

static bool is_about_tasks(const struct hw_note_row *note)
{
	return note->thread != HW_NONE && note->kind != HW_NOTE_PAUSE &&
	       note->kind != HW_NOTE_RESUME && note->kind != HW_NOTE_CRASH &&
	       note->kind != HW_NOTE_THREAD_NAME && note->kind != HW_NOTE_IGNORE_THREAD;
}

void hw_discard_partial_rows(struct hw_result *result, uint64_t dropped)
{
	if (dropped & HW_DROPPED_LOCKS) {
		hw_vec_deinit(&result->syncs);
		hw_vec_deinit(&result->transfers);
		hw_vec_deinit(&result->uses);
	}
	if (!(dropped & HW_DROPPED_TASKS))
		return;
	hw_vec_deinit(&result->steps);
	hw_vec_deinit(&result->repeats);
	result->lacks_tasks = false;
	size_t kept = 0;
	hw_vec_each(note, &result->notes) {
		note->position = 0;
		if (!is_about_tasks(note))
			result->notes.at[kept++] = *note;
	}
	result->notes.count = kept;
}

void hw_warn_of_dropped(struct hw_result *result)
{
	size_t before = result->facts.count;
	if (hw_has_dropped(result, HW_DROPPED_REST))
		hw_result_warn(result,
			       "hotwait ran out of memory, which ended the recording early.");
	if (hw_has_dropped(result, HW_DROPPED_LOCKS))
		hw_result_warn(result,
			       "hotwait ran short of memory and dropped all lock events. Locks and "
			       "barriers show only where a thread blocked, holders are unknown, "
			       "and spinning for a lock counts as work.");
	if (hw_has_dropped(result, HW_DROPPED_TASKS))
		hw_result_warn(result,
			       "hotwait ran short of memory and dropped all tasks, marks, counters "
			       "and OpenMP regions. OpenMP's spinning may count as work.");
	// These go first, since only a few warnings are shown.
	for (size_t added = result->facts.count - before; added; added--) {
		struct hw_fact_row warning = *hw_vec_last(&result->facts);
		memmove(result->facts.at + 1, result->facts.at,
			(result->facts.count - 1) * sizeof(warning));
		result->facts.at[0] = warning;
	}
	if (hw_has_dropped(result, HW_DROPPED_LOCKS))
		hw_result_set_number(result, HW_FACT_LOCK_STATS, 0);
}

void hw_inherit_dropped(struct hw_result *job, const struct hw_result *rank)
{
	uint64_t dropped = hw_result_number(rank, HW_FACT_DROPPED);
	if (dropped)
		hw_result_set_number(job, HW_FACT_DROPPED,
				     dropped | hw_result_number(job, HW_FACT_DROPPED));
	if (dropped & HW_DROPPED_LOCKS)
		hw_result_set_number(job, HW_FACT_LOCK_STATS, 0);
}
