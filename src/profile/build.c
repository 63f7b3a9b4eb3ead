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
 * A long run goes through them in parts (long_run.c). Its *outline* takes those from the threads to
 * the task tree, once. Each *segment* takes the others, with the outline's threads and tasks.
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
#include "profile/threads/thread_names.h"
#include "profile/threads/thread_rows.h"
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

static struct hw_input input_of(const struct hw_result *result, struct hw_segment segment)
{
	uint64_t until = hw_result_number(result, HW_FACT_RECORDED_UNTIL);
	struct hw_input input = {result, HW_MIN(until, HW_LONGEST_NS), hw_find_period_ns(result),
				 .segment = segment};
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
	struct hw_sampled_time *times;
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
	at->times = hw_measure_sampled_time(at->input, &at->histories);
	at->quality = hw_count_samples(at->input, &at->histories, &at->threads, at->stores.calls);
	hw_warn_of_quality(at->input, &at->quality, at->stores.warnings);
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

static void take_threads(struct hw_profile *profile, const struct hw_threads *threads)
{
	profile->processes = threads->processes;
	profile->threads = threads->all;
	profile->pools = threads->pools;
	profile->recorded = threads->recorded;
	profile->paused_ns = threads->paused_ns;
	hw_vec_each(thread, &profile->threads)
		if (thread->active == &threads->recorded)
			thread->active = &profile->recorded;
}

static void take_annotations(struct hw_profile *profile, const struct outputs *at)
{
	profile->annotations = at->notes;
	profile->annotations.tasks = at->tree.tasks;
	profile->annotations.nodes = at->tree.nodes;
	profile->annotations.changes = at->tree.changes;
}

/** The profile takes over the syncs and the weights, and gets its wait graph and its idle time. */
static void take_timeline(struct hw_profile *profile, struct outputs *at)
{
	hw_histories_deinit(&at->histories);
	for (size_t id = 0; id < profile->threads.count; id++)
		profile->threads.at[id].forked_at = at->syncs.forked_at[id];
	free(at->syncs.forked_at);
	profile->sample_count = at->quality.sample_count;
	profile->complete_stacks = hw_complete_stacks(&at->quality);
	hw_append_regions(&profile->annotations, at->syncs.regions);
	profile->waits = at->syncs.waits;
	profile->locks = at->syncs.locks;
	profile->working = at->weights.working;
	profile->slices = at->weights.slices;
	profile->cpu_total_ns = at->weights.cpu_total_ns;
	hw_build_wait_graph(profile, at->syncs.activities);
	for (size_t id = 0; id < profile->threads.count; id++) {
		hw_vec_deinit(&at->syncs.activities[id].intervals);
		hw_vec_deinit(&at->syncs.activities[id].yields);
	}
	free(at->syncs.activities);
	hw_weigh_idle_time(profile);
}

/** Takes the contents of `result`, but for the samples and the steps, which `at` gets. */
static struct hw_profile *begin_profile(struct hw_result *result, struct hw_segment segment,
					struct hw_input *input, struct outputs *at)
{
	hw_result_spell_out_repeats(result);
	hw_lend_python_frames(result);
	struct hw_profile *profile = hw_new(struct hw_profile);
	*at = (struct outputs){input,
			       {&profile->calls, &profile->arena, &profile->warnings},
			       result->samples,
			       .steps = result->steps};
	result->samples = (hw_samples){0};
	result->steps = (hw_steps){0};
	profile->result = *result;
	*result = (struct hw_result){0};
	*input = input_of(&profile->result, segment);
	profile->segment = segment;
	profile->elapsed_ns = input->elapsed_ns;
	profile->period_ns = input->period_ns;
	profile->lost = input->lost;
	hw_vec_each(event, &profile->result.events)
		profile->has_escapes |= event->kind == HW_EVENT_ESCAPE;
	return profile;
}

void hw_finish_profile(struct hw_profile *profile, struct hw_task_groups *groups,
		       struct hw_path_position *position)
{
	hw_weigh_critical_path(profile, position);
	hw_continue_forked_stacks(profile, groups);
	hw_task_groups_deinit(groups);
}

struct hw_profile *hw_profile_create(struct hw_result *result)
{
	struct hw_input input;
	struct outputs at;
	struct hw_profile *profile = begin_profile(result, HW_WHOLE_RUN, &input, &at);
	hw_calls_init(&profile->calls, input.result);
	hw_warning_list_init(&profile->warnings, input.result);

	hw_work_on_both(follow_threads, pair_tasks, &at);
	profile->crash_count = hw_report_crashes(&input, &at.histories, &at.threads, at.stores);

