/** @file Works out the facts of a job from those of its ranks, and puts the ranks on one clock. */
#include "base/buffer.h"
#include "base/text/strings.h"
#include "base/workers.h"
#include "result/job.h"

struct surveyed {
	struct hw_rank rank;
	struct hw_error *err;
	const char *job, *cpus, *group;
	uint64_t quota, throttled_ns;
	uint32_t host;
	uint64_t started, elapsed_ns, cpu_ns, size, status, signal;
	bool has_status, is_cut;
};

struct host {
	uint64_t started;
	hw_buffer cpus;
};

struct survey {
	struct hw_job *job;
	HW_VEC(struct surveyed) ranks;
	struct hw_interner host_names;
};

static void *read_rank(void *context, size_t index)
{
	struct surveyed *rank = &((struct survey *)context)->ranks.at[index];
	struct hw_result *result = hw_new(struct hw_result);
	rank->err = hw_result_read(result, rank->rank.path, HW_READ_FACTS);
	return result;
}

static void note_rank(void *context, size_t index, void *made)
{
	struct survey *survey = context;
	HW_AUTO_FREE struct hw_result *result = made;
	struct surveyed *rank = &survey->ranks.at[index];
	rank->job = hw_arena_strdup(&survey->job->arena, hw_result_fact_text(result, HW_FACT_RANK));
	rank->cpus =
		hw_arena_strdup(&survey->job->arena, hw_result_fact_text(result, HW_FACT_CPUS));
	rank->group =
		hw_arena_strdup(&survey->job->arena, hw_result_fact_text(result, HW_FACT_QUOTA));
	rank->quota = hw_result_number(result, HW_FACT_QUOTA);
	rank->throttled_ns = hw_result_number(result, HW_FACT_THROTTLED);
	rank->host = hw_intern(&survey->host_names, hw_result_fact_text(result, HW_FACT_HOST));
	rank->started = hw_result_number(result, HW_FACT_STARTED);
	rank->elapsed_ns = HW_MIN(hw_result_number(result, HW_FACT_RECORDED_UNTIL), HW_LONGEST_NS);
	rank->cpu_ns = hw_result_number(result, HW_FACT_CPU_TOTAL);
	rank->size = HW_MIN(hw_result_number(result, HW_FACT_JOB_SIZE), HW_MOST_RANKS);
	rank->has_status = hw_result_fact(result, HW_FACT_EXIT_STATUS);
	rank->status = hw_result_number(result, HW_FACT_EXIT_STATUS);
	rank->signal = hw_result_number(result, HW_FACT_EXIT_SIGNAL);
	rank->is_cut = result->truncated;
	hw_result_deinit(result);
}

static void warn_of(struct hw_job *job, const hw_ids *ranks, const char *fault)
{
	if (!ranks->count)
		return;
	HW_AUTO_FREE char *names = hw_name_ranks(ranks);
	hw_result_warn(&job->facts, "%s %s %s.", names, ranks->count == 1 ? "is" : "are", fault);
}

/** Keeps the readable files of the job that began last, in `ranks`. */
static void keep_newest_job(struct survey *survey, struct surveyed newest)
{
	HW_AUTO_FREE hw_ids unreadable = {0};
	HW_AUTO_FREE hw_ids foreign = {0};
	HW_AUTO_FREE hw_ids missing = {0};
	HW_AUTO_FREE char *cause = NULL;
	size_t kept = 0;
	uint32_t next = 0;
	hw_vec_each(rank, &survey->ranks) {
		for (; next < HW_MIN(rank->rank.number, newest.size); next++)
			hw_vec_push(&missing, next);
		next = rank->rank.number + 1;
		if (rank->err) {
			hw_vec_push(&unreadable, rank->rank.number);
			cause = cause ? cause : hw_format("left out: %s", rank->err->message);
			hw_error_destroy(rank->err);
		} else if (!hw_equal(rank->job, newest.job)) {
			hw_vec_push(&foreign, rank->rank.number);
		} else {
			survey->ranks.at[kept++] = *rank;
		}
	}
	for (; next < newest.size; next++)
		hw_vec_push(&missing, next);
	survey->ranks.count = kept;
	HW_AUTO_FREE char *rest = hw_format("missing, so this covers %zu of the job's %u ranks",
					    kept, (unsigned)newest.size);
	warn_of(survey->job, &missing, rest);
	warn_of(survey->job, &unreadable, cause);
	warn_of(survey->job, &foreign, "from an earlier job, and left out");
}

