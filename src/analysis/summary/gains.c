#include "analysis/summary/gains.h"

#include "analysis/what_if/candidates.h"
#include "analysis/what_if/prediction.h"
#include "base/text/phrases.h"
#include "base/text/strings.h"
#include "profile/model/cores.h"

/** A smaller part of the run is no gain. */
#define LEAST_GAIN 0.02
/** Two changes have one cause if making both loses this much of the smaller one's gain. */
#define SHARED_GAIN 0.4
/** An imbalance that is a smaller part of a function's time than this would only hide that. */
#define LEAST_CARRIER 0.15
/** How many findings are replayed. A long script gets only as many as are shown. */
enum { MOST_REPLAYED = 10, FEWEST_REPLAYED = 4, MOST_CUES_IN_ALL = 4000000 };

/** What would mend a finding. */
struct remedy {
	struct hw_finding *finding;
	struct hw_edit edit;
	struct hw_prediction prediction;
	const char *condition; ///< "Without that wait".
	const char *facts;     ///< The finding's text before its prediction.
	bool is_paired;
};

struct ranker {
	struct hw_finder *finder;
	struct hw_arena *arena;
	struct hw_predictor predictor;
	HW_VEC(struct remedy) remedies;
};

static bool is_of_kind(const struct remedy *remedy, const char *kind)
{
	return hw_equal(remedy->finding->kind, kind);
}

static bool choose_edit(const struct ranker *ranker, struct remedy *remedy)
{
	const struct hw_finder *finder = ranker->finder;
	const struct hw_finding *finding = remedy->finding;
	uint32_t function = is_of_kind(remedy, "path") ? finding->subject : finding->function;
	if (is_of_kind(remedy, "lock")) {
		remedy->edit = hw_edit_lock(finder->profile, finding->subject, ranker->arena);
		remedy->condition = "If no thread had to wait for it";
	} else if (is_of_kind(remedy, "imbalance") && function == HW_NONE) {
		remedy->edit = hw_edit_region(finder->profile, finding->subject, ranker->arena);
		remedy->condition = "With the work shared evenly";
	} else if (is_of_kind(remedy, "ready")) {
		remedy->edit = hw_edit_more_cores(finder->profile);
		remedy->prediction.lifts_quota = hw_is_held_by_quota(finder->profile);
		if (remedy->prediction.lifts_quota)
			remedy->edit.amount =
				(double)hw_profile_number(finder->profile, HW_FACT_CPUS);
		remedy->condition = remedy->prediction.lifts_quota
					    ? "Without the quota"
					    : hw_arena_format(ranker->arena, "On %g cores",
							      remedy->edit.amount);
	} else if (function == HW_NONE || function < HW_PSEUDO_COUNT) {
		return false;
	} else if (is_of_kind(remedy, "wait")) {
		remedy->edit =
			hw_edit_own_waits(finder->selection, finding->subject, ranker->arena);
		remedy->condition = remedy->edit.kind == HW_EDIT_WAIT ? "If it never waited"
								      : "Without that wait";
	} else {
		remedy->edit = is_of_kind(remedy, "function")
				       ? hw_edit_own_time(finder->selection,
							  hw_tally_find(&finder->summary->functions,
									function, 0),
							  ranker->arena)
				       : hw_edit_function(finder->selection, HW_EDIT_FUNCTION,
							  function, ranker->arena);
		remedy->condition = remedy->edit.kind == HW_EDIT_OWN_CODE
					    ? "With its own code twice as fast"
				    : is_of_kind(remedy, "path") ? "With that call twice as fast"
								 : "If it were twice as fast";
	}
	return true;
}

static double gain_of(const struct ranker *ranker, const struct remedy *remedy)
{
	return hw_saving_ns(&ranker->predictor, &remedy->prediction);
}

static bool gains(const struct ranker *ranker, const struct remedy *remedy)
{
	return gain_of(ranker, remedy) >= LEAST_GAIN * ranker->predictor.recorded_ns;
}

