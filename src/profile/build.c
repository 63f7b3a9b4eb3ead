/**
 * @file The stages that make a profile of a result.
 *
 * A stage reads `const` inputs and fills its own output, so its arguments say what must come before
 * it. An input that is too large to keep is passed by value or through a hw_take_ function, and the
 * stage then owns it. Several stages change only the growing lists of hw_stores. The outputs up to
 * the weights are moved into the profile, which the last three stages then finish.
 *
 *     result --> histories --> threads --> syncs --> weights --> wait graph --> blame --> forked
 *        |                        |                                                       stacks
 *        +-----> task pairs ------+--> notes, task tree
 *
 * Every stage moves forwards in time, or needs little of the past, so a run could be taken a
 * stretch at a time. Each would carry this from one stretch to the next:
 *
 *     histories   each thread's open interval, its last reading, and the time that is still owed;
 *                 the fit to the kernel's total would be one last correction of the totals
 *     task pairs  each thread's stack of open tasks, the open overlapped ones, and the ids in use
 *     threads     the list of threads, who is paused, and the votes for start functions
 *     notes       open frames and events, unclaimed metadata, and the counters' totals
 *     syncs       the lock at each address, open waits, teams and gatherings, and the last caught
 *                 wait of each length
 *     weights     each thread's last sample; samples would be scaled to each stretch's own totals
 *     task tree   its nodes, and the node of each open task
 *     wait graph  open waits, and the last thread to run in each process
 *     blame       the idle time whose waits have not ended yet. The critical path is the exception:
 *                 it walks backwards, so it needs the whole graph, though none of the slices
 *     forked      the nodes at which open regions and living threads were started
 */
#include "profile/build.h"

#include "base/clock.h"
#include "base/workers.h"
#include "profile/linux/perf/estimator.h"
#include "profile/linux/timer/estimator.h"
#include "profile/model/region_instances.h"
#include "profile/tasks/notes.h"
#include "profile/tasks/task_tree.h"
#include "profile/threads/crashes.h"
#include "profile/threads/quality_warnings.h"
#include "profile/threads/thread_names.h"
#include "profile/weigh/forked_stacks.h"
#include "profile/weigh/wait_edges.h"
#include "profile/weigh/wait_weights.h"
#include "profile/weigh/weights.h"

uint64_t hw_find_period_ns(const struct hw_result *result)
{
	uint64_t period_ns = hw_result_number(result, HW_FACT_PERIOD),
		 rate = hw_result_number(result, HW_FACT_RATE);
	period_ns = period_ns || !rate ? period_ns : HW_SECOND / rate;
	return period_ns >= HW_US && period_ns <= HW_SECOND ? period_ns : HW_MS;
}

static struct hw_input input_of(const struct hw_result *result)
{
	uint64_t until = hw_result_number(result, HW_FACT_RECORDED_UNTIL);
	struct hw_input input = {result, HW_MIN(until, HW_LONGEST_NS), hw_find_period_ns(result),
				 0};
	hw_vec_each(loss, &result->losses)
		input.lost += loss->count;
	return input;
}

static const struct hw_estimator *estimator_of(const struct hw_result *result)
{
	return hw_result_number(result, HW_FACT_STATES_ESTIMATED) ? &hw_timer_estimator
								  : &hw_perf_estimator;
}

/** For two stages that run at once. They share only what is `const`, and each has its own part. */
struct first_pair {
	const struct hw_input *input;

	hw_samples samples;
	struct hw_stores stores;
	struct hw_histories histories;
	struct hw_threads threads;
	struct hw_quality quality;

	hw_steps steps;
	struct hw_task_pairs pairs;
};

static void follow_threads(void *context)
{
	struct first_pair *at = context;
	const struct hw_estimator *estimator = estimator_of(at->input->result);
	estimator->trace(at->input, at->samples, at->stores.warnings, &at->histories);
	hw_list_threads(at->input, &at->histories, at->stores, &at->threads);
	at->quality = hw_judge_recording(at->input, &at->histories, &at->threads, at->stores);
}

static void pair_tasks(void *context)
{
	struct first_pair *at = context;
	at->pairs = hw_pair_tasks(at->input->result, at->steps);
}

/** The other two that run at once. Neither has the stores. */
struct second_pair {
	const struct hw_input *input;
	const struct hw_calls *calls;
	const struct hw_histories *histories;
	const struct hw_threads *threads;
	const struct hw_sync_model *syncs;

