#include "profile/model/cores.h"

#include "base/clock.h"

double hw_core_quota(const struct hw_profile *profile)
{
	return hw_seconds(hw_profile_number(profile, HW_FACT_QUOTA));
}

static double allowed_cpus(const struct hw_profile *profile)
{
	return (double)HW_MIN(HW_MAX(hw_profile_number(profile, HW_FACT_CPUS), 1), UINT32_MAX);
}

bool hw_is_held_by_quota(const struct hw_profile *profile)
{
	return hw_core_quota(profile) > 0 && hw_core_quota(profile) < allowed_cpus(profile);
}

double hw_usable_cores(const struct hw_profile *profile)
{
	return hw_is_held_by_quota(profile) ? hw_core_quota(profile) : allowed_cpus(profile);
}

static void list_looks(const struct hw_profile *profile, hw_core_stretches *ret)
{
	hw_vec_each(note, &profile->result.notes) {
		if (note->kind != HW_NOTE_IDLE_CPUS && note->kind != HW_NOTE_THROTTLED)
			continue;
		uint64_t last = ret->count ? hw_vec_last(ret)->end : 0;
		// The last look comes just after the run's end.
		uint64_t end = HW_MIN(note->time, profile->elapsed_ns);
		if (end > last || !ret->count)
			hw_vec_push(ret, (struct hw_core_stretch){.begin = last, .end = end});
		struct hw_core_stretch *stretch = hw_vec_last(ret);
		if (note->kind == HW_NOTE_THROTTLED) {
			stretch->throttled_ns += (double)note->a;
		} else {
			stretch->idle_ns += (double)note->a;
			stretch->cpus = (uint32_t)HW_MIN(note->b, UINT16_MAX);
		}
	}
	if (!ret->count)
		hw_vec_push(ret, (struct hw_core_stretch){.end = profile->elapsed_ns,
							  .throttled_ns = (double)hw_profile_number(
								  profile, HW_FACT_THROTTLED)});
	else if (hw_vec_last(ret)->end < profile->elapsed_ns)
		hw_vec_push(ret, (struct hw_core_stretch){.begin = hw_vec_last(ret)->end,
							  .end = profile->elapsed_ns});
}

void hw_list_core_stretches(const struct hw_profile *profile, hw_core_stretches *ret)
{
	list_looks(profile, ret);
	if (!profile->condensed)
		return;
	struct hw_span part = hw_profile_span(profile);
	struct hw_core_stretch all = {part.begin, part.end, .cpus = ret->at->cpus};
	hw_vec_each(stretch, ret) {
		double share =
			(double)hw_ns_in_core(&profile->segment, stretch->begin, stretch->end) /
			(double)HW_MAX(stretch->end - stretch->begin, 1);
		all.throttled_ns += share * stretch->throttled_ns;
		all.idle_ns += share * stretch->idle_ns;
	}
	ret->at[0] = all;
	ret->count = 1;
}
