/** @file Runs the command of each kind of finding, and looks for the finding's figures in it. */
#include "base/text/phrases.h"
#include "cli/commands/report.h"
#include "cli/common/request.h"
#include "profile/load.h"
#include "report/listing.h"
#include "report/text.h"
#include "views.h"

/** In place, as a shell would. No word here holds a quote. */
static void split(char *command, hw_texts *ret)
{
	for (char *at = command; *at;) {
		bool is_quoted = *at == '\'';
		hw_vec_push(ret, at += is_quoted);
		at += strcspn(at, is_quoted ? "'" : " ");
		if (*at)
			*at++ = '\0';
		at += *at == ' ';
	}
	hw_vec_push(ret, NULL);
}

/** What the command prints, as one line. The caller frees it. */
static char *output_of(const char *command)
{
	HW_AUTO_FREE char *copy = hw_strdup(command + strlen("hotwait report "));
	HW_AUTO_FREE hw_texts words = {0};
	split(copy, &words);
	hw_cleanup(hw_request_deinit) struct hw_request request = {0};
	assert_ok(hw_options_parse(hw_report_options, (char **)words.at, HW_OPTIONS_ANYWHERE,
				   &request, &request.arguments));
	assert_ok(hw_request_take_words(&request, &hw_report_definition, NULL));
	assert_ok(hw_request_complete(&request, &hw_table_formats));
	hw_cleanup(forget) struct answer answer = {.filters = request.input.filters};
	ask(&answer, request.report.view, request.group_by);
	request.report.query = &answer.query;
	request.report.table = &answer.table;
	char *text;
	size_t size;
	struct hw_terminal terminal = {.file = open_memstream(&text, &size), .width = 160};
	(answer.table.is_listing ? hw_write_listing : hw_write_text)(&request.report, &terminal);
	fclose(terminal.file);
	for (char *at = text; (at = strchr(at, '\n'));)
		*at = ' ';
	return text;
}

/** As in a sentence, or as in a column. */
static bool shows(const char *output, double ms)
{
	HW_AUTO_FREE char *phrase = hw_format(" %s", hw_duration_ns(ms * 1e6).text);
	HW_AUTO_FREE char *cell = hw_format(" %.3f ", ms / 1000);
	return strstr(output, phrase) || strstr(output, cell);
}

/** The first finding of that kind says `ms`, and so does its command. */
static void check_under(const struct hw_filters *filters, const char *kind, double ms)
{
	hw_cleanup(forget) struct answer summary = {.filters = *filters};
	ask(&summary, &hw_summary_view, 0);
	for (size_t row = 0; row < summary.table.rows.count; row++) {
		if (!hw_equal(TEXT_AT(summary, row, KIND), kind))
			continue;
		HW_AUTO_FREE char *text = hw_format(" %s", TEXT_AT(summary, row, TEXT));
		HW_AUTO_FREE char *output = output_of(TEXT_AT(summary, row, COMMAND));
		if (!shows(text, ms) || !shows(output, ms))
			fail_msg("%g ms:%s\n%s\n%s", ms, text, TEXT_AT(summary, row, COMMAND),
				 output);
		return;
	}
	fail_msg("no finding is of the kind %s", kind);
}

static void check(const char *kind, double ms)
{
	check_under(&(struct hw_filters){0}, kind, ms);
}

static void a_function_that_is_serial_only_in_part(void **state)
{
	uint32_t helper = spawn(MAIN, "main", "helper");
	work(helper, 14, "helper assist");
	leave(helper);
	work(MAIN, 14, "main solve");
	work(MAIN, 37, "main solve");
	weigh();
	check("serial", 37);
}

static void a_function_that_waits_too(void **state)
{
	work(MAIN, 31, "main load");
	block(MAIN, 12, HW_WAIT_FILE, "main load libc:read");
	work(MAIN, 7, "main load parse");
	weigh();
	check("function", 31);
	check("wait", 12);
}

