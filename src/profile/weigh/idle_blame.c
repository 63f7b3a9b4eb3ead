#include "profile/weigh/idle_blame.h"

/** Threads that wait for each other in a ring cannot be followed for ever. */
enum { LONGEST_CHAIN = 1024 };

/** With main gone and no work to come, the run waits for whichever thread ends last. */
static const struct hw_wait *last_survivors_wait(const struct hw_profile *profile, uint64_t time)
{
	const struct hw_thread *last = NULL;
	hw_vec_each(thread, &profile->threads)
		if (thread->begin <= time && (!last || thread->end > last->end))
			last = thread;
	return last ? hw_wait_at(profile, (uint32_t)(last - profile->threads.at), time) : NULL;
}

static const struct hw_span *active_span(const struct hw_profile *profile,
					 const struct hw_wait *wait, uint64_t time)
{
	return wait ? hw_span_at(profile->threads.at[wait->thread].active, time) : NULL;
}

/** For when the whole chain is paused or ignored: the active wait that ends first. */
static const struct hw_wait *first_active_wait(const struct hw_profile *profile, uint64_t time)
{
	const struct hw_wait *first = NULL;
	for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
		const struct hw_wait *wait = hw_wait_at(profile, thread, time);
		if (active_span(profile, wait, time) && (!first || wait->end < first->end))
			first = wait;
	}
	return first;
}

/** The last active wait in the chain at `time`. Lowers `*until` to where a lock changes hands. */
static const struct hw_wait *find_culprit(const struct hw_profile *profile, uint64_t time,
					  uint64_t *until)
{
	const struct hw_wait *wait = hw_leading_wait(profile, 0, time), *culprit = NULL;
	if (!wait)
		wait = last_survivors_wait(profile, time);
	uint64_t first_resumed = UINT64_MAX;
	uint32_t from = HW_NONE;
	for (size_t steps = 0; wait && steps < LONGEST_CHAIN; steps++) {
		culprit = active_span(profile, wait, time) ? wait : culprit;
		struct hw_wait_edge edge = hw_edge_at(profile, wait, time);
		if (!hw_edge_holds(&edge, from))
			break;
		if (edge.kind == HW_EDGE_HOLDER && edge.time > time)
			*until = HW_MIN(*until, edge.time);
		bool is_child = edge.kind == HW_EDGE_CHILD;
		const struct hw_wait *cause =
			is_child ? hw_leading_wait(profile, profile->threads.at[edge.waker].process,
						   time)
				 : hw_wait_at(profile, edge.waker, time);
		// An inferred cause must end before its effects, which also keeps it from looping.
		// One that was seen needs no such proof, and a signal or the recording's end may
		// cut it short. Which of a child's threads matters is always inferred.
		first_resumed = HW_MIN(first_resumed, wait->resumed);
		if (cause && (is_child || edge.evidence != HW_OBSERVED) &&
		    cause->resumed >= first_resumed)
			break;
		from = wait->thread;
		wait = cause;
	}
	return culprit ? culprit : first_active_wait(profile, time);
}

/** Blames as much of the start of that time as has one culprit. */
static struct hw_blame blame(const struct hw_profile *profile, uint64_t begin, uint64_t end)
{
	uint64_t until = end;
	const struct hw_wait *wait = find_culprit(profile, begin, &until);
	if (!wait)
		return (struct hw_blame){begin, end, HW_NONE};
	until = HW_MIN(HW_MIN(wait->end, active_span(profile, wait, begin)->end), until);
	return (struct hw_blame){begin, until, (uint32_t)(wait - profile->waits.at)};
}

void hw_blame_idle_time(const struct hw_profile *profile, hw_blames *ret)
{
	if (!profile->threads.count)
		return;
	HW_AUTO_FREE hw_spans idle = {0};
	hw_working_spans(&profile->working, 0, 0, &idle);
	hw_spans_intersect(&idle, &profile->recorded);
	hw_vec_each(span, &idle)
		for (uint64_t time = span->begin; time < span->end; time = hw_vec_last(ret)->end)
			hw_vec_push(ret, blame(profile, time, span->end));
}
