/** @file The cores that count, and the cause that the summary gives for queueing. */
#include "profile/model/cores.h"
#include "views.h"

static void allow(uint64_t cpus, double quota)
{
	hw_result_set_number(&timeline.result, HW_FACT_CPUS, cpus);
	hw_result_set_number(&timeline.result, HW_FACT_QUOTA, ns_of(1000 * quota));
}

static void note(enum hw_note_kind kind, double at_ms, double ms, uint64_t cpus)
{
	hw_vec_push(&timeline.result.notes,
		    (struct hw_note_row){ns_of(at_ms), ns_of(ms), cpus, 0, HW_NONE, HW_NONE,
					 HW_NONE, HW_NONE, (uint8_t)kind});
}

/** For 100 ms, so many threads each run for that long and queue for the rest. */
static void take_turns(uint32_t threads, double running_ms)
{
	while (timeline.result.threads.count < threads)
		spawn(MAIN, "main", "worker");
	for (uint32_t thread = 0; thread < threads; thread++) {
		work(thread, running_ms - 1, "main solve");
		queue(thread, 100 - running_ms);
		work(thread, 1, "main solve");
	}
}

/** The rest of the finding's sentence after "for a CPU", for the run from `from_ms` on. */
static void assert_cause(double from_ms, const char *wanted)
{
	ASK(summary, &hw_summary_view, 0, .by_time = from_ms > 0,
	    .time = {ns_of(from_ms), UINT64_MAX});
	const char *cause = "no finding";
	for (size_t row = 0; row < summary.table.rows.count; row++)
		if (hw_equal(TEXT_AT(summary, row, KIND), "ready"))
			cause = strstr(TEXT_AT(summary, row, TEXT), "CPU") + strlen("CPU");
	const char *prediction = strstr(cause, ". ");
	HW_AUTO_FREE char *sentence =
		strndup(cause, prediction ? (size_t)(prediction + 1 - cause) : SIZE_MAX);
	assert_string_equal(sentence, wanted);
}

#define THROTTLES " throttles them, so more threads would not help."

static void each_cause_is_told_from_the_others(void **state)
{
	static const struct {
		uint32_t cpus, threads;
		double quota, running_ms, idle_ms, throttled_ms;
		const char *cause;
	} cases[] = {
		{2, 2, 0.5, 25, 150, 150, ": a quota of 0.5 cores" THROTTLES},
		{2, 10, 1.5, 15, 50, 50, ": a quota of 1.5 cores" THROTTLES},
		{2, 4, 0, 50, 0, 0, ": more of them want to run than the 2 cores can hold."},
		{2, 4, 3, 50, 0, 0, ": more of them want to run than the 2 cores can hold."},
		{4, 4, 0, 60, 0, 0, ": other programs use 1.6 of the 4 cores."},
		{4, 4, 3, 60, 0, 0, ": other programs use 1.6 of the 4 cores."},
		{1, 1, 0, 40, 0, 0, ": other programs use 60% of their one core."},
		{2, 2, 0, 50, 100, 0, ": they share a core while another is idle."},
		{8, 2, 0, 50, 500, 0, ": they share a core while another is idle."},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		allow(cases[i].cpus, cases[i].quota);
		take_turns(cases[i].threads, cases[i].running_ms);
		note(HW_NOTE_IDLE_CPUS, 100, cases[i].idle_ms, cases[i].cpus);
		note(HW_NOTE_THROTTLED, 100, cases[i].throttled_ms, 0);
		weigh();
		assert_cause(0, cases[i].cause);
		end_timeline(state);
		begin_timeline(state);
	}
}

static void no_cause_is_guessed(void **state)
{
	take_turns(2, 50);
	weigh();
	assert_cause(0, ".");
}

static void the_cause_is_that_of_the_selected_time(void **state)
{
	allow(2, 0);
	take_turns(2, 20);
	note(HW_NOTE_IDLE_CPUS, 100, 0, 2);
	take_turns(2, 50);
	note(HW_NOTE_IDLE_CPUS, 200, 100, 2);
	weigh();
	assert_cause(0, ": other programs use 1.6 of the 2 cores.");
	assert_cause(100, ": they share a core while another is idle.");
}

static double serial_ms(double quota, double usable)
{
	allow(4, quota);
	work(MAIN, 100, "main prepare");
	take_turns(2, 90);
	assert_true(hw_usable_cores(weigh()) == usable && hw_core_quota(timeline.profile) == quota);
	ASK(summary, &hw_summary_view, 0, 0);
	return sum_where(&summary, HW_COLUMN_KIND, "serial", HW_COLUMN_SECONDS);
}

static void serial_code_is_a_finding_under_a_loose_quota(void **state)
{
	assert_ms(serial_ms(6, 4), 100);
}

static void but_not_where_the_quota_has_no_second_core(void **state)
{
	assert_ms(serial_ms(0.5, 0.5), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(each_cause_is_told_from_the_others),
		timeline_test(no_cause_is_guessed),
		timeline_test(the_cause_is_that_of_the_selected_time),
		timeline_test(serial_code_is_a_finding_under_a_loose_quota),
		timeline_test(but_not_where_the_quota_has_no_second_core),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
