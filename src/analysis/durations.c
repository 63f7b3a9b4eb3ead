#include "analysis/durations.h"

#include "base/text.h"

#include "profile/labels.h"
#include <math.h>

void hw_durations_add(struct hw_durations *durations, const struct hw_profile *profile,
		      uint32_t thread, uint64_t ns)
{
	hw_vec_push(&durations->ns, ns);
	if (durations->last_thread != thread + 1)
		hw_map_number(&durations->lanes, profile->threads.at[thread].lane);
	durations->last_thread = thread + 1;
}

/** The value that would be at `rank` if they were sorted (Hoare's selection). */
static uint64_t select_rank(uint64_t *values, size_t count, size_t rank)
{
	uint64_t seed = count;
	for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
		seed = seed * 6364136223846793005U + 1442695040888963407U;
		uint64_t pivot =
			values[low + (ptrdiff_t)((seed >> 16) % (uint64_t)(high - low + 1))];
		ptrdiff_t left = low, right = high;
		while (left <= right) {
			while (values[left] < pivot)
				left++;
			while (values[right] > pivot)
				right--;
			if (left <= right) {
				uint64_t moved = values[left];
				values[left++] = values[right];
				values[right--] = moved;
			}
		}
		low = right < (ptrdiff_t)rank ? left : low;
		high = (ptrdiff_t)rank < left ? right : high;
	}
	return values[rank];
}

void hw_durations_emit(struct hw_durations *durations, struct hw_table *table)
{
	size_t count = durations->ns.count;
	hw_table_set_number(table, HW_COLUMN_COUNT_OF, (double)count);
	hw_table_set_number(table, HW_COLUMN_THREADS, (double)durations->lanes.count);
	if (!count)
		return;
	double total = 0, squares = 0, least = INFINITY, most = 0;
	hw_vec_each(ns, &durations->ns) {
		total += (double)*ns;
		least = HW_MIN(least, (double)*ns);
		most = HW_MAX(most, (double)*ns);
	}
	double mean = total / (double)count;
	hw_vec_each(ns, &durations->ns)
		squares += ((double)*ns - mean) * ((double)*ns - mean);
	hw_table_set_time(table, HW_COLUMN_TOTAL, total);
	hw_table_set_time(table, HW_COLUMN_MEAN, mean);
	hw_table_set_time(table, HW_COLUMN_STDDEV, sqrt(squares / (double)count));
	hw_table_set_time(table, HW_COLUMN_MIN, least);
	hw_table_set_time(table, HW_COLUMN_MAX, most);
	hw_table_set_time(table, HW_COLUMN_P50,
			  (double)select_rank(durations->ns.at, count, (count * 50 - 1) / 100));
	hw_table_set_time(table, HW_COLUMN_P99,
			  (double)select_rank(durations->ns.at, count, (count * 99 - 1) / 100));
}

void hw_durations_deinit(struct hw_durations *durations)
{
	hw_vec_deinit(&durations->ns);
	hw_map_deinit(&durations->lanes);
}

/** The result is untrusted, and these go into JSON as they are. */
static bool are_numbers(const char *text)
{
	bool is_list = *text == '[';
	for (text += is_list; *text && *text != ']';
	     text += hw_starts_with(text, ", ") && is_list ? 2 : 0) {
		size_t length = hw_starts_with(text, "null") ? strlen("null")
							     : strspn(text, "0123456789+-.e");
		if (!length)
			return false;
		text += length;
	}
	return hw_equal(text, is_list ? "]" : "");
}

void hw_metadata_of(const struct hw_profile *profile, enum hw_metadata_owner kind, uint32_t owner,
		    hw_metadata *ret)
{
	const hw_keyed_ids *all = &profile->annotations.metadata;
	uint64_t key = hw_pair(kind, owner);
	for (size_t i = key ? hw_vec_rank(all, key, key - 1) : 0;
	     i < all->count && all->at[i].key == key; i++) {
		const struct hw_note_row *note = &profile->result.notes.at[all->at[i].id];
		struct hw_metadata_entry entry = {hw_label_name(profile, note->label),
						  hw_result_text(&profile->result, note->text),
						  false};
		entry.is_numeric =
			note->kind == HW_NOTE_NUMBERS && *entry.value && are_numbers(entry.value);
		size_t at = 0;
		while (at < ret->count && ret->at[at].key != entry.key)
			at++;
		hw_vec_extend(ret, at + 1, 0);
		ret->at[at] = entry;
	}
}

void hw_emit_metadata(const struct hw_profile *profile, enum hw_metadata_owner kind, uint32_t owner,
		      struct hw_table *table)
{
	HW_AUTO_FREE hw_metadata entries = {0};
	hw_metadata_of(profile, kind, owner, &entries);
	hw_table_set_metadata(table, &entries);
}

void hw_emit_thread(const struct hw_profile *profile, uint32_t id, struct hw_table *table)
{
	const struct hw_thread *thread = &profile->threads.at[id];
	hw_table_set_text(table, HW_COLUMN_THREAD, thread->name);
	hw_table_set_number(table, HW_COLUMN_TID, thread->tid);
	hw_table_set_text(table, HW_COLUMN_POOL, profile->pools.at[thread->pool]);
	hw_table_set_text(table, HW_COLUMN_PROCESS, profile->processes.at[thread->process].name);
	hw_table_set_number(table, HW_COLUMN_PID, profile->processes.at[thread->process].pid);
	if (hw_rank_of(profile, id) != HW_NONE)
		hw_table_set_number(table, HW_COLUMN_RANK, hw_rank_of(profile, id));
}