	at.notes = hw_read_notes(&input, at.stores.calls, &at.threads, &at.pairs);
	at.syncs = hw_model_syncs(&input, &at.histories, &at.threads,
				  hw_take_intervals(&at.histories), at.stores);
	at.histories.estimator->warn_of_sampling(&input, at.times, &at.threads.all,
						 at.stores.warnings);
	free(at.times);

	hw_make_pseudo_nodes(at.stores.calls, &at.threads);
	hw_work_on_both(weigh, grow_task_tree, &at);
	hw_misuse_report(&at.tree.misuse, at.stores);
	take_threads(profile, &at.threads);
	take_annotations(profile, &at);
	take_timeline(profile, &at);
	hw_cleanup(hw_path_position_deinit) struct hw_path_position position = {0};
	hw_finish_profile(profile, &at.syncs.task_groups, &position);
	return profile;
}

struct hw_profile *hw_profile_of_outline(struct hw_result *outline)
{
	struct hw_input input;
	struct outputs at;
	struct hw_profile *profile = begin_profile(outline, HW_WHOLE_RUN, &input, &at);
	hw_calls_init(&profile->calls, input.result);
	hw_warning_list_init(&profile->warnings, input.result);

	hw_begin_histories(&input, at.samples, &at.histories);
	hw_list_threads(&input, &at.histories, at.stores, &at.threads);
	profile->crash_count = hw_report_crashes(&input, &at.histories, &at.threads, at.stores);
	hw_samples *samples = hw_take_samples(&at.histories);
	for (size_t id = 0; id < at.histories.count; id++)
		hw_vec_deinit(&samples[id]);
	free(samples);
	hw_histories_deinit(&at.histories);

	pair_tasks(&at);
	at.notes = hw_read_notes(&input, at.stores.calls, &at.threads, &at.pairs);
	hw_make_pseudo_nodes(at.stores.calls, &at.threads);
	grow_task_tree(&at);
	hw_misuse_report(&at.tree.misuse, at.stores);
	take_threads(profile, &at.threads);
	take_annotations(profile, &at);
	return profile;
}

static hw_spans within(const hw_spans *spans, struct hw_span core)
{
	hw_spans kept = {0};
	hw_each_overlap(piece, spans, core.begin, core.end)
		hw_spans_append(&kept, piece.begin, piece.end);
	return kept;
}

/** From here on, the time outside the core is like a pause: it has no slices, and no one works. */
static void keep_to_core(struct outputs *at, const struct hw_profile *outline)
{
	struct hw_span core = at->input->segment.core;
	at->threads.recorded = within(&outline->recorded, core);
	hw_vec_each(thread, &at->threads.all) {
		const hw_spans *whole = thread->active;
		thread->active = whole == &outline->recorded
					 ? &at->threads.recorded
					 : hw_arena_alloc(at->stores.arena, sizeof(hw_spans));
		if (whole != &outline->recorded)
			*thread->active = within(whole, core);
		thread->switches = at->histories.of[thread - at->threads.all.at].switches;
	}
}

struct hw_segment_profile hw_profile_of_segment(struct hw_profile *outline, struct hw_result *rows,
						struct hw_segment segment)
{
	struct hw_input input;
	struct outputs at;
	struct hw_profile *profile = begin_profile(rows, segment, &input, &at);
	profile->outline = outline;
	profile->crash_count = outline->crash_count;
	hw_calls_branch(&profile->calls, &outline->calls, input.result);
	profile->annotations = outline->annotations;
	hw_unshare_regions(&profile->annotations);
	at.threads = (struct hw_threads){outline->processes, outline->threads, outline->pools,
					 outline->recorded, outline->paused_ns};
	hw_vec_unshare(&at.threads.all);

	estimator_of(input.result)->trace(&input, at.samples, at.stores.warnings, &at.histories);
	for (size_t id = 0; id < at.histories.count; id++) // An exit may have been drawn out.
		at.threads.all.at[id].end = at.histories.of[id].end;
	at.times = hw_measure_sampled_time(&input, &at.histories);
	at.syncs = hw_model_syncs(&input, &at.histories, &at.threads,
				  hw_take_intervals(&at.histories), at.stores);
	keep_to_core(&at, outline);
	at.quality = hw_count_samples(&input, &at.histories, &at.threads, at.stores.calls);
	weigh(&at);
	take_threads(profile, &at.threads);
	take_timeline(profile, &at);
	return (struct hw_segment_profile){profile, at.syncs.task_groups, at.quality, at.times};
}

void hw_warn_of_segments(struct hw_profile *profile, const struct hw_quality *quality,
			 const struct hw_sampled_time *times)
{
	const struct hw_input input = input_of(&profile->result, profile->segment);
	hw_warn_of_quality(&input, quality, &profile->warnings);
	estimator_of(input.result)
		->warn_of_sampling(&input, times, &profile->threads, &profile->warnings);
}
