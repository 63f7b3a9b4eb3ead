/** @file A run that is read in segments says what it says when read whole (docs/long-runs.md). */
#include "memory_file.h"
#include "views.h"

#include "profile/load.h"
#include "result/schema.h"
#include "result/writer.h"

enum { WORKERS = 3, ROUNDS = 120, CHUNK_MS = 5, LITTLE_MEMORY = 400 * 1000 };

static int stored;

static double ms_of(uint32_t thread)
{
	return (double)timeline.actors[thread].now / 1e6;
}

/** Each worker takes the lock in turn, and then waits for the last at a barrier. */
static void tell_round(uint32_t lock, uint32_t gate, uint64_t *seed)
{
	static const char *const jobs[] = {"run parse", "run parse+scan", "run solve"};
	double free_ms = 0;
	for (uint32_t thread = 1; thread <= WORKERS; thread++) {
		step(thread, random_below(seed, 2) ? "small" : "large");
		work(thread, (double)(1 + random_below(seed, 6)), jobs[random_below(seed, 3)]);
		if (ms_of(thread) < free_ms)
			await(thread, free_ms - ms_of(thread), HW_LOCK_MUTEX, lock,
			      "run post libc:lock");
		work(thread, (double)(1 + random_below(seed, 3)), "run post");
		add_sync(thread, HW_SYNC_RELEASE, HW_LOCK_MUTEX, lock, "run post libc:unlock");
		free_ms = ms_of(thread);
		step(thread, NULL);
	}
	for (uint32_t thread = 1; thread <= WORKERS; thread++)
		await(thread, free_ms - ms_of(thread), HW_LOCK_BARRIER, gate, "run libc:barrier");
}

/** MAIN waits all along, and a ticker naps for many segments at a time. */
static void tell_run(uint64_t seed)
{
	uint32_t lock = new_object("ledger"), gate = new_object("gate");
	work(MAIN, 30, "main load");
	for (int i = 0; i < WORKERS; i++)
		spawn(MAIN, "main", "run");
	uint32_t ticker = spawn(MAIN, "main", "tick");
	for (int round = 0; round < ROUNDS; round++)
		tell_round(lock, gate, &seed);
	for (int i = 0; i < 3; i++) {
		block(ticker, (double)(100 + random_below(&seed, 200)), HW_WAIT_SLEEP,
		      "tick libc:usleep");
		work(ticker, 2, "tick");
	}
	for (uint32_t thread = 1; thread <= ticker; thread++)
		leave(thread);
	join(MAIN, WORKERS, ms_of(WORKERS) - ms_of(MAIN), "main libc:join");
	work(MAIN, 20, "main save");
	leave(MAIN);
	hw_result_set_number(&timeline.result, HW_FACT_RECORDED_UNTIL, timeline.actors[MAIN].now);
}

/** As a recorder would: a chunk for each few milliseconds. */
static void store(void)
{
	struct hw_result *result = &timeline.result;
	hw_cleanup(hw_result_deinit) struct hw_result all = {0};
#define EACH_TABLE(apply) apply(switches) apply(samples) apply(catches) apply(syncs)
#define TAKE(table)                \
	all.table = result->table; \
	memset(&result->table, 0, sizeof(result->table));
#define GIVE_BACK(table)                                            \
	hw_vec_each(row, &all.table)                                \
		if (row->time / ns_of(CHUNK_MS) == (uint64_t)chunk) \
			hw_vec_push(&result->table, *row);
	EACH_TABLE(TAKE)
	stored = memfd_create("result", MFD_CLOEXEC);
	struct hw_writer *writer = hw_writer_create(stored, result);
	for (int chunk = 0; chunk * CHUNK_MS <= ms_of(MAIN); chunk++) {
		EACH_TABLE(GIVE_BACK)
		hw_writer_flush(writer);
	}
	assert_ok(hw_writer_finish(writer));
	hw_writer_destroy(writer);
}