static void a_library_function_that_enters_the_kernel(void **state)
{
	work(MAIN, 17, "main a libc:malloc");
	work(MAIN, 14, "main b libc:malloc");
	work_in_kernel(MAIN, 9, "main b libc:malloc");
	weigh();
	check("function", 31);
}

static void a_function_under_a_filter_on_its_caller(void **state)
{
	work(MAIN, 23, "main load parse");
	work(MAIN, 11, "main reload parse");
	weigh();
	check_under(&(struct hw_filters){.functions = NAMED("load")}, "function", 23);
}

static void one_call_that_waits_for_several_files(void **state)
{
	static const char *const paths[] = {"/a", "/b"};
	for (size_t i = 0; i < HW_COUNT(paths); i++) {
		uint32_t path = hw_result_add_text(&timeline.result, paths[i]);
		block(MAIN, i ? 13 : 21, HW_WAIT_FILE, "main load@4 libc:read")->path = path;
		work(MAIN, 1, "main");
	}
	block(MAIN, 5, HW_WAIT_SLEEP, "main load@7 libc:usleep");
	work(MAIN, 1, "main");
	weigh();
	check("wait", 34);
}

static void uneven_threads(void **state)
{
	uint32_t busy = spawn(MAIN, "main@7", "pool"), idle = spawn(MAIN, "main@7", "pool");
	work(busy, 91, "pool compress");
	work(idle, 23, "pool compress");
	await(idle, 68, HW_LOCK_CONDITION, new_object("jobs"), "pool libc:pthread_cond_wait");
	leave(busy);
	leave(idle);
	join(MAIN, busy, 91, "main@9 libc:pthread_join");
	join(MAIN, idle, 0, NULL);
	weigh();
	check("imbalance", 68);
	check("imbalance", 91);
	check("imbalance", 57);
}

static void meet(uint32_t helper, uint32_t barrier, double main_ms, double helper_ms)
{
	double last_ms = HW_MAX(main_ms, helper_ms) + 1; // Waking up takes a moment.
	work(MAIN, main_ms, "main step");
	await(MAIN, last_ms - main_ms, HW_LOCK_BARRIER, barrier, "main libc:pthread_barrier_wait");
	work(helper, helper_ms, "helper step");
	await(helper, last_ms - helper_ms, HW_LOCK_BARRIER, barrier,
	      "helper libc:pthread_barrier_wait");
}

/** One thread works alone inside the phases too, and none works during the sleep. */
static void uneven_phases_and_the_time_after_them(void **state)
{
	uint32_t barrier = new_object("phase"), helper = spawn(MAIN, "main", "helper");
	for (int phase = 0; phase < 6; phase++)
		meet(helper, barrier, 2, 9);
	leave(helper);
	work(MAIN, 16, "main report");
	block(MAIN, 13, HW_WAIT_SLEEP, "main libc:usleep");
	work(MAIN, 2, "main report");
	weigh();
	check("imbalance", 42);
	check("outside", 32);
}

static void slow_instances(void **state)
{
	uint32_t barrier = new_object("phase"), helper = spawn(MAIN, "main", "helper");
	for (int phase = 0; phase < 9; phase++) {
		double ms = phase == 3 ? 27 : phase == 6 ? 19 : 4;
		meet(helper, barrier, ms, ms);
	}
	weigh();
	check("outlier", 38);
	check("outlier", 28);
}

static void a_lock_with_two_holders(void **state)
{
	uint32_t lock = new_object("ledger"), helper = spawn(MAIN, "main", "helper");
	static const char *const holders[] = {"main post libc:pthread_mutex_unlock",
					      "main audit libc:pthread_mutex_unlock"};
	for (size_t i = 0; i < HW_COUNT(holders); i++) {
		work(helper, 1, "helper");
		await(helper, i ? 12 : 25, HW_LOCK_MUTEX, lock, "helper libc:pthread_mutex_lock");
		work(MAIN, i ? 13 : 26, "main");
		add_sync(MAIN, HW_SYNC_RELEASE, HW_LOCK_MUTEX, lock, holders[i]);
	}
	work(helper, 5, "helper");
	weigh();
	check("lock", 37);
}

