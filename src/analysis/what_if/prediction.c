#include "analysis/what_if/prediction.h"

#include "base/text/phrases.h"
#include "base/workers.h"
#include "profile/model/cores.h"
#include "profile/replay/replay.h"

#include <math.h>

/** Beyond these parts of the run, a replay is too far off or too much is unknown. */
#define MOST_MISS 0.1
#define MOST_UNKNOWN 0.2
/** A range is widened by these parts of the longer run and of the change (docs/what-if.md). */
#define MARGIN_OF_RUN 0.04
#define MARGIN_OF_CHANGE 0.08

#define MAY_TURN_HOT                                                                              \
	"More cores may only add to the waits for a lock whose holds are unknown, so their gain " \
	"is a range."

bool hw_can_predict(const struct hw_profile *profile)
{
	return !profile->rank_count && profile->threads.count && profile->elapsed_ns &&
	       hw_has_whole_timeline(profile);
}

/** One change in each outlook. */
struct trial {
	struct hw_replay_change change;
	struct hw_replayed replays[HW_OUTLOOK_COUNT];
};

struct batch {
	const struct hw_script *script;
	struct trial *trials;
	unsigned outlooks;
};

static void replay_one(void *context, size_t index)
{
	const struct batch *batch = context;
	struct trial *trial = &batch->trials[index / HW_OUTLOOK_COUNT];
	enum hw_outlook outlook = index % HW_OUTLOOK_COUNT;
	if (batch->outlooks & 1U << outlook)
		trial->replays[outlook] = hw_replay(batch->script, &trial->change, outlook);
}

/** An outlook that is not replayed gets the likely one's outcome. */
static void replay_all(const struct hw_script *script, struct trial *trials, size_t count,
		       bool is_rough)
{
	struct batch batch = {script, trials, HW_IF_LIKELY | (is_rough ? 0U : script->distinct)};
	hw_work_on_each(count * HW_OUTLOOK_COUNT, replay_one, &batch);
	for (size_t i = 0; i < count; i++)
		for (unsigned outlook = 0; outlook < HW_OUTLOOK_COUNT; outlook++)
			if (!(batch.outlooks & 1U << outlook))
				trials[i].replays[outlook] = trials[i].replays[HW_LIKELY];
}

static bool misses(const struct hw_predictor *predictor)
{
	return fabs(predictor->unchanged_ns[HW_LIKELY] - predictor->recorded_ns) >
	       MOST_MISS * predictor->recorded_ns;
}

static const char *find_doubt(struct hw_predictor *predictor)
{
	const struct hw_profile *profile = predictor->selection->profile;
	if (hw_profile_has_dropped(profile, HW_DROPPED_LOCKS | HW_DROPPED_TASKS) ||
	    hw_profile_number(profile, HW_FACT_LOST_NOTES))
		return "Some wake-ups were lost from the recording, so predictions are only "
		       "ranges.";
	if (predictor->unknown_ns > MOST_UNKNOWN * predictor->recorded_ns)
		return hw_arena_format(
			&predictor->arena,
			"For %s of the run it is unknown which thread held it up, so "
			"predictions are only ranges.",
			hw_percent(predictor->unknown_ns, predictor->recorded_ns).text);
	if (misses(predictor))
		return hw_arena_format(&predictor->arena,
				       "A replay with no change takes %s, against the %s that were "
				       "recorded, so predictions are only ranges.",
				       hw_duration_ns(predictor->unchanged_ns[HW_LIKELY]).text,
				       hw_duration_ns(predictor->recorded_ns).text);
	return NULL;
}

void hw_predictor_init(struct hw_predictor *predictor, const struct hw_selection *selection)
{
	const struct hw_profile *profile = selection->profile;
	*predictor = (struct hw_predictor){selection, hw_script_create(selection),
					   (double)profile->elapsed_ns,
					   .cores = hw_usable_cores(profile)};
	struct trial unchanged = {.change.cores = predictor->cores};
	replay_all(predictor->script, &unchanged, 1, false);
	for (size_t outlook = 0; outlook < HW_OUTLOOK_COUNT; outlook++)
		predictor->unchanged_ns[outlook] = fmax(unchanged.replays[outlook].ns, 1);
	hw_vec_each(step, &profile->critical_path)
		predictor->unknown_ns += step->is_unknown ? (double)(step->end - step->begin) : 0;
	predictor->doubt = find_doubt(predictor);
}

void hw_predictor_deinit(struct hw_predictor *predictor)
{
	hw_script_destroy(predictor->script);
	hw_arena_deinit(&predictor->arena);
}

static void include(struct hw_prediction *prediction, double ns)
{
	prediction->low_ns = fmin(prediction->low_ns, ns);
	prediction->high_ns = fmax(prediction->high_ns, ns);
}

