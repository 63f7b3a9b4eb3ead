#include "profile/long_run.h"

#include "base/os/memory.h"
#include "base/progress.h"
#include "base/text/phrases.h"
#include "base/workers.h"
#include "profile/build.h"
#include "profile/condense/condense.h"
#include "profile/segments/segment_rows.h"
#include "result/dropped.h"
#include "result/memory_need.h"
#include "result/ranks.h"

/** A timeline is held whole if it needs no more than this share of the memory. */
#define WHOLE_SHARE 0.7
enum {
	SEGMENTS_IN_MEMORY = 16,
	SEGMENTS_AT_ONCE = 4,
	/** With what the page makes of it. */
	BYTES_PER_SUM = 1200,
};

struct long_run {
	const struct hw_reading_plan *plan;
	struct hw_survey survey;
	struct hw_profile *outline;
	hw_segments segments;
	struct hw_condensing *condensing;
	struct hw_path_position position;
	struct hw_quality quality;
	struct hw_sampled_time *times;
	struct hw_warning_list warnings; ///< The segments'.
	_Atomic bool has_changed;
};

static struct hw_segment_profile read_segment(struct long_run *run, struct hw_segment segment)
{
	struct hw_result rows;
	if (!hw_read_segment(&run->survey, &run->outline->result, segment.read, &rows))
		run->has_changed = true;
	return hw_profile_of_segment(run->outline, &rows, segment);
}

static void finish_segment(struct long_run *run, struct hw_segment_profile *built)
{
	hw_finish_profile(built->profile, &built->task_groups, &run->position);
	hw_add_quality(&run->quality, &built->quality);
	for (size_t thread = 0; thread < run->outline->threads.count; thread++)
		hw_add_sampled_time(&run->times[thread], &built->times[thread]);
	free(built->times);
	hw_vec_each(warning, hw_profile_warnings(built->profile))
		hw_warn(&run->warnings, "%s", *warning);
}

static void *make_segment(void *context, size_t index)
{
	struct long_run *run = context;
	struct hw_segment_profile *built = hw_new(struct hw_segment_profile);
	*built = read_segment(run, run->segments.at[run->segments.count - 1 - index]);
	return built;
}

static void take_segment(void *context, size_t index, void *made)
{
	struct long_run *run = context;
	HW_AUTO_FREE struct hw_segment_profile *built = made;
	finish_segment(run, built);
	hw_condense(run->condensing, built->profile);
	hw_profile_destroy(built->profile);
	hw_progress_add(1);
}

static struct hw_profile *condense(struct long_run *run, struct hw_segment all)
{
	const struct hw_reading_plan *plan = run->plan;
	uint64_t elapsed_ns = run->outline->elapsed_ns;
	run->condensing = hw_begin_condensing(run->outline,
					      (struct hw_span){HW_MIN(all.core.begin, elapsed_ns),
							       HW_MIN(all.core.end, elapsed_ns)},
					      plan->filters,
					      plan->detail == HW_TOTALS_OVER_TIME
						      ? HW_MAX(plan->memory / BYTES_PER_SUM, 1024)
						      : 0);
	hw_progress_begin("condensing the run", run->segments.count);
	hw_work_in_order_on(SEGMENTS_AT_ONCE, run->segments.count, make_segment, take_segment, run);
	hw_finish_condensing(run->condensing);
	run->outline->segment = all;
	return run->outline;
}

static struct hw_profile *read_in_detail(struct long_run *run, struct hw_segment all)
{
	struct hw_segment_profile built = read_segment(run, all);
	finish_segment(run, &built);
	built.profile->owns_outline = true;
	hw_warning_list_deinit(&built.profile->warnings);
	built.profile->warnings = run->outline->warnings;
	run->outline->warnings = (struct hw_warning_list){0};
	return built.profile;
}

/** The least --memory under which so much of a timeline is held whole, with some to spare. */
static struct hw_phrase memory_for(uint64_t bytes)
{
	return hw_size((uint64_t)(1.1 * (double)bytes / WHOLE_SHARE));
}

/** It comes first, since only a few warnings are shown. */
static void say_what_was_read(const struct long_run *run, struct hw_profile *profile)
{
	struct hw_warning_list others = profile->warnings;
	profile->warnings = (struct hw_warning_list){0};
	struct hw_span span = hw_profile_span(profile);
	if (profile->condensed)
		hw_warn(&profile->warnings,
			"To fit in %s, this run is condensed. Its totals hold, but nothing is "
			"predicted, "
			"and what needs each event is unknown. --time shows a part in detail, and "
			"--memory %s all of it.",
			hw_size(run->plan->memory).text,
			memory_for(run->survey.timeline_bytes).text);
	if (span.begin || span.end < profile->elapsed_ns)
		hw_warn(&profile->warnings,
			"Only the time that --time selects was read. The run's CPU time, samples "
			"and "
			"switches, the numbers of parallel regions' instances, and the critical "
			"path are "
			"those of that part%s.",
			profile->condensed ? "" : ", and nothing is predicted");
	hw_vec_each(warning, &others.sentences)
		hw_warn(&profile->warnings, "%s", *warning);
	hw_warning_list_deinit(&others);
}

