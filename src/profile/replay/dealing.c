#include "profile/replay/dealing.h"

#include "profile/replay/heap.h"

#include <math.h>

struct hand {
	struct hw_load load;
	double target_ns;
};

struct dealer {
	struct hw_lengths *lengths;
	const struct hw_script *script;
	HW_VEC(struct hand) hands; ///< By the phase's part.
	hw_heap free_at;
};

static double total_of(struct hw_load load)
{
	return load.work_ns + load.delay_ns;
}

/** Each job, in the order in which they were taken, goes to the thread that is free first. */
static void deal_jobs(struct dealer *dealer, const struct hw_phase *phase)
{
	dealer->free_at.count = 0;
	for (uint32_t part = 0; part < phase->part_count; part++)
		hw_heap_push(&dealer->free_at, (struct hw_due){.id = part});
	for (uint32_t i = 0; i < phase->job_count; i++) {
		const struct hw_taken_job *job = &dealer->script->jobs.at[phase->first_job + i];
		uint32_t pieces = HW_MIN(job->count, phase->part_count);
		double ns =
			total_of(hw_load_of(dealer->script, dealer->lengths, job->cues)) / pieces;
		for (uint32_t piece = 0; piece < pieces; piece++) {
			struct hw_due first = hw_heap_pop(&dealer->free_at);
			first.time += ns;
			hw_heap_push(&dealer->free_at, first);
		}
	}
	hw_vec_each(thread, &dealer->free_at)
		dealer->hands.at[thread->id].target_ns = thread->time;
}

/** Each target is the least that its part can be given. The rest is spread as evenly as can be. */
static void level(struct dealer *dealer)
{
	double total_ns = 0;
	hw_vec_each(hand, &dealer->hands)
		total_ns += total_of(hand->load);
	double level_ns = total_ns / (double)dealer->hands.count;
	for (double before = INFINITY; level_ns < before;) {
		double rest_ns = total_ns, count = 0;
		hw_vec_each(hand, &dealer->hands) {
			rest_ns -= hand->target_ns > level_ns ? hand->target_ns : 0;
			count += hand->target_ns <= level_ns;
		}
		before = level_ns;
		level_ns = count > 0 ? fmin(rest_ns / count, level_ns) : level_ns;
	}
	hw_vec_each(hand, &dealer->hands)
		hand->target_ns = fmax(hand->target_ns, level_ns);
}

/** A job takes its delays with it. A balanced thread keeps its own, and only its work changes. */
static void resize(const struct dealer *dealer, struct hw_cue_range cues, const struct hand *hand,
		   bool keeps_delays)
{
	struct hw_lengths *lengths = dealer->lengths;
	double kept_ns = keeps_delays ? hand->load.delay_ns : 0;
	double old_ns = total_of(hand->load) - kept_ns, new_ns = fmax(hand->target_ns - kept_ns, 0);
	if (old_ns <= 0) {
		lengths->work_ns[HW_MIN(cues.from + 1, cues.to)] += (float)new_ns;
		return;
	}
	for (uint32_t cue = cues.from + 1; cue <= cues.to; cue++) {
		lengths->work_ns[cue] = (float)(lengths->work_ns[cue] * new_ns / old_ns);
		uint32_t action = dealer->script->action_of[cue];
		if (!keeps_delays && action != HW_NONE && lengths->action_ns[action] > 0 &&
		    dealer->script->actions.at[action].kind == HW_DELAY)
			lengths->action_ns[action] =
				(float)(lengths->action_ns[action] * new_ns / old_ns);
	}
}

static void deal_phase(struct dealer *dealer, const struct hw_phase *phase, bool balances,
		       enum hw_outlook outlook)
{
	const struct hw_phase_part *parts = &dealer->script->parts.at[phase->first_part];
	bool has_jobs = phase->job_count && !balances;
	dealer->hands.count = 0;
	for (uint32_t i = 0; i < phase->part_count; i++) {
		struct hw_load load = hw_load_of(dealer->script, dealer->lengths, parts[i].cues);
		double recorded_ns = hw_load_of(dealer->script, NULL, parts[i].cues).work_ns;
		double lump_ns = balances || outlook == HW_BEST
					 ? 0
					 : parts[i].lump_share * fmax(recorded_ns, load.work_ns);
		hw_vec_push(&dealer->hands,
			    (struct hand){load, load.delay_ns + fmin(lump_ns, load.work_ns)});
	}
	if (has_jobs)
		deal_jobs(dealer, phase);
	else
		level(dealer);
	for (uint32_t i = 0; i < phase->part_count; i++) {
		const struct hand *hand = &dealer->hands.at[i];
		resize(dealer, parts[i].cues, hand, !has_jobs);
		if (balances)
			dealer->lengths->removed_ns +=
				fmax(total_of(hand->load) - hand->target_ns, 0);
	}
}

void hw_deal_again(struct hw_lengths *lengths, const struct hw_script *script,
		   const struct hw_replay_change *change, enum hw_outlook outlook)
{
	struct dealer dealer = {lengths, .script = script};
	hw_vec_each(phase, &script->phases) {
		bool balances = change->balances && phase->region != HW_NONE &&
				change->balances[phase->region];
		if (balances || phase->dealt_in & 1 << outlook)
			deal_phase(&dealer, phase, balances, outlook);
	}
	hw_vec_deinit(&dealer.hands);
	hw_vec_deinit(&dealer.free_at);
}