/** Ranks of one job run at the same time. If hosts' clocks deny that, the clocks are wrong. */
static bool do_clocks_agree(const struct survey *survey)
{
	uint64_t last_start = 0, first_end = UINT64_MAX;
	hw_vec_each(rank, &survey->ranks) {
		last_start = HW_MAX(last_start, rank->started);
		first_end = rank->is_cut ? first_end
					 : HW_MIN(first_end, rank->started + rank->elapsed_ns);
	}
	return last_start <= first_end;
}

static void line_up(struct survey *survey, const struct host *hosts, size_t host_count)
{
	struct hw_job *job = survey->job;
	bool by_clock = host_count == 1 || do_clocks_agree(survey);
	uint64_t started = UINT64_MAX, elapsed_ns = 0;
	hw_vec_each(rank, &survey->ranks)
		started = HW_MIN(started, rank->started);
	hw_vec_each(rank, &survey->ranks) {
		uint64_t origin = by_clock ? started : hosts[rank->host].started;
		rank->rank.begin_ns = HW_MIN(rank->started - origin, HW_LONGEST_NS);
		elapsed_ns = HW_MAX(elapsed_ns, rank->rank.begin_ns + rank->elapsed_ns);
		job->busy_ns += HW_MAX(HW_MIN(rank->cpu_ns, HW_LONGEST_NS), rank->elapsed_ns);
		hw_vec_push(&job->ranks, rank->rank);
	}
	hw_result_set_number(&job->facts, HW_FACT_STARTED, started);
	hw_result_set_number(&job->facts, HW_FACT_RECORDED_UNTIL, elapsed_ns);
	if (host_count > 1)
		hw_result_warn(&job->facts, "The ranks ran on %zu hosts, %s.", host_count,
			       by_clock ? "and are lined up by those hosts' real-time clocks. Any "
					  "error in the clocks shifts their ranks in time"
					: "whose real-time clocks disagree, so they are lined up "
					  "by when each host's first rank began");
}

/** Returns how many CPUs that adds. */
static uint64_t add_cpus(struct host *host, const char *allowed)
{
	uint64_t added = 0;
	hw_vec_extend(&host->cpus, strlen(allowed), 0);
	for (size_t cpu = 0; cpu < host->cpus.count && allowed[cpu]; cpu++) {
		added += allowed[cpu] == '1' && !host->cpus.at[cpu];
		host->cpus.at[cpu] = (char)(host->cpus.at[cpu] || allowed[cpu] == '1');
	}
	return added;
}

static void combine_hosts(struct survey *survey)
{
	struct hw_result *facts = &survey->job->facts;
	HW_AUTO_FREE struct host *hosts = hw_new_array(struct host, survey->host_names.items.count);
	size_t count = 0;
	uint64_t cpus = 0;
	hw_vec_each(rank, &survey->ranks) {
		struct host *host = &hosts[rank->host];
		count += !host->started;
		host->started =
			host->started ? HW_MIN(host->started, rank->started) : rank->started;
		cpus += add_cpus(host, rank->cpus);
	}
	if (cpus)
		hw_result_set_number(facts, HW_FACT_CPUS, cpus);
	if (count > 1) {
		HW_AUTO_FREE char *names = hw_format(
			"%s and %zu more", hw_result_fact_text(facts, HW_FACT_HOST), count - 1);
		hw_result_set_text(facts, HW_FACT_HOST, names);
	}
	line_up(survey, hosts, count);
	for (size_t id = 0; id < survey->host_names.items.count; id++)
		hw_vec_deinit(&hosts[id].cpus);
}

