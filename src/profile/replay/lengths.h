/** @file How long each piece of work and each action takes, once a change is made. */
#pragma once
#include "profile/replay/script.h"

/** Each list may be NULL, for no change of that kind. It applies only to what is selected. */
struct hw_replay_change {
	const float *work_left;	    ///< By a sample's node: the share of its time that remains.
	const float *own_work_left; ///< The same by the function whose own time it is.
	const bool *drops_wait;	    ///< By a delay's node.
	const bool *frees_lock;	    ///< By lock: no thread waits for it.
	const bool *balances;	    ///< By region.
	double cores;
};

struct hw_lengths {
	float *work_ns;	   ///< By cue.
	float *action_ns;  ///< By action. Negative for one that is left out.
	double removed_ns; ///< Of work and waits, over all threads.
	double sampled_ns; ///< The part of that which rests on `changed_samples`.
	uint32_t changed_samples;
	double side_effect_ns; ///< What else may go with the waits that are left out.
	double removed_part;   ///< Of the time of the code that changes: 0.75 at four times the
			     ///< speed.
};

void hw_lengths_init(struct hw_lengths *lengths, const struct hw_script *script,
		     const struct hw_replay_change *change, enum hw_outlook outlook);
void hw_lengths_deinit(struct hw_lengths *lengths);

/** Work and delays, which is what those cues take on a core of their own if nothing holds them up.
 */
struct hw_load {
	double work_ns, delay_ns;
};

/** With NULL for `lengths`, as it was recorded. */
struct hw_load hw_load_of(const struct hw_script *script, const struct hw_lengths *lengths,
			  struct hw_cue_range cues);