static void predict_remedies(struct ranker *ranker)
{
	size_t most = MOST_CUES_IN_ALL / ranker->predictor.script->cue_count;
	most = HW_MIN(HW_MAX(most, FEWEST_REPLAYED), MOST_REPLAYED);
	ranker->remedies.count = HW_MIN(ranker->remedies.count, most);
	HW_AUTO_VEC(struct hw_prediction) predictions = {0};
	hw_vec_each(remedy, &ranker->remedies) {
		remedy->prediction.edits = &remedy->edit;
		remedy->prediction.edit_count = 1;
		hw_vec_push(&predictions, remedy->prediction);
	}
	hw_predict(&ranker->predictor, predictions.at, predictions.count, false);
	struct hw_prediction undisturbed = hw_predict_undisturbed(&ranker->predictor);
	for (size_t i = 0; i < predictions.count; i++) {
		struct remedy *remedy = &ranker->remedies.at[i];
		remedy->prediction = predictions.at[i];
		if (is_of_kind(remedy, "ready") && undisturbed.ns < remedy->prediction.ns &&
		    !remedy->prediction.lifts_quota) {
			remedy->prediction = undisturbed;
			remedy->condition = "With no needless queueing";
		}
	}
}

/** "0.77 s (0.71 s to 0.83 s)", or only the range. */
static const char *length_of(const struct ranker *ranker, const struct hw_prediction *prediction)
{
	const char *range =
		hw_arena_format(ranker->arena, "%s to %s", hw_duration_ns(prediction->low_ns).text,
				hw_duration_ns(prediction->high_ns).text);
	return prediction->doubt ? range
				 : hw_arena_format(ranker->arena, "%s (%s)",
						   hw_duration_ns(prediction->ns).text, range);
}

static void state_gain(const struct ranker *ranker, const struct remedy *remedy)
{
	struct hw_finding *finding = remedy->finding;
	if (remedy->prediction.changes_nothing)
		return;
	finding->gain_ns = gains(ranker, remedy) ? gain_of(ranker, remedy) : 0;
	finding->text = hw_arena_format(
		ranker->arena, "%s %s, the run would %stake %s.", finding->text, remedy->condition,
		gains(ranker, remedy) || remedy->prediction.doubt ? "" : "still ",
		length_of(ranker, &remedy->prediction));
	ranker->finder->summary->assumptions =
		ranker->predictor.doubt ? hw_arena_format(ranker->arena, "%s %s",
							  ranker->predictor.doubt, HW_ASSUMPTIONS)
					: HW_ASSUMPTIONS;
}

/** Whether most of the member's own time is under the function that the carrier is about. */
static bool is_inside(const struct ranker *ranker, const struct remedy *member,
		      const struct remedy *carrier)
{
	const struct hw_selection *selection = ranker->finder->selection;
	HW_AUTO_FREE bool *is_under = hw_nodes_under(selection, &carrier->edit);
	double ns[2] = {0};
	hw_vec_each(bucket, &ranker->finder->summary->functions.buckets)
		if (hw_selection_function(selection, bucket->node) == member->finding->function)
			ns[is_under[bucket->node]] += bucket->times.wall_ns;
	return ns[true] > 2 * ns[false] && 2 * ns[true] > carrier->finding->ns;
}

/** A lock and what its holder does, or a region and what its slowest thread does. */
static bool share_gain(const struct ranker *ranker, const struct remedy *a, const struct remedy *b)
{
	if (!gains(ranker, a) || !gains(ranker, b))
		return false;
	struct hw_prediction both = {(struct hw_edit[]){a->edit, b->edit}, .edit_count = 2};
	hw_predict(&ranker->predictor, &both, 1, true);
	double lost_ns =
		gain_of(ranker, a) + gain_of(ranker, b) - hw_saving_ns(&ranker->predictor, &both);
	return lost_ns >= SHARED_GAIN * HW_MIN(gain_of(ranker, a), gain_of(ranker, b));
}

/** The member says where time goes, and the carrier says why that matters. */
static bool have_one_cause(const struct ranker *ranker, const struct remedy *carrier,
			   const struct remedy *member)
{
	if (member->finding->function == HW_NONE ||
	    (carrier->edit.kind == HW_EDIT_REGION &&
	     carrier->finding->ns < LEAST_CARRIER * member->finding->ns))
		return false;
	if (carrier->edit.kind == HW_EDIT_LOCK || carrier->edit.kind == HW_EDIT_REGION)
		return share_gain(ranker, carrier, member);
	if (carrier->edit.kind == HW_EDIT_WAIT)
		return member->finding->function == carrier->finding->function &&
		       (member->edit.kind == HW_EDIT_WAIT || share_gain(ranker, carrier, member));
	return carrier->edit.kind == HW_EDIT_FUNCTION && !is_of_kind(carrier, "function") &&
	       is_of_kind(member, "function") && is_inside(ranker, member, carrier);
}

static bool predict_alike(const struct remedy *a, const struct remedy *b)
{
	return (a->edit.kind == b->edit.kind && hw_equal(a->edit.name, b->edit.name)) ||
	       hw_equal(a->finding->text + strlen(a->facts), b->finding->text + strlen(b->facts));
}

