#include "profile/select/path_doubts.h"

#include "profile/select/selection_time.h"

void hw_add_path_doubts(const struct hw_selection *selection, struct hw_path_total *totals)
{
	const struct hw_profile *profile = selection->profile;
	if (profile->condensed) {
		for (size_t thread = 0; thread < profile->threads.count; thread++) {
			totals[thread].inferred_ns +=
				profile->condensed->path_totals.at[thread].inferred_ns;
			totals[thread].unknown_ns +=
				profile->condensed->path_totals.at[thread].unknown_ns;
		}
		return;
	}
	hw_vec_each(step, &profile->critical_path) {
		struct hw_path_total *total = &totals[step->thread];
		if (step->is_inferred || step->is_unknown)
			*(step->is_unknown ? &total->unknown_ns : &total->inferred_ns) +=
				hw_selection_ns(selection, step->thread, step->begin, step->end);
	}
}

uint64_t hw_unrecorded_path_ns(const struct hw_profile *profile)
{
	if (profile->condensed)
		return profile->condensed->unrecorded_path_ns;
	uint64_t ns = 0;
	hw_vec_each(step, &profile->critical_path) {
		hw_each_overlap(piece, &profile->recorded, step->begin, step->end)
			ns += piece.end - piece.begin;
		hw_each_overlap(piece, profile->threads.at[step->thread].active, step->begin,
				step->end)
			ns -= piece.end - piece.begin;
	}
	return ns;
}
