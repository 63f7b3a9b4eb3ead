#include "profile/replay/lengths.h"

#include "profile/replay/dealing.h"

#include <math.h>

struct hw_load hw_load_of(const struct hw_script *script, const struct hw_lengths *lengths,
			  struct hw_cue_range cues)
{
	struct hw_load load = {0};
	for (uint32_t cue = cues.from + 1; cue <= cues.to; cue++) {
		load.work_ns += (lengths ? lengths->work_ns : script->work_ns)[cue];
		uint32_t action = script->action_of[cue];
		if (action != HW_NONE && script->actions.at[action].kind == HW_DELAY)
			load.delay_ns += lengths ? fmaxf(lengths->action_ns[action], 0)
						 : script->actions.at[action].ns;
	}
	return load;
}

static double left_of(const struct hw_replay_change *change, const struct hw_script_sample *sample)
{
	if (sample->node == HW_NONE)
		return 1;
	return (change->work_left ? change->work_left[sample->node] : 1) *
	       (change->own_work_left ? change->own_work_left[sample->own_function] : 1);
}

static void scale_work(struct hw_lengths *lengths, const struct hw_script *script,
		       const struct hw_replay_change *change)
{
	// Sums over the samples before each place in their order.
	HW_AUTO_FREE struct {
		double weight, removed;
	} *sums = hw_calloc(script->sample_order.count + 1, sizeof(*sums));
	double changed_weight = 0;
	for (size_t i = 0; i < script->sample_order.count; i++) {
		const struct hw_script_sample *sample =
			&script->samples.at[script->sample_order.at[i]];
		double left = left_of(change, sample);
		sums[i + 1].weight = sums[i].weight + sample->weight;
		sums[i + 1].removed = sums[i].removed + sample->weight * (1 - left);
		lengths->changed_samples += left != 1 && i < script->samples.count;
		changed_weight += left != 1 ? sample->weight : 0;
	}
	if (changed_weight > 0)
		lengths->removed_part = sums[script->sample_order.count].removed / changed_weight;
	for (size_t cue = 0; cue < script->cue_count; cue++) {
		struct hw_sample_window window = script->windows[cue];
		double removed = sums[window.end].removed - sums[window.begin].removed;
		if (removed == 0)
			continue;
		double ns =
			script->work_ns[cue] *
			fmin(removed / (sums[window.end].weight - sums[window.begin].weight), 1);
		lengths->work_ns[cue] = (float)(script->work_ns[cue] - ns);
		lengths->removed_ns += fabs(ns);
		lengths->sampled_ns += fabs(ns);
	}
}

static bool is_left_out(const struct hw_script *script, const struct hw_replay_change *change,
			const struct hw_action *action)
{
	if (!action->is_selected)
		return false;
	if (action->kind == HW_DELAY)
		return change->drops_wait &&
		       change->drops_wait[script->profile->waits.at[action->subject].node];
	return change->frees_lock && action->subject < script->profile->locks.all.count &&
	       change->frees_lock[action->subject];
}

static void leave_out_waits(struct hw_lengths *lengths, const struct hw_script *script,
			    const struct hw_replay_change *change)
{
	for (size_t id = 0; id < script->actions.count; id++) {
		if (is_left_out(script, change, &script->actions.at[id])) {
			lengths->removed_ns += script->actions.at[id].ns;
			lengths->action_ns[id] = -1;
		}
	}
}

static bool waits_for_disk(const struct hw_profile *profile, const struct hw_action *action)
{
	if (action->kind != HW_DELAY || action->subject == HW_NONE)
		return false;
	uint32_t caught = profile->waits.at[action->subject].caught;
	return caught != HW_NONE && profile->result.catches.at[caught].kind == HW_WAIT_FILE;
}

/**
 * A sync leaves pages clean and blocks allocated, which the thread's later calls pay for. So as
 * much again as is left out may go from its time in the kernel and its other waits for a disk.
 */
static void sum_side_effects(struct hw_lengths *lengths, const struct hw_script *script)
{
	hw_vec_each(thread, &script->threads) {
		double left_out_ns = 0, kept_ns = 0, kernel_ns = thread->kernel_ns;
		for (uint32_t cue = thread->first_cue; cue <= thread->last_cue; cue++) {
			kernel_ns -= script->work_ns[cue] - lengths->work_ns[cue];
			uint32_t id = script->action_of[cue];
			if (id != HW_NONE &&
			    waits_for_disk(script->profile, &script->actions.at[id]))
				*(lengths->action_ns[id] < 0 ? &left_out_ns : &kept_ns) +=
					script->actions.at[id].ns;
		}
		lengths->side_effect_ns += fmin(left_out_ns, kept_ns + fmax(kernel_ns, 0));
	}
}

/** The stretches of time in which a lock's holds were only counted. */
struct counted_holds {
	double held_ns, span_ns, changed_ns;
};

