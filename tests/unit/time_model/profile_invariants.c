/** @file No time is invented, however little of a run the recorder saw. */
#include "timeline.h"

enum { CORES = 2, LONGEST_MS = 120 };

/** What a thread has done so far. */
struct truth {
	struct hw_reading_row totals;
	uint64_t block_at_ms, unread_from_ms; ///< It blocks for good; the recorder stops looking.
	bool is_on_cpu;
};

static void play_millisecond(struct truth *truth, uint32_t thread, uint64_t ms, bool has_cpu,
			     bool is_timer)
{
	struct hw_reading_row *totals = &truth->totals;
	bool is_blocked = ms >= truth->block_at_ms;
	timeline.actors[thread].now = ms * HW_MS;
	totals->waits = is_blocked;
	totals->runs += has_cpu && !truth->is_on_cpu;
	totals->cpu_ns += has_cpu * HW_MS;
	totals->delay_ns += (!has_cpu && !is_blocked) * HW_MS;
	totals->time = (ms + 1) * HW_MS;
	totals->thread = thread;
	totals->kind = is_blocked ? HW_READ_BLOCKED : HW_READ_RUNNABLE;
	if (is_timer && ms < truth->unread_from_ms)
		hw_vec_push(&timeline.result.readings, *totals);
	else if (!is_timer && has_cpu)
		work(thread, 1, "main f");
	else if (!is_timer && truth->is_on_cpu)
		switch_to(thread, is_blocked ? HW_SWITCH_BLOCKED : HW_SWITCH_PREEMPTED);
	truth->is_on_cpu = has_cpu;
}

struct run {
	double end_ms, cpu_ms;
};

/** Threads take turns on the cores until their process ends, and is reaped at once or late. */
static struct run play(uint64_t seed, bool is_timer)
{
	end_timeline(NULL);
	begin_timeline(NULL);
	struct hw_result *result = &timeline.result;
	uint32_t count = 1 + (uint32_t)random_below(&seed, MAX_ACTORS);
	uint64_t end_ms = 1 + random_below(&seed, LONGEST_MS), cpu_ms = 0;
	struct truth truths[MAX_ACTORS] = {0};
	for (uint32_t id = 0; id < count; id++) {
		if (id != MAIN)
			spawn(MAIN, "main", "worker");
		truths[id].block_at_ms =
			random_below(&seed, random_below(&seed, 2) ? 3 : 2 * end_ms);
		truths[id].unread_from_ms = random_below(&seed, 2 * end_ms);
	}
	for (uint64_t ms = 0; ms < end_ms; ms++) {
		uint32_t first = (uint32_t)random_below(&seed, count), free_cores = CORES;
		for (uint32_t i = 0; i < count; i++) {
			uint32_t id = (first + i) % count;
			bool has_cpu = free_cores && ms < truths[id].block_at_ms;
			free_cores -= has_cpu;
			cpu_ms += has_cpu;
			play_millisecond(&truths[id], id, ms, has_cpu, is_timer);
		}
	}
	for (uint32_t id = 0; id < count; id++) {
		timeline.actors[id].now = end_ms * HW_MS;
		add_event(id, HW_EVENT_EXIT, NULL, HW_NONE);
	}
	uint64_t away_ms = random_below(&seed, 2) * random_below(&seed, 2000);
	timeline.actors[count - 1].now += away_ms * HW_MS;
	add_event(count - 1, away_ms ? HW_EVENT_REAPED_LATE : HW_EVENT_REAPED, NULL, HW_NONE);
	hw_result_set_number(result, HW_FACT_CPUS, CORES);
	hw_result_set_number(result, HW_FACT_STATES_ESTIMATED, is_timer);
	hw_result_set_number(result, HW_FACT_CPU_TOTAL, cpu_ms * HW_MS);
	weigh();
	return (struct run){(double)end_ms, (double)cpu_ms};
}

static void cpu_time_is_the_kernels_count_and_fits_on_the_cores(void **state)
{
	for (uint64_t seed = 0; seed < 400; seed++) {
		struct run run = play(seed / 2, seed % 2);
		assert_ms((double)timeline.profile->cpu_total_ns / 1e6, run.cpu_ms);
		assert_true(fabs(own_ms(NULL, HW_RUNNING) - run.cpu_ms) < 1e-3);
		assert_true(own_ms(NULL, HW_RUNNING) <= CORES * run.end_ms + 1e-3);
	}
}

static void no_time_after_the_end_is_the_programs(void **state)
{
	for (uint64_t seed = 0; seed < 400; seed++) {
		struct run run = play(seed / 2, seed % 2);
		const struct hw_profile *profile = timeline.profile;
		hw_vec_each(thread, &profile->threads)
			assert_ms((double)thread->end / 1e6, run.end_ms);
		for (size_t id = 0; id < hw_slices_count(&profile->slices); id++) {
			const struct hw_slice *slice = hw_slices_get(&profile->slices, id);
			if (slice->end > ns_of(run.end_ms))
				assert_true(slice->thread_ns == 0 &&
					    profile->calls.nodes.at[slice->node].function ==
						    HW_PSEUDO_UNRECORDED);
		}
		assert_int_equal(has_warning("may have taken that much less"),
				 profile->elapsed_ns > ns_of(run.end_ms + 20));
	}
}

/** Of the samples from `first` on, one in `stride` keeps its stack. */
static void thin(size_t first, size_t stride)
{
	uint32_t no_stack = stack_of("?");
	for (size_t i = first; i < timeline.result.samples.count; i++) {
		struct hw_sample_row *sample = &timeline.result.samples.at[i];
		if ((i - first) % stride != stride / 2)
			*sample = (struct hw_sample_row){sample->time, sample->thread, no_stack,
							 sample->period_ns,
							 .source = HW_SAMPLED_THINNED};
	}
}

static void thinning_moves_no_time_to_the_kernel_or_to_unthinned_code(void **state)
{
	work(MAIN, 40, "main f");
	work(MAIN, 10, NULL);
	work(MAIN, 1, "main g");
	work(MAIN, 45, "main g");
	work(MAIN, 90, "main h");
	thin(41, 9);
	assert_int_equal(weigh()->sample_count, 41 + 15);
	assert_ms(own_ms("f", HW_RUNNING), 40);
	assert_ms(own_ms("[kernel]", HW_RUNNING), 10);
	assert_ms(own_ms("g", HW_RUNNING), 46);
	assert_ms(own_ms("h", HW_RUNNING), 90);
	assert_true(has_warning("left out 68%") && timeline.profile->complete_stacks == 1);
}

static void a_thinned_sample_far_from_any_stack_is_unrecorded(void **state)
{
	work(MAIN, 10, "main f");
	work(MAIN, 100, "main g");
	thin(10, 1000);
	weigh();
	assert_ms(own_ms("[unrecorded]", HW_RUNNING), 36);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(cpu_time_is_the_kernels_count_and_fits_on_the_cores),
		timeline_test(no_time_after_the_end_is_the_programs),
		timeline_test(thinning_moves_no_time_to_the_kernel_or_to_unthinned_code),
		timeline_test(a_thinned_sample_far_from_any_stack_is_unrecorded),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