static struct hw_profile *read_segments(struct long_run *run)
{
	const struct hw_reading_plan *plan = run->plan;
	struct hw_span part = plan->filters->by_time ? plan->filters->time : HW_ALWAYS;
	hw_list_segments(&run->survey, part, run->outline->elapsed_ns, &run->segments);
	struct hw_segment all = {
		{run->segments.at->read.begin, hw_vec_last(&run->segments)->read.end},
		part,
		true,
		true};
	bool fits = plan->filters->by_time &&
		    (double)run->segments.count <= WHOLE_SHARE * SEGMENTS_IN_MEMORY;
	run->times = hw_new_array(struct hw_sampled_time, run->outline->threads.count);
	struct hw_profile *profile = fits || plan->detail == HW_SELECTED_TIMELINE
					     ? read_in_detail(run, all)
					     : condense(run, all);
	profile->sample_count = run->quality.sample_count;
	profile->complete_stacks = hw_complete_stacks(&run->quality);
	hw_vec_each(warning, &run->warnings.sentences)
		hw_warn(&profile->warnings, "%s", *warning);
	hw_warn_of_segments(profile, &run->quality, run->times);
	say_what_was_read(run, profile);
	return profile;
}

static void long_run_deinit(struct long_run *run)
{
	hw_survey_deinit(&run->survey);
	hw_vec_deinit(&run->segments);
	hw_path_position_deinit(&run->position);
	hw_warning_list_deinit(&run->warnings);
	free(run->times);
}

/** A job's ranks are taken apart first, and dropped rows are known only from the file's end. */
static bool must_be_whole(struct hw_result *outline)
{
	hw_cleanup(hw_job_deinit) struct hw_job job = {0};
	return hw_has_dropped(outline, HW_DROPPED_LOCKS | HW_DROPPED_TASKS) ||
	       hw_find_job(outline, &job);
}

struct trial {
	uint64_t bytes_left;
	bool fits;
};

static bool still_fits(void *context, size_t chunk, struct hw_result *rows)
{
	struct trial *trial = context;
	uint64_t bytes = hw_memory_for_rows(rows, HW_TIMELINE_TABLES);
	trial->fits = bytes <= trial->bytes_left;
	trial->bytes_left -= trial->fits ? bytes : 0;
	return trial->fits;
}

struct hw_error *hw_read_within_memory(const char *path, const struct hw_reading_plan *plan,
				       struct hw_result *whole, struct hw_profile **ret)
{
	hw_cleanup(hw_result_file_closep) struct hw_result_file *file = NULL;
	struct hw_error *err = hw_result_file_open(path, &file);
	if (err)
		return err;
	bool needs_all = plan->detail == HW_WHOLE_TIMELINE ||
			 (plan->detail == HW_SELECTED_TIMELINE && !plan->filters->by_time);
	struct trial trial = {
		needs_all ? UINT64_MAX : (uint64_t)(WHOLE_SHARE * (double)plan->memory), true};
	err = hw_result_file_read(file, plan->extent,
				  &(struct hw_chunk_watcher){0, still_fits, &trial}, whole);
	if (trial.fits)
		return err;
	hw_error_destroy(err);
	hw_result_deinit(whole);

	hw_cleanup(long_run_deinit) struct long_run run = {
		plan,
		.survey = {file, .segment_bytes = HW_MAX(plan->memory / SEGMENTS_IN_MEMORY, 1024)}};
	hw_cleanup(hw_result_deinit) struct hw_result outline = {0};
	hw_reuse_large_tables();
	if ((err = hw_survey_run(&run.survey, plan->extent, &outline)))
		return err;
	if (must_be_whole(&outline)) {
		hw_keep_large_tables_apart();
		return hw_result_file_read(file, plan->extent, NULL, whole);
	}
	hw_name_locations(&outline, plan->naming);
	run.outline = hw_profile_of_outline(&outline);
	hw_cleanup(hw_profile_destroyp) struct hw_profile *profile = read_segments(&run);
	hw_keep_large_tables_apart();
	if (run.has_changed)
		return hw_error_new("%s changed while it was being read; try again", path);
	*ret = hw_move(profile);
	return NULL;
}
