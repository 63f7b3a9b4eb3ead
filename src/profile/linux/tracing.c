#include "profile/linux/tracing.h"

struct hw_tracing hw_begin_tracing(const struct hw_input *input, hw_samples samples,
				   struct hw_warning_list *warnings, struct hw_histories *ret)
{
	hw_begin_histories(input, samples, ret);
	ret->traces = hw_new_array(struct hw_trace, ret->count);
	for (size_t id = 0; id < ret->count; id++)
		ret->traces[id].history = &ret->of[id];
	hw_vec_each(event, &input->result->events) {
		struct hw_trace *trace = &ret->traces[event->thread];
		if (event->kind == HW_EVENT_EXIT || event->kind == HW_EVENT_ESCAPE)
			trace->escaped = event->kind == HW_EVENT_ESCAPE;
		if (event->kind == HW_EVENT_REAPED || event->kind == HW_EVENT_REAPED_LATE) {
			trace->reaped_at = event->time;
			trace->reaped_late = event->kind == HW_EVENT_REAPED_LATE;
		}
	}
	return (struct hw_tracing){input, warnings, ret, ret->traces, ret->count};
}

uint64_t hw_share_out(hw_claims *list, uint64_t total_ns)
{
	hw_vec_sort(list, hw_by_leading_time);
	for (size_t i = 0; i < list->count; i++) {
		list->at[i].given_ns = HW_MIN(list->at[i].room_ns, total_ns / (list->count - i));
		total_ns -= list->at[i].given_ns;
	}
	return total_ns;
}
