#include "profile/replay/lives.h"

static void add_start(struct hw_draft *draft, uint32_t id)
{
	const struct hw_thread *thread = &draft->profile->threads.at[id];
	if (thread->creator != HW_NONE && thread->creator != id) {
		hw_draft_need(draft, id, thread->begin, thread->creator, thread->begin, HW_ALWAYS);
		return;
	}
	struct hw_action delay = hw_new_action(HW_DELAY, id);
	delay.ns = (float)thread->begin;
	hw_draft_act(draft, delay, thread->begin, 0);
}

static uint32_t ender_of(const struct hw_profile *profile, uint32_t thread)
{
	return profile->wait_graph.processes.at[profile->threads.at[thread].process].ender;
}

/** Whether the thread does next to nothing from `time` on. */
static bool is_done_at(const struct hw_profile *profile, uint32_t id, uint64_t time)
{
	enum { NEGLIGIBLE_PART = 50 };
	const struct hw_thread *thread = &profile->threads.at[id];
	const uint32_t *first_wait = profile->wait_graph.first_wait.at;
	uint64_t left_ns = hw_ns_since(time, thread->end);
	for (uint32_t wait = first_wait[id + 1];
	     wait-- > first_wait[id] && profile->waits.at[wait].begin >= time;)
		left_ns = hw_ns_since(
			profile->waits.at[wait].resumed - profile->waits.at[wait].begin, left_ns);
	return left_ns * NEGLIGIBLE_PART < hw_ns_since(thread->begin, time);
}

/**
 * Another thread awaited its end, or the end of its last job, but only for a moment after it had
 * long been at work.
 */
static void find_told_to_stop(struct hw_draft *draft)
{
	const struct hw_profile *profile = draft->profile;
	HW_AUTO_FREE uint32_t *last = hw_new_ids(profile->threads.count);
	for (uint32_t id = 0; id < profile->waits.count; id++) {
		const struct hw_wait_edge *edge = &profile->wait_graph.edges.at[id];
		if (edge->is_incidental && !hw_awaits_holder(profile, &profile->waits.at[id]) &&
		    (last[edge->waker] == HW_NONE ||
		     edge->time >= profile->wait_graph.edges.at[last[edge->waker]].time))
			last[edge->waker] = id;
	}
	for (uint32_t id = 0; id < profile->threads.count; id++) {
		const struct hw_wait *wait =
			last[id] == HW_NONE ? NULL : &profile->waits.at[last[id]];
		if (!wait || !(hw_awaits_end(profile, wait) ||
			       is_done_at(profile, id, hw_edge_of(profile, wait)->time)))
			continue;
		draft->told_to_stop_at[id] = hw_awaited_since(profile, wait);
		draft->script->threads.at[id].stopped_by =
			hw_draft_mark(draft, wait->thread, draft->told_to_stop_at[id], 0);
	}
}

/** They never returned, and went when their process did. */
static void find_killed(struct hw_draft *draft)
{
	const struct hw_profile *profile = draft->profile;
	HW_AUTO_FREE bool *has_returned = hw_new_array(bool, profile->threads.count);
	hw_vec_each(event, &profile->result.events) {
		has_returned[event->thread] |= event->kind == HW_EVENT_RETURN;
		if (event->kind == HW_EVENT_JOIN_END && event->other != HW_NONE)
			has_returned[event->other] = true;
	}
	for (uint32_t id = 0; id < profile->threads.count && !draft->script->is_cut_short; id++) {
		uint32_t ender = ender_of(profile, id);
		if (ender != HW_NONE && ender != id && !has_returned[id] &&
		    profile->threads.at[id].end + HW_KILLED_WITHIN_NS >=
			    profile->threads.at[ender].end)
			draft->script->threads.at[id].stopped_by =
				hw_draft_mark(draft, ender, UINT64_MAX, 0);
	}
}

