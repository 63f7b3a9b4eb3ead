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
#include "profile/threads/lent_frames.h"
#include "profile/threads/quality_warnings.h"
#include "profile/threads/thread_names.h"
#include "profile/weigh/forked_stacks.h"
#include "profile/weigh/wait_edges.h"
#include "profile/weigh/wait_weights.h"
#include "profile/weigh/weights.h"
#include "profile/windows/estimator.h"
#include "result/platform.h"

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
	if (hw_result_platform(result).system == HW_SYSTEM_WINDOWS)
		return &hw_windows_estimator;
	return hw_result_number(result, HW_FACT_STATES_ESTIMATED) ? &hw_timer_estimator
								  : &hw_perf_estimator;
}

/** Each stage's output. Of two stages that run at once, neither reads or writes the other's. */
struct outputs {
	const struct hw_input *input;
	struct hw_stores stores;
	hw_samples samples;
	hw_steps steps;

	struct hw_histories histories;
	struct hw_threads threads;
	struct hw_quality quality;
	struct hw_task_pairs pairs;
	struct hw_annotations notes;
	struct hw_sync_model syncs;
	struct hw_weights weights;
	struct hw_task_tree tree;
};

static void follow_threads(void *context)
{
	struct outputs *at = context;
	const struct hw_estimator *estimator = estimator_of(at->input->result);
	estimator->trace(at->input, at->samples, at->stores.warnings, &at->histories);
	hw_list_threads(at->input, &at->histories, at->stores, &at->threads);
	at->quality = hw_judge_recording(at->input, &at->histories, &at->threads, at->stores);
}

static void pair_tasks(void *context)
{
	struct outputs *at = context;
	at->pairs = hw_pair_tasks(at->input->result, at->steps);
}

static void weigh(void *context)
{
	struct outputs *at = context;
	at->weights = hw_weigh(at->input, at->stores.calls, &at->histories, &at->threads,
			       &at->syncs, hw_take_samples(&at->histories));
}

static void grow_task_tree(void *context)
{
	struct outputs *at = context;
	at->tree = hw_grow_task_tree(at->input, at->stores.calls, &at->threads, at->pairs);
}

/** The profile takes over what the outputs hold, but for the activities. */
static void assemble(struct hw_profile *profile, const struct outputs *at)
{
	profile->processes = at->threads.processes;
	profile->threads = at->threads.all;
	profile->pools = at->threads.pools;
	profile->recorded = at->threads.recorded;
	profile->paused_ns = at->threads.paused_ns;
	for (size_t id = 0; id < profile->threads.count; id++) {
		struct hw_thread *thread = &profile->threads.at[id];
		thread->forked_at = at->syncs.forked_at[id];
		if (thread->active == &at->threads.recorded)
			thread->active = &profile->recorded;
	}
	free(at->syncs.forked_at);
	profile->sample_count = at->quality.sample_count;
	profile->complete_stacks = at->quality.complete_stacks;
	profile->annotations = at->notes;
	profile->annotations.tasks = at->tree.tasks;
	profile->annotations.nodes = at->tree.nodes;
	profile->annotations.changes = at->tree.changes;
	hw_append_regions(&profile->annotations, at->syncs.regions);
	profile->waits = at->syncs.waits;
	profile->locks = at->syncs.locks;
	profile->working = at->weights.working;
	profile->slices = at->weights.slices;
	profile->cpu_total_ns = at->weights.cpu_total_ns;
}

static void run_stages(const struct hw_input *input, hw_samples samples, hw_steps steps,
		       struct hw_profile *profile)
{
	const struct hw_stores stores = {&profile->calls, &profile->arena, &profile->warnings};
	struct outputs at = {input, stores, samples, .steps = steps};

	hw_work_on_both(follow_threads, pair_tasks, &at);
	profile->crash_count = hw_report_crashes(input, &at.histories, &at.threads, stores);

	at.notes = hw_read_notes(input, stores.calls, &at.threads, &at.pairs);
	at.syncs = hw_model_syncs(input, &at.histories, &at.threads,
				  hw_take_intervals(&at.histories), stores);
	at.histories.estimator->warn_of_sampling(input, &at.histories, &at.threads,
						 stores.warnings);

	hw_make_pseudo_nodes(stores.calls, &at.threads);
	hw_work_on_both(weigh, grow_task_tree, &at);
	hw_misuse_report(&at.tree.misuse, stores);
	hw_histories_deinit(&at.histories);
	assemble(profile, &at);

	hw_build_wait_graph(profile, at.syncs.activities);
	for (size_t id = 0; id < profile->threads.count; id++) {
		hw_vec_deinit(&at.syncs.activities[id].intervals);
		hw_vec_deinit(&at.syncs.activities[id].yields);
	}
	free(at.syncs.activities);
	hw_weigh_waits(profile);
	hw_continue_forked_stacks(profile, &at.syncs.task_groups);
	hw_task_groups_deinit(&at.syncs.task_groups);
}

struct hw_profile *hw_profile_create(struct hw_result *result)
{
	hw_result_spell_out_repeats(result);
	hw_lend_python_frames(result);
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
	hw_vec_each(event, &profile->result.events)
		profile->has_escapes |= event->kind == HW_EVENT_ESCAPE;
	run_stages(&input, samples, steps, profile);
	return profile;
}
