#include "profile/replay/replay.h"

#include "profile/model/cores.h"
#include "profile/replay/delays.h"
#include "profile/replay/flows.h"
#include "profile/replay/holds.h"
#include "profile/replay/lives.h"
#include "profile/replay/lumps.h"
#include "profile/replay/phases.h"
#include "profile/replay/simulation.h"
#include "profile/replay/wake_ups.h"
#include "profile/replay/work.h"

#include <math.h>

struct hw_script *hw_script_create(const struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	hw_cleanup(hw_draft_deinit) struct hw_draft draft;
	hw_draft_init(&draft, selection);
	struct hw_script *script = draft.script;
	script->shared_core = hw_usable_cores(profile) <= 1;
	script->is_cut_short = hw_profile_number(profile, HW_FACT_STOPPED) ||
			       hw_profile_number(profile, HW_FACT_EXIT_SIGNAL) ||
			       hw_profile_is_truncated(profile);
	hw_measure_wake_ups(&draft);
	hw_draft_lives(&draft);
	HW_AUTO_FREE uint32_t *awaited_at = hw_draft_wake_ups(&draft);
	hw_draft_delays(&draft, awaited_at);

	hw_cleanup(hw_use_index_deinit) struct hw_use_index uses;
	hw_use_index_init(&uses, profile);
	hw_draft_flows(&draft, &uses);
	hw_draft_holds(&draft, &uses);
	hw_draft_phases(&draft, &uses);

	hw_draft_settle(&draft);
	HW_AUTO_FREE uint32_t *first_sample = hw_find_work(&draft);
	hw_find_lumps(script, first_sample);
	hw_cast_threads(script);
	return script;
}

static double sum_blind_waits(const struct hw_script *script, const struct hw_lengths *lengths)
{
	double ns = 0;
	for (size_t id = 0; id < script->actions.count; id++) {
		const struct hw_action *action = &script->actions.at[id];
		if (action->kind == HW_AWAIT_HOLDER && lengths->action_ns[id] >= 0 &&
		    !script->locks.at[action->subject].is_timed)
			ns += action->ns;
	}
	return ns;
}

struct hw_replayed hw_replay(const struct hw_script *script, const struct hw_replay_change *change,
			     enum hw_outlook outlook)
{
	hw_cleanup(hw_lengths_deinit) struct hw_lengths lengths;
	hw_lengths_init(&lengths, script, change, outlook);
	return (struct hw_replayed){hw_simulate(script, &lengths, change->cores, outlook),
				    lengths.removed_ns,
				    lengths.sampled_ns / sqrt(HW_MAX(lengths.changed_samples, 1)),
				    lengths.side_effect_ns, sum_blind_waits(script, &lengths)};
}
