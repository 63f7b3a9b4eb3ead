#include "profile/threads/sample_points.h"

static void add_pseudo_nodes(struct hw_calls *calls, uint32_t parent)
{
	hw_calls_child(calls, parent, HW_PSEUDO_KERNEL);
	hw_calls_child(calls, parent, HW_PSEUDO_UNSAMPLED);
	hw_calls_child(calls, parent, HW_PSEUDO_UNRECORDED);
}

void hw_make_pseudo_nodes(struct hw_calls *calls, const struct hw_threads *threads)
{
	for (uint32_t id = 0, count = (uint32_t)calls->nodes.count; id < count; id++)
		if (calls->nodes.at[id].entry == id)
			add_pseudo_nodes(calls, hw_calls_child(calls, calls->nodes.at[id].parent,
							       calls->nodes.at[id].function));
	hw_vec_each(thread, &threads->all)
		add_pseudo_nodes(calls, thread->start_node);
	add_pseudo_nodes(calls, HW_NONE);
}

void hw_fill_gap(hw_sample_points *points, uint64_t from_ns, uint64_t to_ns, uint64_t missing)
{
	uint64_t count = HW_MIN(missing, HW_MOST_STAND_INS),
		 step_ns = (to_ns - from_ns) / (missing + 1);
	for (uint64_t i = 0; i < count; i++) {
		uint64_t period = count > 1 ? 1 + i * (missing - 1) / (count - 1) : 1;
		hw_vec_push(points,
			    (struct hw_sample_point){.run_ns = from_ns + step_ns * period,
						     .weight = (double)missing / (double)count,
						     .lender = HW_NONE,
						     .sample = HW_NONE});
	}
}

void hw_add_stand_ins(const struct hw_sampled_thread *thread, uint32_t node,
		      struct hw_run_cursor *cursor, uint64_t from_ns, uint64_t to_ns,
		      hw_sample_points *points)
{
	if (from_ns >= to_ns)
		return;
	size_t first = points->count;
	uint64_t count =
		HW_MIN((to_ns - from_ns) / thread->input->period_ns + 1, HW_MOST_STAND_INS);
	hw_fill_gap(points, from_ns, to_ns, count);
	for (struct hw_sample_point *point = points->at + first; point < points->at + points->count;
	     point++) {
		point->time = hw_time_at_run_ns(cursor, point->run_ns);
		point->weight =
			(double)(to_ns - from_ns) / (double)(count * thread->input->period_ns);
		point->node = node;
	}
}