static struct counted_holds *sum_counted_holds(const struct hw_lengths *lengths,
					       const struct hw_script *script)
{
	struct counted_holds *sums = hw_new_array(struct counted_holds, script->locks.count);
	for (uint32_t cue = 0; lengths->removed_part > 0 && cue < script->cue_count; cue++) {
		uint32_t id = script->action_of[cue];
		const struct hw_action *action = id == HW_NONE ? NULL : &script->actions.at[id];
		if (!action || action->kind != HW_HOLD || script->work_ns[cue] <= 0)
			continue;
		struct counted_holds *sum = &sums[action->subject];
		double removed = 1 - (double)lengths->work_ns[cue] / script->work_ns[cue];
		sum->held_ns += action->ns;
		sum->span_ns += action->span_ns;
		sum->changed_ns += action->span_ns * removed / lengths->removed_part;
	}
	return sums;
}

/**
 * How much longer or shorter a lock's holds are, going by those that are known. If they are too few
 * to have drawn samples, then at worst none of what gets faster is in them. Where most were only
 * counted, code that is too large to fit in them is outside, as far as other work can fill them.
 */
static double hold_ratio(const struct hw_lengths *lengths, const struct hw_script *script,
			 const struct hw_script_lock *lock, struct counted_holds counted,
			 enum hw_outlook outlook)
{
	enum { ENOUGH_HOLDS = 4096, ENOUGH_SAMPLES = 16 };
	double old_ns = 0, new_ns = 0;
	size_t stride = lock->known_holds.count / ENOUGH_HOLDS + 1;
	for (size_t i = 0; i < lock->known_holds.count; i += stride) {
		struct hw_load old = hw_load_of(script, NULL, lock->known_holds.at[i]),
			       new = hw_load_of(script, lengths, lock->known_holds.at[i]);
		old_ns += old.work_ns + old.delay_ns;
		new_ns += new.work_ns + new.delay_ns;
	}
	double ratio = old_ns > 0 ? new_ns / old_ns : 1;
	bool is_known =
		old_ns * (double)stride >= ENOUGH_SAMPLES * (double)script->profile->period_ns;
	if (outlook != HW_BEST && counted.held_ns > 0 && counted.changed_ns > 2 * counted.held_ns) {
		double unchanged = fmax(counted.span_ns - counted.changed_ns, 0) / counted.held_ns;
		ratio = 1 - fmax(1 - unchanged, 0) * lengths->removed_part;
	}
	return is_known || outlook != HW_WORST ? ratio : fmax(ratio, 1);
}

static void scale_holds(struct hw_lengths *lengths, const struct hw_script *script,
			enum hw_outlook outlook)
{
	HW_AUTO_FREE double *ratios = hw_new_array(double, script->locks.count);
	HW_AUTO_FREE struct counted_holds *counted = sum_counted_holds(lengths, script);
	for (size_t lock = 0; lock < script->locks.count; lock++)
		ratios[lock] = hold_ratio(lengths, script, &script->locks.at[lock], counted[lock],
					  outlook);
	for (uint32_t cue = 0; cue < script->cue_count; cue++) {
		uint32_t id = script->action_of[cue];
		const struct hw_action *action = id == HW_NONE ? NULL : &script->actions.at[id];
		if (!action || (action->kind != HW_HOLD && action->kind != HW_AWAIT_HOLDER) ||
		    lengths->action_ns[id] < 0)
			continue;
		lengths->action_ns[id] = (float)(action->ns * ratios[action->subject]);
		if (action->until == HW_NONE)
			continue;
		struct hw_load held =
			hw_load_of(script, lengths, (struct hw_cue_range){cue, action->until});
		lengths->action_ns[id] = (float)(held.work_ns + held.delay_ns);
	}
}

void hw_lengths_init(struct hw_lengths *lengths, const struct hw_script *script,
		     const struct hw_replay_change *change, enum hw_outlook outlook)
{
	*lengths = (struct hw_lengths){hw_new_array(float, script->cue_count),
				       .action_ns = hw_new_array(float, script->actions.count)};
	memcpy(lengths->work_ns, script->work_ns, script->cue_count * sizeof(float));
	bool has_locks = false;
	for (size_t id = 0; id < script->actions.count; id++) {
		const struct hw_action *action = &script->actions.at[id];
		bool follows_from_holds = action->kind == HW_AWAIT_HOLDER && outlook != HW_WORST &&
					  script->locks.at[action->subject].has_every_hold;
		lengths->action_ns[id] =
			action->outlooks & 1 << outlook && !follows_from_holds ? action->ns : -1;
		has_locks |= action->kind == HW_HOLD || action->kind == HW_AWAIT_HOLDER;
	}
	if (change->work_left || change->own_work_left)
		scale_work(lengths, script, change);
	if (change->drops_wait || change->frees_lock)
		leave_out_waits(lengths, script, change);
	if (change->drops_wait)
		sum_side_effects(lengths, script);
	hw_deal_again(lengths, script, change, outlook);
	if (has_locks)
		scale_holds(lengths, script, outlook);
}

void hw_lengths_deinit(struct hw_lengths *lengths)
{
	free(lengths->work_ns);
	free(lengths->action_ns);
}