static void merge_causes(struct ranker *ranker)
{
	hw_vec_each(carrier, &ranker->remedies) {
		hw_vec_each(member, &ranker->remedies) {
			if (carrier->is_paired || member->is_paired || member == carrier ||
			    !have_one_cause(ranker, carrier, member))
				continue;
			carrier->is_paired = member->is_paired = true;
			struct hw_finding *kept = carrier->finding, *gone = member->finding;
			kept->text = hw_arena_format(ranker->arena, "%s %s",
						     predict_alike(carrier, member) ? carrier->facts
										    : kept->text,
						     gone->text);
			kept->gain_ns = HW_MAX(kept->gain_ns, gone->gain_ns);
			gone->text = NULL;
		}
	}
}

/** Says where more cores would stop helping, for a program that is parallel at all. */
static void find_cap(const struct ranker *ranker)
{
	const struct hw_finder *finder = ranker->finder;
	if (!finder->summary->is_parallel || !finder->summary->assumptions ||
	    ranker->predictor.doubt || hw_is_held_by_quota(finder->profile))
		return;
	hw_vec_each(remedy, &ranker->remedies)
		if (is_of_kind(remedy, "ready"))
			return; // It has said what more cores would do.
	struct hw_edit edit = hw_edit_more_cores(finder->profile);
	struct remedy more = {.prediction = {&edit, .edit_count = 1}};
	hw_predict(&ranker->predictor, &more.prediction, 1, false);
	finder->summary->more_cores =
		gains(ranker, &more)
			? hw_arena_format(ranker->arena, "On %g cores, the run would take %s.",
					  edit.amount, length_of(ranker, &more.prediction))
			: hw_arena_format(ranker->arena,
					  "No gain from %g cores, with these threads.",
					  edit.amount);
}

static int by_rank(const void *a, const void *b)
{
	const struct hw_finding *left = a, *right = b;
	int order = HW_COMPARE(hw_equal(right->kind, "deadlock"), hw_equal(left->kind, "deadlock"));
	// Only so many are shown, and a slow rank is why the functions above it cost so much.
	order = order ? order
		      : HW_COMPARE(hw_equal(right->kind, "rank"), hw_equal(left->kind, "rank"));
	order = order ? order : HW_COMPARE(right->gain_ns, left->gain_ns);
	order = order ? order : HW_COMPARE(right->ns, left->ns);
	return order ? order : strcmp(left->name, right->name);
}

/**
 * Which thread sets the pace says why any function matters, and a lock says why its holder does. So
 * neither ranks below what it explains.
 */
static void lift_causes(struct hw_summary *summary)
{
	hw_vec_each(cause, &summary->findings)
		hw_vec_each(effect, &summary->findings)
			if (hw_equal(effect->kind, "function") &&
			    (hw_equal(cause->kind, "path") || cause->holder == effect->function))
				cause->gain_ns = HW_MAX(cause->gain_ns, effect->gain_ns + 1);
}

static void replay_findings(struct ranker *ranker)
{
	hw_predictor_init(&ranker->predictor, ranker->finder->selection);
	predict_remedies(ranker);
	hw_vec_each(remedy, &ranker->remedies)
		state_gain(ranker, remedy);
	merge_causes(ranker);
	find_cap(ranker);
	hw_predictor_deinit(&ranker->predictor);
}

void hw_rank_findings(struct hw_finder *finder)
{
	struct hw_summary *summary = finder->summary;
	struct ranker ranker = {finder, .arena = &summary->arena};
	// One that no replay covers is ranked as if half of its time could go.
	hw_vec_each(finding, &summary->findings)
		finding->gain_ns = finding->ns / 2;
	hw_vec_sort(&summary->findings, by_rank);
	hw_vec_each(finding, &summary->findings) {
		struct remedy remedy = {finding, .facts = finding->text};
		if (hw_can_predict(finder->profile) && choose_edit(&ranker, &remedy))
			hw_vec_push(&ranker.remedies, remedy);
	}
	if (ranker.remedies.count && !finder->profile->locks.deadlocks.count)
		replay_findings(&ranker);
	hw_vec_deinit(&ranker.remedies);
	size_t kept = 0;
	hw_vec_each(finding, &summary->findings)
		if (finding->text) // Else it is a part of another.
			summary->findings.at[kept++] = *finding;
	summary->findings.count = kept;
	lift_causes(summary);
	hw_vec_sort(&summary->findings, by_rank);
}
