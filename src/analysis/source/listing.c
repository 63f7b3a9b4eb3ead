#include "analysis/source/listing.h"

#include "base/sort.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"

#include <math.h>

/** With this many, a line that has a quarter of them is known to within a third of its time. */
enum { ENOUGH_SAMPLES = 100 };

void hw_listed_functions_init(struct hw_listed_functions *listed, const struct hw_query *query)
{
	const struct hw_selection *selection = query->selection;
	*listed = (struct hw_listed_functions){0};
	free(hw_tally_functions(&listed->tally, query));
	HW_AUTO_FREE hw_keyed_ids by_wall = {0};
	struct hw_map taken = {0};
	for (uint32_t id = 0; id < selection->profile->calls.functions.count; id++) {
		uint32_t shown = selection->shown_as[id];
		const struct hw_tally_row *row = hw_tally_find(&listed->tally, shown, 0);
		if (selection->is_asked_for[id] && hw_map_number(&taken, shown) == by_wall.count)
			hw_vec_push(&by_wall,
				    (struct hw_keyed_id){row ? ~(uint64_t)row->total.wall_ns - 1
							     : UINT64_MAX,
							 shown});
	}
	hw_map_deinit(&taken);
	hw_sort_by_key(&by_wall);
	// A pattern also matches functions that are known only for being inlined beside others.
	hw_vec_each(item, &by_wall)
		if (item->key != UINT64_MAX || by_wall.at[0].key == UINT64_MAX)
			hw_vec_push(&listed->functions, item->id);
}

void hw_listed_functions_deinit(struct hw_listed_functions *listed)
{
	hw_tally_deinit(&listed->tally);
	hw_vec_deinit(&listed->functions);
}

static void warn_of_few_samples(const struct hw_selection *selection, const char *name,
				uint64_t samples, struct hw_table *table)
{
	double factor = ceil(ENOUGH_SAMPLES / (double)HW_MAX(samples, 1));
	double rate = factor * (double)hw_profile_number(selection->profile, HW_FACT_RATE);
	HW_AUTO_FREE char *or_rate =
		rate <= HW_HIGHEST_RATE && hw_could_sample_faster(selection->profile)
			? hw_format(" with --rate %.0f, or", rate)
			: hw_strdup("");
	hw_table_warn(table,
		      "%s has %s sample%s, too few to compare its lines. For %d, record%s a run "
		      "%s%.0f times as long.",
		      name, samples ? hw_grouped(samples).text : "no", hw_plural(samples),
		      ENOUGH_SAMPLES, or_rate, samples ? "" : "at least ", factor);
}

const char *hw_listed_heading(const struct hw_listed_functions *listed, uint32_t id,
			      struct hw_table *table)
{
	const struct hw_selection *selection = listed->tally.query.selection;
	const struct hw_calls *calls = &selection->profile->calls;
	const struct hw_function *function = &calls->functions.at[id];
	static const struct hw_tally_row nothing;
	const struct hw_tally_row *row = hw_tally_find(&listed->tally, id, 0);
	row = row ? row : &nothing;
	const struct hw_times *total = &row->total;
	// Blocked time is exact, so a function that mostly waits needs no samples.
	if (total->samples < ENOUGH_SAMPLES &&
	    total->in_state_ns[HW_RUNNING] >= total->in_state_ns[HW_BLOCKED] &&
	    id >= HW_PSEUDO_COUNT && id == listed->functions.at[0])
		warn_of_few_samples(selection, selection->names[id], total->samples, table);
	HW_AUTO_FREE char *place =
		function->line ? hw_format("%s:%u", hw_base_name(function->file), function->line)
			       : hw_strdup(calls->modules.at[function->module].name);
	double blocked_ns = total->in_state_ns[HW_BLOCKED];
	HW_AUTO_FREE char *blocked =
		blocked_ns > 0 ? hw_format("Blocked for %s", hw_duration_ns(blocked_ns).text)
			       : hw_strdup("Never blocked");
	HW_AUTO_FREE char *times = hw_describe_real_time(row);
	return hw_arena_format(&table->arena, "%s (%s): %s. %s of CPU. %s. %s sample%s.",
			       selection->names[id], place, times,
			       hw_duration_ns(total->in_state_ns[HW_RUNNING]).text, blocked,
			       hw_grouped(total->samples).text, hw_plural(total->samples));
}