static void threads_that_queue(void **state)
{
	uint32_t helper = spawn(MAIN, "main", "helper");
	work(MAIN, 10, "main job");
	queue(MAIN, 26);
	work(MAIN, 5, "main job");
	work(helper, 20, "helper job");
	queue(helper, 17);
	work(helper, 4, "helper job");
	weigh();
	check("ready", 43);
}

static void threads_that_poll_in_two_places(void **state)
{
	static const char *const stacks[] = {"worker idle libc:sched_yield",
					     "worker rest libc:sched_yield"};
	work(MAIN, 60, "main assemble");
	for (size_t i = 0; i < HW_COUNT(stacks); i++) {
		uint32_t worker = spawn(MAIN, "main", "worker");
		struct hw_sync_row *row =
			add_sync(worker, HW_SYNC_YIELDS, HW_LOCK_SPINLOCK, HW_NONE, stacks[i]);
		row->ns = ns_of(i ? 18 : 29);
		row->count = 4;
		work(worker, i ? 18 : 29, stacks[i]);
		leave(worker);
	}
	work(MAIN, 40, "main assemble");
	weigh();
	check("spin", 47);
}

static void a_thread_that_sets_the_pace(void **state)
{
	uint32_t job = spawn(MAIN, "main", "background");
	work(job, 50, "background compact");
	leave(job);
	work(MAIN, 44, "main begin");
	work(MAIN, 39, "main finish");
	leave(MAIN);
	weigh();
	check("path", 83);
}

static void a_flat_profile(void **state)
{
	for (int i = 0; i < 40; i++) {
		HW_AUTO_FREE char *stack = hw_format("main part%d leaf%d", i % 7, i / 2);
		work(MAIN, i ? 5 : 8, stack);
	}
	weigh();
	check("spread", 13);
}

/** Each rank works in its turns, and waits for the other in the rest. */
static void run_job(double first_ms, double second_ms)
{
	for (uint32_t rank = 0; rank < 2; rank++) {
		uint32_t thread = launch(MAIN, "solver");
		hw_result_set_number(&timeline.result, HW_FACT_PROCESS_RANK,
				     hw_pair(timeline.result.threads.at[thread].process, rank));
		work(thread, first_ms, rank ? "main MPI_Recv" : "main solve");
		work(thread, second_ms, rank ? "main solve" : "main MPI_Recv");
		work(thread, 6, "main MPI_Recv");
		work(thread, 8, "main solve");
		leave(thread);
	}
	hw_result_set_number(&timeline.result, HW_FACT_RECORDED_UNTIL,
			     ns_of(first_ms + second_ms + 14));
	timeline.profile = hw_profile_of_run(&timeline.result);
}

static void a_slow_rank(void **state)
{
	run_job(4, 62);
	check("rank", 31);
}

static void ranks_that_take_turns(void **state)
{
	run_job(22, 24);
	check("rank", 23);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_function_that_is_serial_only_in_part),
		timeline_test(a_function_that_waits_too),
		timeline_test(a_library_function_that_enters_the_kernel),
		timeline_test(a_function_under_a_filter_on_its_caller),
		timeline_test(one_call_that_waits_for_several_files),
		timeline_test(uneven_threads),
		timeline_test(uneven_phases_and_the_time_after_them),
		timeline_test(slow_instances),
		timeline_test(a_lock_with_two_holders),
		timeline_test(threads_that_queue),
		timeline_test(threads_that_poll_in_two_places),
		timeline_test(a_thread_that_sets_the_pace),
		timeline_test(a_flat_profile),
		timeline_test(a_slow_rank),
		timeline_test(ranks_that_take_turns),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