	hw_samples *samples;
	struct hw_weights weights;

	struct hw_task_pairs pairs;
	struct hw_task_tree tree;
};

static void weigh(void *context)
{
	struct second_pair *at = context;
	at->weights =
		hw_weigh(at->input, at->calls, at->histories, at->threads, at->syncs, at->samples);
}

static void grow_task_tree(void *context)
{
	struct second_pair *at = context;
	at->tree = hw_grow_task_tree(at->input, at->calls, at->threads, at->pairs);
}

/** The profile takes over what these outputs hold, but for the activities. */
static void assemble(struct hw_profile *profile, const struct hw_threads *threads,
		     const struct hw_annotations *notes, const struct hw_task_tree *tree,
		     const struct hw_sync_model *syncs, const struct hw_weights *weights)
{
	profile->processes = threads->processes;
	profile->threads = threads->all;
	profile->pools = threads->pools;
	profile->recorded = threads->recorded;
	profile->paused_ns = threads->paused_ns;
	for (size_t id = 0; id < profile->threads.count; id++) {
		struct hw_thread *thread = &profile->threads.at[id];
		thread->forked_at = syncs->forked_at[id];
		if (thread->active == &threads->recorded)
			thread->active = &profile->recorded;
	}
	free(syncs->forked_at);
	profile->annotations = *notes;
	profile->annotations.tasks = tree->tasks;
	profile->annotations.nodes = tree->nodes;
	profile->annotations.changes = tree->changes;
	hw_append_regions(&profile->annotations, syncs->regions);
	profile->waits = syncs->waits;
	profile->locks = syncs->locks;
	profile->working = weights->working;
	profile->slices = weights->slices;
	profile->cpu_total_ns = weights->cpu_total_ns;
}

static void run_stages(const struct hw_input *input, hw_samples samples, hw_steps steps,
		       struct hw_profile *profile)
{
	const struct hw_stores stores = {&profile->calls, &profile->arena, &profile->warnings};

	struct first_pair first = {input, samples, stores, .steps = steps};
	hw_work_on_both(follow_threads, pair_tasks, &first);
	const struct hw_histories *histories = &first.histories;
	const struct hw_threads *threads = &first.threads;
	hw_report_crashes(input, histories, threads, stores);

	const struct hw_annotations notes =
		hw_read_notes(input, stores.calls, threads, &first.pairs);
	const struct hw_sync_model syncs = hw_model_syncs(
		input, histories, threads, hw_take_intervals(&first.histories), stores);
	histories->estimator->warn_of_sampling(input, histories, threads, stores.warnings);

	hw_make_pseudo_nodes(stores.calls, threads);
	struct second_pair second = {input,
				     stores.calls,
				     histories,
				     threads,
				     &syncs,
				     hw_take_samples(&first.histories),
				     .pairs = first.pairs};
	hw_work_on_both(weigh, grow_task_tree, &second);
	hw_misuse_report(&second.tree.misuse, stores);
	hw_histories_deinit(&first.histories);

	profile->sample_count = first.quality.sample_count;
	profile->complete_stacks = first.quality.complete_stacks;
	assemble(profile, threads, &notes, &second.tree, &syncs, &second.weights);

	hw_build_wait_graph(profile, syncs.activities);
	for (size_t id = 0; id < profile->threads.count; id++)
		hw_vec_deinit(&syncs.activities[id].intervals);
	free(syncs.activities);
	hw_weigh_waits(profile);
	hw_continue_forked_stacks(profile);
}

struct hw_profile *hw_profile_create(struct hw_result *result)
{
	hw_result_spell_out_repeats(result);
	hw_samples samples = result->samples;
	hw_steps steps = result->steps;
	result->samples = (hw_samples){0};
	result->steps = (hw_steps){0};
	struct hw_profile *profile = hw_new(struct hw_profile);
	profile->result = *result;
	*result = (struct hw_result){0};

	const struct hw_input input = input_of(&profile->result);
	hw_calls_init(&profile->calls, input.result);
	hw_warning_list_init(&profile->warnings, input.result);
	profile->elapsed_ns = input.elapsed_ns;
	profile->period_ns = input.period_ns;
	profile->lost = input.lost;
	run_stages(&input, samples, steps, profile);
	return profile;
}
