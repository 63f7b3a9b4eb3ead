/**
 * @file The stages that make a profile of a result.
 *
 * A stage reads `const` inputs and fills its own output, so its arguments say what must come before
 * it. An input that is too large to keep is passed by value or through a hw_take_ function, and the
 * stage then owns it. The only things that several stages change are the growing lists of
 * hw_stores.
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
#include "profile/linux/perf/collector.h"
#include "profile/linux/timer/collector.h"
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

static const struct hw_collector *collector_of(const struct hw_result *result)
{
	return hw_result_number(result, HW_FACT_STATES_ESTIMATED) ? &hw_timer_collector
								  : &hw_perf_collector;
}

/** For two stages that run at once. They share only what is `const`, and each has its own part. */
struct first_pair {
	const struct hw_input *input;

	hw_samples samples;
	struct hw_stores stores;
	struct hw_histories *histories;
	struct hw_threads *threads;
	struct hw_quality *quality;

	hw_steps steps;
	struct hw_task_pairs *pairs;
};

static void follow_threads(void *context)
{
	const struct first_pair *at = context;
	collector_of(at->input->result)
		->trace(at->input, at->samples, at->stores.warnings, at->histories);
	hw_list_threads(at->input, at->histories, at->stores, at->threads);
	*at->quality = hw_judge_recording(at->input, at->histories, at->threads, at->stores);
}

static void pair_tasks(void *context)
{
	const struct first_pair *at = context;
	hw_pair_tasks(at->input->result, at->steps, at->pairs);
}

/** The other two that run at once. Neither has the stores. */
struct second_pair {
	const struct hw_input *input;
	const struct hw_calls *calls;
	const struct hw_histories *histories;
	const struct hw_threads *threads;
	const struct hw_sync_model *syncs;

	hw_samples *samples;
	struct hw_weights *weights;

	struct hw_task_pairs pairs;
	struct hw_task_tree *tree;
};

static void weigh(void *context)
{
	const struct second_pair *at = context;
	hw_weigh(at->input, at->calls, at->histories, at->threads, at->syncs, at->samples,
		 at->weights);
}

static void grow_task_tree(void *context)
{
	const struct second_pair *at = context;
	hw_grow_task_tree(at->input, at->calls, at->threads, at->pairs, at->tree);
}

/** What the stages hand on. The profile takes over the parts that views need. */
struct outputs {
	struct hw_histories histories;
	struct hw_task_pairs pairs;
	struct hw_threads threads;
	struct hw_quality quality;
	struct hw_annotations notes;
	struct hw_sync_model syncs;
	struct hw_weights weights;
	struct hw_task_tree tree;
};

static void run_stages(const struct hw_input *input, hw_samples samples, hw_steps steps,
		       struct hw_stores stores, struct outputs *out)
{
	hw_work_on_both(follow_threads, pair_tasks,
			&(struct first_pair){input, samples, stores, &out->histories, &out->threads,
					     &out->quality, steps, &out->pairs});
	hw_read_notes(input, stores.calls, &out->threads, &out->pairs, &out->notes);
	hw_report_crashes(input, &out->histories, &out->threads, stores);
	hw_model_syncs(input, &out->histories, &out->threads, hw_take_intervals(&out->histories),
		       stores, &out->syncs);
	out->histories.collector->warn_of_sampling(input, &out->histories, &out->threads,
						   stores.warnings);
	hw_make_pseudo_nodes(stores.calls, &out->threads);
	hw_work_on_both(weigh, grow_task_tree,
			&(struct second_pair){input, stores.calls, &out->histories, &out->threads,
					      &out->syncs, hw_take_samples(&out->histories),
					      &out->weights, out->pairs, &out->tree});
	hw_misuse_report(&out->tree.misuse, stores);
}

/** Moves the outputs into the profile, and frees the rest of them but for the activities. */
static void assemble(struct hw_profile *profile, const struct hw_input *input, struct outputs *out)
{
	profile->elapsed_ns = input->elapsed_ns;
	profile->period_ns = input->period_ns;
	profile->lost = input->lost;
	profile->sample_count = out->quality.sample_count;
	profile->complete_stacks = out->quality.complete_stacks;

	profile->processes = out->threads.processes;
	profile->threads = out->threads.all;
	profile->pools = out->threads.pools;
	profile->recorded = out->threads.recorded;
	profile->paused_ns = out->threads.paused_ns;
	for (size_t id = 0; id < profile->threads.count; id++) {
		struct hw_thread *thread = &profile->threads.at[id];
		thread->forked_at = out->syncs.forked_at[id];
		if (thread->active == &out->threads.recorded)
			thread->active = &profile->recorded;
	}

	profile->annotations = out->notes;
	profile->annotations.tasks = out->tree.tasks;
	profile->annotations.nodes = out->tree.nodes;
	profile->annotations.changes = out->tree.changes;
	hw_append_regions(&profile->annotations, out->syncs.regions);

	profile->waits = out->syncs.waits;
	profile->locks = out->syncs.locks;
	profile->working = out->weights.working;
	profile->slices = out->weights.slices;
	profile->cpu_total_ns = out->weights.cpu_total_ns;
	free(out->syncs.forked_at);
	hw_histories_deinit(&out->histories);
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
	struct outputs out;
	run_stages(&input, samples, steps,
		   (struct hw_stores){&profile->calls, &profile->arena, &profile->warnings}, &out);
	assemble(profile, &input, &out);

	hw_build_wait_graph(profile, out.syncs.activities);
	for (size_t id = 0; id < profile->threads.count; id++)
		hw_vec_deinit(&out.syncs.activities[id].intervals);
	free(out.syncs.activities);
	hw_weigh_waits(profile);

	hw_continue_forked_stacks(profile);
	return profile;
}
