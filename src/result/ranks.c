#include "result/ranks.h"

#include "base/clock.h"
#include "base/sort.h"
#include "base/text/phrases.h"

uint32_t *hw_ranks_of_processes(const struct hw_result *result)
{
	uint32_t *ranks = hw_new_ids(result->processes.count);
	hw_vec_each(fact, &result->facts) {
		uint64_t process = fact->key == HW_FACT_RANK ? 0 : fact->number >> 32;
		if ((fact->key == HW_FACT_RANK || fact->key == HW_FACT_PROCESS_RANK) &&
		    process < result->processes.count && (uint32_t)fact->number < HW_MOST_RANKS)
			ranks[process] = (uint32_t)fact->number;
	}
	for (size_t id = 0; id < result->processes.count; id++)
		if (ranks[id] == HW_NONE && result->processes.at[id].parent != HW_NONE)
			ranks[id] = ranks[result->processes.at[id].parent];
	return ranks;
}

uint64_t hw_end_of_rank(const struct hw_result *whole, const uint32_t *ranks, uint32_t number)
{
	uint64_t until = hw_result_number(whole, HW_FACT_RECORDED_UNTIL), end = 0;
	HW_AUTO_FREE uint64_t *exits = hw_new_array(uint64_t, whole->threads.count);
	hw_vec_each(event, &whole->events)
		if (event->kind == HW_EVENT_EXIT || event->kind == HW_EVENT_ESCAPE)
			exits[event->thread] = HW_MIN(event->time, until);
	for (size_t id = 0; id < whole->threads.count; id++) {
		uint32_t rank = ranks[whole->threads.at[id].process];
		if (number == HW_NONE ? rank != HW_NONE : rank == number)
			end = HW_MAX(end, exits[id] ? exits[id] : until);
	}
	return end;
}

/** A script may do much besides starting a job, and none of that must be hidden. */
static bool is_mostly_ranks(struct hw_result *whole, const uint32_t *ranks)
{
	double ns[2] = {0};
	hw_vec_each(sample, &whole->samples)
		ns[ranks[whole->threads.at[sample->thread].process] != HW_NONE] +=
			sample->period_ns;
	if (ns[false] < (double)HW_SECOND / 2 || ns[false] < ns[true] / 4)
		return true;
	hw_result_warn(
		whole,
		"%s of the CPU time is outside MPI ranks, so this is read as an ordinary run, and "
		"wall is not per rank. To see the job alone, start hotwait inside mpirun.",
		hw_percent(ns[false], ns[false] + ns[true]).text);
	return false;
}

static void describe_job(const struct hw_result *whole, uint64_t begin, uint64_t end,
			 struct hw_result *facts)
{
	hw_vec_each(fact, &whole->facts)
		hw_result_copy_fact(facts, whole, fact);
	facts->truncated = whole->truncated;
	hw_result_set_number(facts, HW_FACT_STARTED,
			     hw_result_number(whole, HW_FACT_STARTED) + begin);
	hw_result_set_number(facts, HW_FACT_RECORDED_UNTIL, hw_ns_since(begin, end));
	uint64_t rest_ns = hw_ns_since(hw_ns_since(begin, end),
				       hw_result_number(whole, HW_FACT_RECORDED_UNTIL));
	if (rest_ns > HW_SECOND / 2 && rest_ns > hw_ns_since(begin, end) / 20)
		hw_result_warn(facts,
			       "The command took another %s before the first rank began or after "
			       "the last ended, which is left out.",
			       hw_duration_ns((double)rest_ns).text);
}

bool hw_find_job(struct hw_result *whole, struct hw_job *ret)
{
	if (!hw_result_fact(whole, HW_FACT_PROCESS_RANK))
		return false;
	HW_AUTO_FREE uint32_t *ranks = hw_ranks_of_processes(whole);
	HW_AUTO_FREE hw_keyed_ids threads = {0};
	uint64_t begin = UINT64_MAX, end = hw_end_of_rank(whole, ranks, HW_NONE);
	for (uint32_t id = 0; id < whole->threads.count; id++) {
		const struct hw_thread_row *thread = &whole->threads.at[id];
		if (ranks[thread->process] == HW_NONE)
			continue;
		hw_vec_push(&threads, (struct hw_keyed_id){ranks[thread->process], id});
		begin = HW_MIN(begin, thread->time);
	}
	if (begin >= end || end > HW_LONGEST_NS || !is_mostly_ranks(whole, ranks))
		return false;
	hw_sort_by_key(&threads);
	for (size_t first = 0; first < threads.count; first = hw_end_of_run(&threads, first)) {
		uint64_t time = whole->threads.at[threads.at[first].id].time;
		hw_vec_push(&ret->ranks, (struct hw_rank){.number = (uint32_t)threads.at[first].key,
							  .begin_ns = HW_MIN(time, end) - begin});
	}
	describe_job(whole, begin, end, &ret->facts);
	return true;
}
