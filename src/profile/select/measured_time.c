#include "profile/select/measured_time.h"

#include "profile/select/selection_time.h"

struct visitor {
	const struct hw_selection *selection;
	hw_stretch_fn *visit;
	void *context;
	struct hw_stretch joined; ///< Slices that follow each other, with their own weights.
	hw_spans selected;
};

/** What each nanosecond of a thread's time is worth. */
struct rates {
	double wall, critical;
};

/** The rates at `time`, which hold up to `*until`. It may lower that. */
static struct rates rates_at(const struct visitor *visitor, uint64_t time, uint64_t *until)
{
	const struct hw_profile *profile = visitor->selection->profile;
	const struct hw_stretch *joined = &visitor->joined;
	// A job counts the working threads of all ranks, which says nothing of one rank's wall.
	if (profile->rank_count) {
		double ns = (double)(joined->end - joined->begin);
		return (struct rates){joined->wall_ns / ns, joined->critical_ns / ns};
	}
	size_t next = hw_vec_rank_near(&profile->working.steps, time, time);
	uint32_t working = profile->working.steps.at[next - 1].count;
	if (next < profile->working.steps.count)
		*until = HW_MIN(*until, profile->working.steps.at[next].time);
	struct rates rates = {working ? 1.0 / working : 0, 0};
	next = hw_vec_rank_near(&profile->critical_path, end, time);
	if (next < profile->critical_path.count) {
		const struct hw_path_step *step = &profile->critical_path.at[next];
		*until = HW_MIN(*until, step->begin > time ? step->begin : step->end);
		rates.critical = step->begin <= time && step->thread == joined->thread;
	}
	return rates;
}

static void visit_piece(const struct visitor *visitor, uint64_t begin, uint64_t end, uint32_t task,
			struct rates rates)
{
	double ns = (double)(end - begin);
	if (begin < end && hw_selection_has_task(visitor->selection, task))
		visitor->visit(visitor->context,
			       &(struct hw_stretch){begin, end, ns * rates.wall,
						    ns * rates.critical, visitor->joined.thread,
						    task, visitor->joined.kind});
}

static void visit_tasks(const struct visitor *visitor, uint64_t begin, uint64_t end,
			struct rates rates)
{
	const struct hw_task_changes *changes =
		&visitor->selection->profile->annotations.changes.at[visitor->joined.thread];
	for (size_t next = hw_task_changes_rank(changes, begin); begin < end; next++) {
		uint64_t until = next < changes->all.count
					 ? HW_MIN(hw_task_changes_get(changes, next).time, end)
					 : end;
		visit_piece(visitor, begin, until, hw_task_after(changes, next), rates);
		begin = until;
	}
}

static void visit_joined(struct visitor *visitor)
{
	const struct hw_stretch *joined = &visitor->joined;
	if (joined->begin == joined->end)
		return;
	visitor->selected.count = 0;
	hw_selection_parts(visitor->selection, joined->thread, joined->begin, joined->end,
			   &visitor->selected);
	hw_vec_each(span, &visitor->selected) {
		for (uint64_t from = span->begin, until; from < span->end; from = until) {
			until = span->end;
			struct rates rates = rates_at(visitor, from, &until);
			if (hw_cuts_by_task(visitor->selection))
				visit_tasks(visitor, from, until, rates);
			else
				visit_piece(visitor, from, until, HW_NONE, rates);
		}
	}
}

void hw_visit_measured_time(const struct hw_selection *selection, struct hw_part slices,
			    hw_stretch_fn *visit, void *context)
{
	struct visitor visitor = {selection, visit, .context = context};
	struct hw_stretch *joined = &visitor.joined;
	for (size_t id = slices.begin; id < slices.end; id++) {
		const struct hw_slice *slice = hw_slices_get(&selection->profile->slices, id);
		enum hw_estimate kind = hw_estimate_of(slice);
		if (kind == HW_EXACT || !selection->has_thread[slice->thread])
			continue;
		if (slice->begin != joined->end || slice->thread != joined->thread ||
		    kind != joined->kind) {
			visit_joined(&visitor);
			*joined = (struct hw_stretch){slice->begin, .thread = slice->thread,
						      .kind = kind};
		}
		joined->end = slice->end;
		joined->wall_ns += slice->wall_ns;
		joined->critical_ns += slice->critical_ns;
	}
	visit_joined(&visitor);
	hw_vec_deinit(&visitor.selected);
}

struct hw_slice hw_unsampled_slice(const struct hw_profile *profile,
				   const struct hw_stretch *stretch)
{
	uint32_t node = hw_calls_known_child(&profile->calls,
					     profile->threads.at[stretch->thread].start_node,
					     HW_PSEUDO_UNSAMPLED);
	bool runs = stretch->kind == HW_ESTIMATED_RUNNING;
	return (struct hw_slice){
		.begin = stretch->begin,
		.end = stretch->begin + 1,
		.thread = stretch->thread,
		.node = node != HW_NONE ? node
					: hw_calls_known_child(&profile->calls, HW_NONE,
							       HW_PSEUDO_UNSAMPLED),
		.wait = HW_NONE,
		.lock_wait = HW_NONE,
		.task = stretch->task,
		.state = runs ? HW_RUNNING : HW_READY,
		.is_estimated = runs,
		.borrows_task = !runs,
	};
}