static void record(uint64_t seed)
{
	end_timeline(NULL);
	begin_timeline(NULL);
	if (stored)
		close(stored);
	tell_run(seed);
	store();
}

static struct hw_profile *load(uint64_t memory, const struct hw_filters *filters)
{
	HW_AUTO_FREE char *path = path_of(stored);
	struct hw_reading_plan plan = {HW_READ_ALL, &(struct hw_naming_options){0}, HW_TOTALS,
				       filters, memory};
	struct hw_profile *profile;
	assert_ok(hw_profile_load_as(path, &plan, &profile));
	return profile;
}

static const struct comparison {
	const struct hw_view *view;
	unsigned group_by;
	enum hw_column_id key;
	size_t count;
	enum hw_column_id figures[8];
} comparisons[] = {
	{&hw_functions_view,
	 0,
	 HW_COLUMN_FUNCTION,
	 6,
	 {HW_COLUMN_WALL, HW_COLUMN_WALL_SELF, HW_COLUMN_CPU, HW_COLUMN_WAIT, HW_COLUMN_SAMPLES,
	  HW_COLUMN_THREAD_MAX}},
	{&hw_threads_view,
	 0,
	 HW_COLUMN_THREAD,
	 4,
	 {HW_COLUMN_WALL, HW_COLUMN_CPU, HW_COLUMN_READY, HW_COLUMN_WAIT}},
	{&hw_waits_view, 0, HW_COLUMN_FUNCTION, 2, {HW_COLUMN_WALL, HW_COLUMN_WAIT}},
	{&hw_locks_view,
	 0,
	 HW_COLUMN_LOCK,
	 3,
	 {HW_COLUMN_WAITED, HW_COLUMN_LOCK_WAITS, HW_COLUMN_MAX_WAITED}},
	{&hw_locks_view,
	 1U << HW_BY_HOLDER,
	 HW_COLUMN_HOLDER,
	 2,
	 {HW_COLUMN_WAITED, HW_COLUMN_MAX_WAITED}},
	{&hw_regions_view,
	 0,
	 HW_COLUMN_REGION,
	 4,
	 {HW_COLUMN_COUNT_OF, HW_COLUMN_TOTAL, HW_COLUMN_IMBALANCE, HW_COLUMN_BARRIER_WAIT}},
	{&hw_tasks_view,
	 0,
	 HW_COLUMN_TASK,
	 4,
	 {HW_COLUMN_COUNT_OF, HW_COLUMN_TOTAL, HW_COLUMN_WALL, HW_COLUMN_CPU}},
};

/** Only the whole run tells where the critical path enters a part of it. */
static const struct comparison critical_path = {&hw_functions_view,
						0,
						HW_COLUMN_FUNCTION,
						2,
						{HW_COLUMN_CRITICAL, HW_COLUMN_CRITICAL_SELF}};

/** A sample stands for the time around it, so part of a period can change hands at a cut. */
static double tolerance_ms(enum hw_column_id column)
{
	static const enum hw_column_id sampled[] = {HW_COLUMN_WALL,	HW_COLUMN_WALL_SELF,
						    HW_COLUMN_CPU,	HW_COLUMN_THREAD_MAX,
						    HW_COLUMN_CRITICAL, HW_COLUMN_CRITICAL_SELF};
	for (size_t i = 0; i < HW_COUNT(sampled); i++)
		if (column == sampled[i])
			return 1;
	return 1e-3;
}

static void assert_same_rows(const struct comparison *comparison, const struct answer *whole,
			     const struct answer *other)
{
	for (size_t row = 0; row < other->table.rows.count; row++)
		for (size_t i = 0; i < comparison->count; i++) {
			const char *name = hw_table_text(&other->table, row, comparison->key);
			enum hw_column_id column = comparison->figures[i];
			double expected = sum_where(whole, comparison->key, name, column);
			double actual = sum_where(other, comparison->key, name, column);
			if (!(fabs(actual - expected) < tolerance_ms(column)))
				fail_msg("%s: %s of %s is %f, not %f", comparison->view->name,
					 hw_columns[column].name, name, actual, expected);
		}
	assert_int_equal(other->table.rows.count, whole->table.rows.count);
}

