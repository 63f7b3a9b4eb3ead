#include "profile/replay/lumps.h"

#include "profile/replay/lengths.h"

#include <math.h>

/** A part with fewer samples is judged by its thread's whole life. */
enum { FEWEST_SAMPLES = 16 };

struct owner {
	uint32_t round; ///< Of comparing. An older entry counts as empty.
	uint32_t part;	///< HW_NONE if several ran the function.
};

struct comparison {
	const struct hw_script *script;
	struct owner *owners; ///< By function.
	uint32_t round;
};

static void claim(const struct comparison *comparison, struct hw_sample_window samples,
		  uint32_t part)
{
	for (uint32_t id = samples.begin; id < samples.end; id++) {
		struct owner *owner =
			&comparison->owners[comparison->script->samples.at[id].own_function];
		bool is_shared = owner->round == comparison->round && owner->part != part;
		*owner = (struct owner){comparison->round, is_shared ? HW_NONE : part};
	}
}

static float own_share(const struct comparison *comparison, struct hw_sample_window samples)
{
	uint32_t own = 0;
	for (uint32_t id = samples.begin; id < samples.end; id++)
		own += comparison->owners[comparison->script->samples.at[id].own_function].part !=
		       HW_NONE;
	return own ? (float)own / (float)(samples.end - samples.begin) : 0;
}

static struct hw_sample_window samples_in(const uint32_t *first_sample, uint32_t from, uint32_t to)
{
	return (struct hw_sample_window){first_sample[from + 1], first_sample[to + 1]};
}

static uint32_t thread_of(const struct hw_script *script, const struct hw_phase_part *part)
{
	return (uint32_t)hw_vec_rank(&script->threads, first_cue, part->cues.from) - 1;
}

/** The stages of a pipeline end together too, but do unequal work, and each its own kind. */
static bool may_share_work(const struct hw_script *script, const struct hw_phase *phase)
{
	const struct hw_phase_part *parts = &script->parts.at[phase->first_part];
	const struct hw_thread *threads = script->profile->threads.at;
	double least_ns = HUGE_VAL, most_ns = 0;
	bool are_strangers = false, share_functions = false;
	for (uint32_t i = 0; i < phase->part_count; i++) {
		double ns = hw_load_of(script, NULL, parts[i].cues).work_ns;
		least_ns = fmin(least_ns, ns);
		most_ns = fmax(most_ns, ns);
		are_strangers |= threads[thread_of(script, &parts[i])].pool !=
				 threads[thread_of(script, parts)].pool;
		share_functions |= parts[i].lump_share < 0.9;
	}
	return least_ns >= 0.75 * most_ns && (share_functions || !are_strangers);
}

void hw_find_lumps(struct hw_script *script, const uint32_t *first_sample)
{
	if (!script->phases.count)
		return;
	HW_AUTO_FREE struct owner *owners =
		hw_new_array(struct owner, script->profile->calls.functions.count);
	struct comparison comparison = {script, owners, 1};
	HW_AUTO_FREE float *of_thread = hw_new_array(float, script->threads.count);
	const struct hw_script_thread *threads = script->threads.at;
	for (size_t id = 0; id < script->threads.count; id++)
		claim(&comparison,
		      samples_in(first_sample, threads[id].first_cue, threads[id].last_cue),
		      script->profile->threads.at[id].lane);
	for (size_t id = 0; id < script->threads.count; id++)
		of_thread[id] =
			own_share(&comparison, samples_in(first_sample, threads[id].first_cue,
							  threads[id].last_cue));
	hw_vec_each(phase, &script->phases) {
		struct hw_phase_part *parts = &script->parts.at[phase->first_part];
		comparison.round++;
		for (uint32_t i = 0; i < phase->part_count; i++)
			claim(&comparison,
			      samples_in(first_sample, parts[i].cues.from, parts[i].cues.to), i);
		for (uint32_t i = 0; i < phase->part_count; i++) {
			struct hw_sample_window samples =
				samples_in(first_sample, parts[i].cues.from, parts[i].cues.to);
			parts[i].lump_share = samples.end - samples.begin >= FEWEST_SAMPLES
						      ? own_share(&comparison, samples)
						      : of_thread[thread_of(script, &parts[i])];
		}
		if (!phase->job_count && !may_share_work(script, phase))
			phase->dealt_in = 0;
	}
}