/** Ranks may share a control group or have one each. If one has no quota, nor has the job. */
static void combine_quotas(const struct survey *survey)
{
	hw_cleanup(hw_interner_deinit) struct hw_interner groups = {0};
	uint64_t quota = 0, throttled_ns = 0;
	bool all_have_one = true;
	hw_vec_each(rank, &survey->ranks) {
		HW_AUTO_FREE char *name = hw_format("%u %s", rank->host, rank->group);
		size_t known = groups.items.count;
		all_have_one &= rank->quota > 0;
		if (hw_intern(&groups, name) == known) {
			quota += rank->quota;
			throttled_ns += rank->throttled_ns;
		}
	}
	hw_result_set_number(&survey->job->facts, HW_FACT_QUOTA, all_have_one ? quota : 0);
	hw_result_set_number(&survey->job->facts, HW_FACT_THROTTLED, throttled_ns);
}

/** The job ends as the first rank to fail did, since a launcher then kills the others. */
static void combine_endings(const struct survey *survey)
{
	struct hw_result *facts = &survey->job->facts;
	const struct surveyed *failed = NULL;
	bool all_ended = true;
	hw_vec_each(rank, &survey->ranks) {
		facts->truncated |= rank->is_cut;
		all_ended &= rank->has_status;
		if (rank->status && (!failed || rank->rank.begin_ns + rank->elapsed_ns <
							failed->rank.begin_ns + failed->elapsed_ns))
			failed = rank;
	}
	if (!failed && !all_ended)
		return;
	hw_result_set_number(facts, HW_FACT_EXIT_STATUS, failed ? failed->status : 0);
	hw_result_set_number(facts, HW_FACT_EXIT_SIGNAL, failed ? failed->signal : 0);
	if (failed)
		hw_result_warn(facts, "Rank %u was the first to fail, with status %u.",
			       failed->rank.number, (unsigned)failed->status);
}

/** All ranks are started alike, so the first speaks for how they were recorded. */
static struct hw_error *copy_settings(struct hw_job *job, const char *path)
{
	hw_cleanup(hw_result_deinit) struct hw_result first = {0};
	struct hw_error *err = hw_result_read(&first, path, HW_READ_FACTS);
	hw_vec_each(fact, &first.facts)
		if (fact->key != HW_FACT_WARNING && fact->key != HW_FACT_EXIT_STATUS &&
		    fact->key != HW_FACT_EXIT_SIGNAL)
			hw_result_copy_fact(&job->facts, &first, fact);
	return err;
}

static struct hw_error *combine(struct survey *survey, const char *folder)
{
	const struct surveyed *newest = NULL;
	hw_vec_each(rank, &survey->ranks)
		if (!rank->err && (!newest || rank->started > newest->started))
			newest = rank;
	if (!newest) {
		for (size_t i = 1; i < survey->ranks.count; i++)
			hw_error_destroy(survey->ranks.at[i].err);
		return survey->ranks.count
			       ? survey->ranks.at[0].err
			       : hw_error_new("%s is not a hotwait result, nor a folder of MPI "
					      "ranks' results; `hotwait list` shows those here",
					      folder);
	}
	keep_newest_job(survey, *newest);
	struct hw_error *err = copy_settings(survey->job, survey->ranks.at[0].rank.path);
	combine_hosts(survey);
	combine_quotas(survey);
	combine_endings(survey);
	return err;
}

struct hw_error *hw_job_survey(struct hw_job *job, const char *folder)
{
	HW_AUTO_FREE hw_ranks listed = {0};
	hw_list_ranks(folder, &job->arena, &listed);
	struct survey survey = {.job = job};
	hw_vec_each(rank, &listed)
		hw_vec_push(&survey.ranks, (struct surveyed){.rank = *rank});
	hw_work_in_order(listed.count, read_rank, note_rank, &survey);
	struct hw_error *err = combine(&survey, folder);
	hw_vec_deinit(&survey.ranks);
	hw_interner_deinit(&survey.host_names);
	return err;
}