static void compare(const struct comparison *comparison, struct hw_filters filters,
		    bool is_condensed)
{
	hw_view_prepare_filters(comparison->view, comparison->group_by, &filters);
	hw_cleanup(hw_profile_destroyp) struct hw_profile *all = load(HW_USUAL_MEMORY, &filters);
	hw_cleanup(hw_profile_destroyp) struct hw_profile *parts = load(LITTLE_MEMORY, &filters);
	assert_null(all->condensed);
	assert_int_equal(parts->condensed != NULL, is_condensed);
	assert_non_null(
		strstr(*hw_profile_warnings(parts)->at,
		       is_condensed ? "this run is condensed" : "Only the time that --time"));
	hw_cleanup(forget) struct answer whole = {.filters = filters};
	hw_cleanup(forget) struct answer other = {.filters = filters};
	timeline.profile = all;
	ask(&whole, comparison->view, comparison->group_by);
	timeline.profile = parts;
	ask(&other, comparison->view, comparison->group_by);
	timeline.profile = NULL;
	assert_same_rows(comparison, &whole, &other);
}

static void assert_same_reports(struct hw_filters filters, bool is_condensed)
{
	for (size_t i = 0; i < HW_COUNT(comparisons); i++)
		compare(&comparisons[i], filters, is_condensed);
	if (!filters.by_time)
		compare(&critical_path, filters, is_condensed);
}

static void a_condensed_run_has_the_same_totals(void **state)
{
	for (uint64_t seed = 0; seed < 2; seed++) {
		record(seed);
		assert_same_reports((struct hw_filters){0}, true);
		timeline.profile = load(LITTLE_MEMORY, &(struct hw_filters){0});
		ASK(threads, &hw_threads_view, 0);
		assert_true(fabs(FIGURE(threads, NULL, WALL) - ms_of(MAIN)) < 1e-3);
		assert_true(fabs(FIGURE(threads, NULL, CPU) - FIGURE(threads, NULL, SAMPLES)) <
			    1e-3);
	}
}

static void filters_select_the_same_from_a_condensed_run(void **state)
{
	record(4);
	assert_same_reports(
		(struct hw_filters){.functions = NAMED("post"), .excluded_threads = NAMED("102")},
		true);
	assert_same_reports((struct hw_filters){.tasks = NAMED("large")}, true);
	assert_same_reports((struct hw_filters){.regions = NAMED("gate")}, true);
	assert_same_reports((struct hw_filters){.by_working = true, .working = 2}, true);
}

static void a_short_range_is_read_in_detail_and_a_long_one_condensed(void **state)
{
	record(5);
	for (uint64_t begin_ms = 0; begin_ms < 1000; begin_ms += 411)
		assert_same_reports(
			(struct hw_filters){.by_time = true,
					    .time = {begin_ms * HW_MS, (begin_ms + 90) * HW_MS}},
			false);
	assert_same_reports(
		(struct hw_filters){.by_time = true, .time = {50 * HW_MS, 1050 * HW_MS}}, true);
}

static void what_needs_each_event_is_unknown(void **state)
{
	record(6);
	timeline.profile = load(LITTLE_MEMORY, &(struct hw_filters){0});
	ASK(functions, &hw_functions_view, 0);
	assert_string_equal(TEXT_AT(functions, 0, FUNCTION), "post");
	assert_false(hw_table_cell(&functions.table, 0, HW_COLUMN_ELAPSED).is_set);
	assert_ms(FIGURE(functions, "load", ELAPSED), 30); // One thread cannot overlap itself.
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_condensed_run_has_the_same_totals),
		timeline_test(filters_select_the_same_from_a_condensed_run),
		timeline_test(a_short_range_is_read_in_detail_and_a_long_one_condensed),
		timeline_test(what_needs_each_event_is_unknown),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
