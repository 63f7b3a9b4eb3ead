#include "profile/replay/draft.h"

#include "base/workers.h"

void hw_draft_init(struct hw_draft *draft, const struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	*draft = (struct hw_draft){selection, profile, hw_new(struct hw_script),
				   .by_thread = hw_new_array(hw_keyed_ids, profile->threads.count)};
	draft->script->profile = profile;
	draft->told_to_stop_at = hw_new_array(uint64_t, profile->threads.count);
	hw_vec_extend(&draft->script->locks, profile->locks.all.count, 0);
	for (size_t id = 0; id < profile->threads.count; id++)
		hw_vec_push(&draft->script->threads,
			    (struct hw_script_thread){.stopped_by = HW_NONE});
}

void hw_draft_deinit(struct hw_draft *draft)
{
	for (size_t id = 0; id < draft->profile->threads.count; id++)
		hw_vec_deinit(&draft->by_thread[id]);
	free(draft->by_thread);
	free(draft->told_to_stop_at);
	hw_vec_deinit(&draft->drafted);
	free(draft->times);
	free(draft->tags);
}

static uint32_t add_cue(struct hw_draft *draft, uint32_t thread, uint64_t time,
			struct hw_drafted_cue cue)
{
	const struct hw_thread *life = &draft->profile->threads.at[thread];
	uint32_t number = (uint32_t)draft->drafted.count;
	time = HW_MAX(HW_MIN(time, life->end), life->begin);
	hw_vec_push(&draft->drafted, cue);
	hw_vec_push(&draft->by_thread[thread],
		    (struct hw_keyed_id){2 * time + (cue.action == HW_NONE), number});
	return number;
}

uint32_t hw_draft_mark(struct hw_draft *draft, uint32_t thread, uint64_t time, uint32_t tag)
{
	return add_cue(draft, thread, time, (struct hw_drafted_cue){HW_NONE, tag});
}

uint32_t hw_draft_act(struct hw_draft *draft, struct hw_action action, uint64_t time, uint32_t tag)
{
	struct hw_script *script = draft->script;
	if (action.outlooks != HW_ALWAYS || action.paced_in == HW_AT_WORST ||
	    action.kind == HW_HOLD)
		script->distinct = HW_AT_BEST | HW_AT_WORST;
	else if (action.kind == HW_DELAY ? action.recorded_at > 0 : action.kind != HW_AWAIT)
		script->distinct |= HW_AT_WORST;
	hw_vec_push(&script->actions, action);
	return add_cue(draft, action.thread, time,
		       (struct hw_drafted_cue){(uint32_t)script->actions.count - 1, tag});
}

void hw_draft_need(struct hw_draft *draft, uint32_t thread, uint64_t time, uint32_t waker,
		   uint64_t woken_at, uint8_t outlooks)
{
	struct hw_action action = hw_new_action(HW_AWAIT, thread);
	action.source = hw_draft_mark(draft, waker, woken_at, 0);
	action.wake_ns = (float)draft->script->wake_ns;
	action.outlooks = outlooks;
	hw_draft_act(draft, action, time, 0);
}

static void sort_thread(void *context, size_t thread)
{
	hw_sort_by_key(&((struct hw_draft *)context)->by_thread[thread]);
}

/** A mark at the time of the cue before it is that cue. */
static void number_cues(struct hw_draft *draft, uint32_t thread, uint32_t *numbers)
{
	struct hw_script *script = draft->script;
	uint32_t first = script->threads.at[thread].first_cue = (uint32_t)script->cue_count;
	hw_vec_each(entry, &draft->by_thread[thread]) {
		struct hw_drafted_cue cue = draft->drafted.at[entry->id];
		uint32_t id = (uint32_t)script->cue_count;
		if (cue.action == HW_NONE && id > first && draft->times[id - 1] == entry->key / 2) {
			draft->tags[--id] |= cue.tag;
		} else {
			script->cue_count++;
			script->action_of[id] = cue.action;
			draft->times[id] = entry->key / 2;
			draft->tags[id] = cue.tag;
		}
		numbers[entry->id] = id;
	}
	script->threads.at[thread].last_cue = (uint32_t)script->cue_count - 1;
	hw_vec_deinit(&draft->by_thread[thread]);
}

static void renumber(const uint32_t *numbers, uint32_t *cue)
{
	*cue = *cue == HW_NONE ? HW_NONE : numbers[*cue];
}

static void renumber_range(const uint32_t *numbers, struct hw_cue_range *range)
{
	*range = (struct hw_cue_range){numbers[range->from], numbers[range->to]};
}

void hw_draft_settle(struct hw_draft *draft)
{
	struct hw_script *script = draft->script;
	size_t most = draft->drafted.count;
	HW_AUTO_FREE uint32_t *numbers = hw_new_array(uint32_t, most);
	script->action_of = hw_new_array(uint32_t, most);
	draft->times = hw_new_array(uint64_t, most);
	draft->tags = hw_new_array(uint32_t, most);
	hw_work_on_each(script->threads.count, sort_thread, draft);
	for (uint32_t thread = 0; thread < script->threads.count; thread++)
		number_cues(draft, thread, numbers);
	hw_vec_deinit(&draft->drafted);
	hw_vec_each(action, &script->actions) {
		renumber(numbers, &action->source);
		renumber(numbers, &action->until);
	}
	hw_vec_each(thread, &script->threads)
		renumber(numbers, &thread->stopped_by);
	hw_vec_each(lock, &script->locks)
		hw_vec_each(hold, &lock->known_holds)
			renumber_range(numbers, hold);
	hw_vec_each(part, &script->parts)
		renumber_range(numbers, &part->cues);
	hw_vec_each(job, &script->jobs)
		renumber_range(numbers, &job->cues);
}
