#include "profile/select/serial_time.h"

/** Threads that live long but seldom work together, as a pool's may, are no parallel region. */
static bool is_parallel(const struct hw_profile *profile, const struct hw_region_instance *instance,
			const hw_spans *serial)
{
	const struct hw_annotations *all = &profile->annotations;
	if (instance->part_count < 2 || all->regions.at[instance->region].kind != HW_REGION_THREADS)
		return instance->part_count > 1;
	uint64_t first_end = instance->end, serial_ns = 0; // Later, serial time is imbalance.
	for (uint32_t i = 0; i < instance->part_count; i++)
		first_end = HW_MIN(first_end, all->region_parts.at[instance->first_part + i].end);
	hw_each_overlap(piece, serial, instance->begin, first_end)
		serial_ns += piece.end - piece.begin;
	return serial_ns <= hw_ns_in_core(&profile->segment, instance->begin, instance->end) / 2;
}

uint64_t hw_find_serial_time(const struct hw_profile *profile, hw_spans *ret)
{
	hw_working_spans(&profile->working, 0, 1, ret);
	hw_spans_intersect(ret, &profile->recorded);
	HW_AUTO_FREE hw_spans inside = {0};
	hw_vec_each(instance, &profile->annotations.region_instances)
		if (is_parallel(profile, instance, ret))
			hw_vec_push(&inside, (struct hw_span){instance->begin, instance->end});
	hw_spans_unite(&inside);
	HW_AUTO_FREE hw_spans outside = {0};
	uint64_t from = 0, inside_ns = 0;
	hw_vec_each(span, &inside) {
		hw_spans_append(&outside, from, span->begin);
		inside_ns += hw_ns_in_core(&profile->segment, span->begin, span->end);
		from = span->end;
	}
	hw_spans_append(&outside, from, profile->elapsed_ns);
	hw_spans_intersect(ret, &outside);
	return inside_ns;
}
