#include "profile/load.h"

#include "base/clock.h"
#include "base/progress.h"
#include "base/workers.h"
#include "profile/build.h"
#include "profile/job/merge.h"
#include "result/ranks.h"
#include "result/series.h"

/** With the slices around it and a view's sums, a sample can take 300 bytes. */
enum { MOST_SAMPLES = 2500000 };
#define LONGEST_TICK_NS (10 * HW_MS)

struct loader {
	const struct hw_job *job;
	enum hw_read_extent extent;
	const struct hw_naming_options *naming;
	const struct hw_result *whole; ///< If the ranks are parts of one file.
	uint32_t stride;	       ///< One sample in so many is kept.
	uint64_t elapsed_ns;
	struct hw_merger merger;
	struct hw_error *err;
};

struct loaded {
	struct hw_profile *profile;
	struct hw_error *err;
};

/** Leaves what a recording at a lower rate would have had. Ranks take turns to go first. */
static void thin_samples(struct hw_result *result, uint32_t stride, size_t rank)
{
	HW_AUTO_FREE uint32_t *seen = hw_new_array(uint32_t, 2 * result->threads.count);
	uint64_t period_ns = hw_find_period_ns(result) * stride;
	size_t kept = 0;
	hw_vec_each(sample, &result->samples) {
		// The timer is held to the kernel's tick, and may be slow enough already.
		bool is_timed = sample->source == HW_SAMPLED_KERNEL_TIMER ||
				sample->source == HW_SAMPLED_PYTHON;
		if (sample->source == HW_SAMPLED_PERF && sample->period_ns < period_ns / stride)
			continue; // A finer clock's.
		uint64_t step = is_timed ? HW_MAX(period_ns / LONGEST_TICK_NS, 1) : stride;
		if ((++seen[2 * sample->thread + is_timed] + rank) % step)
			continue;
		sample->period_ns = (uint32_t)HW_MIN(sample->period_ns * step, UINT32_MAX);
		result->samples.at[kept++] = *sample;
	}
	result->samples.count = kept;
	hw_result_set_number(result, HW_FACT_PERIOD, period_ns);
}

static void choose_stride(struct loader *loader, struct hw_job *job)
{
	uint64_t period_ns = hw_find_period_ns(&job->facts);
	uint64_t stride = job->busy_ns / period_ns / MOST_SAMPLES + 1;
	loader->stride = (uint32_t)HW_MIN(stride, HW_SECOND / period_ns);
	if (loader->stride == 1)
		return;
	hw_result_set_number(&job->facts, HW_FACT_RATE,
			     hw_result_number(&job->facts, HW_FACT_RATE) / loader->stride);
	hw_result_warn(&job->facts,
		       "To fit in memory, this uses one sample in %u. A rank's file, read by "
		       "itself with -r, has them all.",
		       loader->stride);
}

static struct hw_error *read_rank(const struct loader *loader, size_t index, struct hw_result *ret)
{
	const struct hw_rank *rank = &loader->job->ranks.at[index];
	struct hw_error *err = hw_result_read(ret, rank->path, loader->extent);
	if (err)
		return err;
	// It may have grown since the survey.
	hw_result_set_number(ret, HW_FACT_RECORDED_UNTIL,
			     HW_MIN(hw_result_number(ret, HW_FACT_RECORDED_UNTIL),
				    loader->elapsed_ns - rank->begin_ns));
	if (loader->stride > 1)
		thin_samples(ret, loader->stride, index);
	hw_name_locations(ret, loader->naming);
	return NULL;
}

static void *weigh_rank(void *context, size_t index)
{
	const struct loader *loader = context;
	struct loaded *loaded = hw_new(struct loaded);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	if (loader->whole)
		hw_extract_rank(loader->whole, loader->job, index, &result);
	else
		loaded->err = read_rank(loader, index, &result);
	if (!loaded->err)
		loaded->profile = hw_profile_create(&result);
	return loaded;
}

static void merge_rank(void *context, size_t index, void *made)
{
	struct loader *loader = context;
	HW_AUTO_FREE struct loaded *loaded = made;
	if (loaded->profile)
		hw_merger_add(&loader->merger, &loader->job->ranks.at[index], loaded->profile);
	else if (!loader->err)
		loader->err = hw_move(loaded->err);
	hw_profile_destroy(loaded->profile);
	hw_error_destroy(loaded->err);
	hw_progress_begin("merging the ranks", loader->job->ranks.count); // Naming may have cut in.
	hw_progress_add(index + 1);
}

static struct hw_profile *merge_ranks(struct loader *loader, struct hw_job *job)
{
	loader->job = job;
	loader->elapsed_ns = hw_result_number(&job->facts, HW_FACT_RECORDED_UNTIL);
	hw_merger_init(&loader->merger, job);
	hw_work_in_order(job->ranks.count, weigh_rank, merge_rank, loader);
	return hw_merger_finish(&loader->merger);
}

static struct hw_error *load_folder(const char *path, enum hw_read_extent extent,
				    const struct hw_naming_options *naming, struct hw_profile **ret)
{
	hw_cleanup(hw_job_deinit) struct hw_job job = {0};
	struct hw_error *err = hw_job_survey(&job, path);
	if (err)
		return err;
	struct loader loader = {.extent = extent, .naming = naming};
	choose_stride(&loader, &job);
	hw_cleanup(hw_profile_destroyp) struct hw_profile *profile = merge_ranks(&loader, &job);
	if (!loader.err)
		*ret = hw_move(profile);
	return loader.err;
}

struct hw_profile *hw_profile_of_run(struct hw_result *result)
{
	hw_cleanup(hw_job_deinit) struct hw_job job = {0};
	if (!hw_find_job(result, &job))
		return hw_profile_create(result);
	hw_result_spell_out_repeats(result);
	struct hw_profile *profile = merge_ranks(&(struct loader){.whole = result}, &job);
	profile->lost /= profile->rank_count; // Each rank has had all the losses.
	hw_result_deinit(result);
	return profile;
}

struct hw_error *hw_profile_load_as(const char *path, const struct hw_reading_plan *plan,
				    struct hw_profile **ret)
{
	hw_progress_begin("reading the result", 0);
	hw_keep_large_tables_apart();
	HW_AUTO_FREE char *file = hw_result_at(path);
	bool is_series = hw_is_series(file);
	if (hw_is_folder(file) && !is_series)
		return load_folder(path, plan->extent, plan->naming, ret);
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	struct hw_profile *in_segments = NULL;
	struct hw_error *err = is_series ? hw_series_read(&result, file, plan->extent)
					 : hw_read_within_memory(file, plan, &result, &in_segments);
	if (err)
		return err;
	if (in_segments) {
		*ret = in_segments;
		return NULL;
	}
	hw_name_locations(&result, plan->naming);
	hw_progress_begin("weighing the samples", 0);
	*ret = hw_profile_of_run(&result);
	return NULL;
}

struct hw_error *hw_profile_load(const char *path, enum hw_read_extent extent,
				 const struct hw_naming_options *naming, struct hw_profile **ret)
{
	return hw_profile_load_as(
		path, &(struct hw_reading_plan){extent, naming, .detail = HW_WHOLE_TIMELINE}, ret);
}