/** For what no outlook covers: noise, caches, and the chance in where samples fall. */
static void widen(const struct hw_predictor *predictor, struct hw_prediction *prediction,
		  double noise_ns)
{
	double change_ns = fabs(hw_saving_ns(predictor, prediction));
	double ns = MARGIN_OF_RUN * fmax(prediction->ns, predictor->recorded_ns) +
		    MARGIN_OF_CHANGE * change_ns + noise_ns;
	prediction->low_ns = fmax(prediction->low_ns - ns, prediction->low_ns / 2);
	prediction->high_ns += ns;
}

static void judge(const struct hw_predictor *predictor, const struct trial *trial,
		  struct hw_prediction *prediction)
{
	const struct hw_replayed *likely = &trial->replays[HW_LIKELY];
	double recorded_ns = predictor->recorded_ns;
	prediction->ns = prediction->low_ns = prediction->high_ns =
		recorded_ns * likely->ns / predictor->unchanged_ns[HW_LIKELY];
	for (size_t outlook = 0; outlook < HW_OUTLOOK_COUNT; outlook++) {
		double ns = trial->replays[outlook].ns,
		       unchanged_ns = predictor->unchanged_ns[outlook];
		include(prediction, recorded_ns * ns / unchanged_ns);
		// What the replay lacks may stay as it is, or shrink with the rest.
		if (misses(predictor))
			include(prediction, fmax(recorded_ns + ns - unchanged_ns, 0));
	}
	bool moves_cores = trial->change.cores != predictor->cores;
	if (moves_cores) // The replay may be off because of how the threads shared the old cores.
		include(prediction, fmax(likely->ns, prediction->ns));
	prediction->doubt = predictor->doubt;
	if (trial->change.cores > predictor->cores &&
	    likely->blind_ns > MOST_UNKNOWN * recorded_ns &&
	    prediction->ns < (1 - MARGIN_OF_RUN) * recorded_ns) {
		include(prediction, recorded_ns);
		prediction->ns = (prediction->ns + recorded_ns) / 2; // It is only ranked by this.
		prediction->doubt = prediction->doubt ? prediction->doubt : MAY_TURN_HOT;
	}
	prediction->changes_nothing = !moves_cores && likely->removed_ns <= 0;
	// Time on an unknown path may shrink with the change, or stay whatever else does.
	double low_ns = prediction->low_ns, high_ns = prediction->high_ns;
	include(prediction,
		fmax(low_ns - fmin(predictor->unknown_ns, likely->removed_ns), low_ns / 2));
	include(prediction, fmin(high_ns + predictor->unknown_ns, fmax(recorded_ns, high_ns)));
	if (moves_cores && predictor->unknown_ns > 0)
		include(prediction,
			prediction->ns +
				predictor->unknown_ns *
					(fmax(predictor->cores / trial->change.cores, 0.5) - 1));
	// Only as much of the work's error counts as did of the work.
	double effect = fabs(hw_saving_ns(predictor, prediction)) / fmax(likely->removed_ns, 1);
	double cheapest_ns =
		fmax(prediction->ns - likely->side_effect_ns * fmin(effect, 1), prediction->ns / 2);
	include(prediction, cheapest_ns);
	prediction->ns = (prediction->ns + cheapest_ns) / 2;
	widen(predictor, prediction, likely->noise_ns * fmin(effect, 1));
}

void hw_predict(const struct hw_predictor *predictor, struct hw_prediction *predictions,
		size_t count, bool is_rough)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	HW_AUTO_FREE struct trial *trials = hw_new_array(struct trial, count);
	double quota = hw_core_quota(predictor->selection->profile);
	for (size_t i = 0; i < count; i++) {
		struct hw_replay_change *change = &trials[i].change;
		*change = hw_change_of(predictor->selection, predictions[i].edits,
				       predictions[i].edit_count, &arena);
		change->cores = change->cores == 0 ? predictor->cores
				: quota > 0 && !predictions[i].lifts_quota
					? fmin(change->cores, quota)
					: change->cores;
	}
	replay_all(predictor->script, trials, count, is_rough);
	for (size_t i = 0; i < count; i++)
		judge(predictor, &trials[i], &predictions[i]);
}

struct hw_prediction hw_predict_undisturbed(const struct hw_predictor *predictor)
{
	double ns = predictor->unchanged_ns[HW_LIKELY];
	struct hw_prediction prediction = {
		.ns = ns, .low_ns = ns, .high_ns = ns, .doubt = predictor->doubt};
	for (size_t outlook = 0; outlook < HW_OUTLOOK_COUNT; outlook++)
		include(&prediction, predictor->unchanged_ns[outlook]);
	widen(predictor, &prediction, 0);
	return prediction;
}