/** A join, or a wait for a child, counts even if the other had ended before it began. */
static void add_joins(struct hw_draft *draft)
{
	const struct hw_profile *profile = draft->profile;
	hw_vec_each(event, &profile->result.events)
		if (event->kind == HW_EVENT_JOIN_END && event->other != HW_NONE &&
		    !draft->told_to_stop_at[event->other])
			hw_draft_need(draft, event->thread, event->time, event->other, UINT64_MAX,
				      HW_ALWAYS);
	hw_cleanup(hw_map_deinit) struct hw_map children = {0};
	for (uint32_t id = 0; id < profile->processes.count; id++)
		*hw_map_at(&children, hw_pair(profile->processes.at[id].parent,
					      profile->processes.at[id].pid)) = id;
	hw_vec_each(use, &profile->result.uses) {
		if (use->kind != HW_USE_REAP)
			continue;
		uint32_t child =
			hw_map_get(&children, hw_pair(profile->threads.at[use->thread].process,
						      (uint32_t)use->address));
		uint32_t ender =
			child == HW_NONE ? HW_NONE : profile->wait_graph.processes.at[child].ender;
		// A child that has only been stopped is reported too.
		if (ender != HW_NONE && !draft->told_to_stop_at[ender] &&
		    profile->threads.at[ender].end <= use->time + HW_KILLED_WITHIN_NS)
			hw_draft_need(draft, use->thread, use->time, ender, UINT64_MAX, HW_ALWAYS);
	}
}

void hw_draft_lives(struct hw_draft *draft)
{
	const struct hw_profile *profile = draft->profile;
	for (uint32_t id = 0; id < profile->threads.count; id++)
		add_start(draft, id);
	for (uint32_t id = 0; id < profile->threads.count; id++)
		hw_draft_mark(draft, id, UINT64_MAX, 0);
	find_told_to_stop(draft);
	find_killed(draft);
	add_joins(draft);
}

/** With no end of its own, a run is taken to last until its busy threads have done as much. */
static void need_busy_threads(struct hw_script *script, const double *work_ns)
{
	enum { BUSY_PART = 10 };
	double most_ns = 0;
	for (size_t id = 0; id < script->threads.count; id++)
		most_ns = HW_MAX(most_ns, work_ns[id]);
	for (size_t id = 0; id < script->threads.count; id++)
		script->threads.at[id].is_needed = work_ns[id] * BUSY_PART >= most_ns;
}

/** The command's, and those of the processes that outlive it. */
static void need_enders(struct hw_script *script)
{
	const struct hw_profile *profile = script->profile;
	uint32_t own = ender_of(profile, 0);
	own = own == HW_NONE ? 0 : own;
	script->threads.at[own].is_needed = true;
	hw_vec_each(process, &profile->wait_graph.processes)
		if (process->ender != HW_NONE &&
		    profile->threads.at[process->ender].end > profile->threads.at[own].end)
			script->threads.at[process->ender].is_needed = true;
}

void hw_cast_threads(struct hw_script *script)
{
	HW_AUTO_FREE double *work_ns = hw_new_array(double, script->threads.count);
	for (size_t id = 0; id < script->threads.count; id++) {
		struct hw_script_thread *thread = &script->threads.at[id];
		bool is_given_work = false;
		for (uint32_t cue = thread->first_cue + 1; cue <= thread->last_cue; cue++) {
			work_ns[id] += script->work_ns[cue];
			is_given_work |=
				script->action_of[cue] != HW_NONE &&
				script->actions.at[script->action_of[cue]].kind == HW_AWAIT;
		}
		const struct hw_thread *life = &script->profile->threads.at[id];
		// What lasted for only a moment may well have been all that it had to do.
		thread->repeats = thread->stopped_by != HW_NONE && !is_given_work &&
				  2 * (life->end - life->begin) > script->profile->elapsed_ns;
	}
	if (script->is_cut_short)
		need_busy_threads(script, work_ns);
	else
		need_enders(script);
	hw_vec_each(thread, &script->threads) {
		thread->stopped_by = thread->is_needed ? HW_NONE : thread->stopped_by;
		thread->repeats &= !thread->is_needed;
	}
}
