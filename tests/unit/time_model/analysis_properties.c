/** @file What holds on every timeline, and that rows which make no sense do no harm. */
#include "views.h"

static const char *const stacks[] = {
	"main f", "main f g", "main g+f libc:read", "main f g f", "worker f", "? g", "libc:exit",
};

static const char *any_stack(uint64_t *seed)
{
	return stacks[random_below(seed, HW_COUNT(stacks))];
}

static double any_ms(uint64_t *seed)
{
	return (double)(1 + random_below(seed, random_below(seed, 2) ? 900 : 12000)) / 1000;
}

/** Any event at all, of which some make sense together. */
static void synchronize(uint32_t thread, uint64_t *seed)
{
	enum hw_lock_kind kind = (enum hw_lock_kind)random_below(seed, HW_LOCK_KIND_COUNT);
	uint32_t object = (uint32_t)random_below(seed, timeline.result.objects.count);
	if (random_below(seed, 3) == 0)
		await(thread, any_ms(seed), kind, object, any_stack(seed));
	else
		add_sync(thread, (enum hw_sync_action)random_below(seed, HW_SYNC_WORKED + 1), kind,
			 object, any_stack(seed))
			->other = object / 2;
}

static void tell_story(uint32_t thread, uint64_t *seed)
{
	int depth = 0; // Of tasks.
	for (uint64_t steps = random_below(seed, 14); steps-- > 0;) {
		uint32_t count = (uint32_t)timeline.result.threads.count;
		double ms = any_ms(seed);
		const char *stack = random_below(seed, 5) ? any_stack(seed) : NULL;
		while (random_below(seed, 2))
			synchronize(thread, seed);
		if (random_below(seed, 2)) {
			step(thread, depth && random_below(seed, 2) ? NULL
				     : random_below(seed, 2)	    ? "read"
								    : "parse");
			depth += hw_vec_last(&timeline.result.steps)->label == HW_NONE ? -1 : 1;
		}
		uint64_t choice = random_below(seed, 10);
		if (choice == 0 && count < MAX_ACTORS)
			spawn(thread, any_stack(seed), "worker");
		else if (choice == 1 && count < MAX_ACTORS / 4)
			launch(thread, "child");
		else if (choice == 2)
			queue(thread, ms);
		else if (choice == 3)
			join(thread, (uint32_t)random_below(seed, count), ms, stack);
		else if (choice < 6)
			block(thread, ms, (enum hw_wait_kind)random_below(seed, HW_WAIT_KIND_COUNT),
			      stack);
		else if (choice == 6)
			work_in_kernel(thread, ms, stack);
		else
			work(thread, ms, stack);
	}
	if (random_below(seed, 4))
		leave(thread);
	// At most the true CPU time, since any more than its runs can hold outlasts the thread.
	size_t samples = 0;
	hw_vec_each(sample, &timeline.result.samples)
		samples += sample->thread == thread;
	if (random_below(seed, 2))
		take_reading(thread, 0.9 * (double)samples, any_ms(seed));
}

static void tell_stories(uint64_t seed)
{
	end_timeline(NULL);
	begin_timeline(NULL);
	new_object("lock");
	new_object(NULL);
	work(MAIN, 2, "main f g");
	spawn(MAIN, "main", "worker");
	for (uint32_t thread = 0; thread < timeline.result.threads.count; thread++)
		tell_story(thread, &seed);
}

static void on_random_timelines(void (*check)(double elapsed_ms))
{
	for (uint64_t seed = 0; seed < 80; seed++) {
		tell_stories(seed);
		check((double)weigh()->elapsed_ns / 1e6);
	}
}

static void check_sums(double elapsed_ms)
{
	ASK(functions, &hw_functions_view, 0);
	assert_ms(FIGURE(functions, NULL, WALL_SELF), elapsed_ms);
	assert_true(fabs(FIGURE(functions, NULL, CRITICAL_SELF) - elapsed_ms) < 1e-3);
	ASK(tree, &hw_tree_view, 0);
	assert_ms(FIGURE(tree, NULL, WALL_SELF), elapsed_ms);
	ASK(modules, &hw_modules_view, 0);
	assert_ms(FIGURE(modules, NULL, WALL_SELF), elapsed_ms);
	ASK(threads, &hw_threads_view, 0);
	assert_ms(FIGURE(threads, NULL, WALL), elapsed_ms);
	assert_true(FIGURE(threads, NULL, SAMPLES) <= (double)timeline.profile->sample_count);
	for (size_t row = 0; row < threads.table.rows.count; row++)
		assert_ms(figure_at(&threads, row, HW_COLUMN_CPU) +
				  figure_at(&threads, row, HW_COLUMN_SPIN) +
				  figure_at(&threads, row, HW_COLUMN_READY) +
				  figure_at(&threads, row, HW_COLUMN_WAIT),
			  figure_at(&threads, row, HW_COLUMN_END) -
				  figure_at(&threads, row, HW_COLUMN_BEGIN));
	ASK(waits, &hw_waits_view, 0);
	assert_ms(FIGURE(waits, NULL, WAIT), FIGURE(threads, NULL, WAIT));
	ASK(locks, &hw_locks_view, 0);
	ASK(holders, &hw_locks_view, 1U << HW_BY_HOLDER | 1U << HW_BY_THREAD);
	assert_ms(FIGURE(holders, NULL, WAITED), FIGURE(locks, NULL, WAITED));
	assert_ms(FIGURE(holders, NULL, LOCK_WAITS), FIGURE(locks, NULL, LOCK_WAITS));
}

static void wall_sums_to_the_run_and_states_to_a_life(void **state)
{
	on_random_timelines(check_sums);
}

static void check_bounds(double elapsed_ms)
{
	static const enum hw_column_id ordered[][2] = {
		{HW_COLUMN_WALL_SELF, HW_COLUMN_WALL},
		{HW_COLUMN_CPU_SELF, HW_COLUMN_CPU},
		{HW_COLUMN_THREAD_MIN, HW_COLUMN_THREAD_MEAN},
		{HW_COLUMN_THREAD_MEAN, HW_COLUMN_THREAD_MAX},
		{HW_COLUMN_THREAD_DEV, HW_COLUMN_THREAD_MAX},
	};
	const struct hw_view *views[] = {&hw_functions_view, &hw_tree_view, &hw_callers_view};
	for (size_t view = 0; view < HW_COUNT(views); view++) {
		ASK(answer, views[view], 0);
		for (size_t row = 0; row < answer.table.rows.count; row++) {
			assert_true(figure_at(&answer, row, HW_COLUMN_ELAPSED) <=
				    elapsed_ms + 1e-6);
			for (size_t i = 0; i < HW_COUNT(ordered); i++) {
				double lesser = figure_at(&answer, row, ordered[i][0]);
				assert_true(lesser >= -1e-6);
				assert_true(lesser <=
					    figure_at(&answer, row, ordered[i][1]) + 1e-6);
			}
		}
	}
}

static void self_never_exceeds_total(void **state)
{
	on_random_timelines(check_bounds);
}

static void check_order(double elapsed_ms)
{
	const struct hw_view *views[] = {&hw_functions_view, &hw_tree_view, &hw_callers_view};
	for (size_t view = 0; view < HW_COUNT(views); view++) {
		ASK(whole, views[view], 0);
		struct hw_query lean = whole.query;
		lean.skips_elapsed = true;
		hw_cleanup(hw_table_deinit) struct hw_table table = {0};
		hw_view_build(views[view], &lean, &table);
		assert_int_equal(table.rows.count, whole.table.rows.count);
		for (size_t row = 0; row < table.rows.count; row++) {
			assert_int_equal(table.rows.at[row].parent,
					 whole.table.rows.at[row].parent);
			assert_string_equal(hw_table_text(&table, row, HW_COLUMN_FUNCTION),
					    TEXT_AT(whole, row, FUNCTION));
		}
	}
}

static void rows_keep_their_order_when_elapsed_is_not_shown(void **state)
{
	on_random_timelines(check_order);
}

static void elapsed_is_the_time_that_any_thread_was_inside(void **state)
{
	enum { THREADS = 4, LONGEST_MS = 400 };
	for (uint64_t seed = 0; seed < 60; seed++) {
		end_timeline(NULL);
		begin_timeline(NULL);
		for (int i = 1; i < THREADS; i++)
			spawn(MAIN, "main", "worker");
		bool is_inside[LONGEST_MS] = {0};
		uint64_t random = seed;
		for (uint32_t thread = 0; thread < THREADS; thread++) {
			for (uint64_t now = 0, ms; now < LONGEST_MS / 2; now += ms) {
				ms = 1 + random_below(&random, 1 + seed * 3);
				bool enters = !random_below(&random, 4);
				block(thread, (double)ms, HW_WAIT_SLEEP,
				      enters ? "worker f libc:usleep" : "worker libc:usleep");
				if (enters)
					memset(is_inside + now, true, ms);
			}
			leave(thread);
		}
		double inside_ms = 0;
		for (size_t i = 0; i < LONGEST_MS; i++)
			inside_ms += is_inside[i];
		weigh();
		ASK(functions, &hw_functions_view, 0);
		assert_ms(FIGURE(functions, "f", ELAPSED), inside_ms);
	}
}

static void percentiles_are_exact_among_equal_and_very_long_tasks(void **state)
{
	for (uint64_t seed = 0; seed < 60; seed++) {
		end_timeline(NULL);
		begin_timeline(NULL);
		uint64_t random = seed, unit_ms = seed % 2 ? 1 : 1000;
		HW_AUTO_FREE hw_keyed_ids sorted = {0};
		double total_ms = 0;
		for (uint64_t left = 1 + seed * 4; left--;) {
			uint64_t ms = unit_ms * (1 + random_below(&random, 1 + seed % 13));
			step(MAIN, "job");
			block(MAIN, (double)ms, HW_WAIT_SLEEP, "main libc:usleep");
			step(MAIN, NULL);
			hw_vec_push(&sorted, (struct hw_keyed_id){.key = ms});
			total_ms += (double)ms;
		}
		hw_sort_by_key(&sorted);
		weigh();
		ASK(tasks, &hw_tasks_view, 0);
		assert_ms(FIGURE(tasks, NULL, TOTAL), total_ms);
		assert_ms(FIGURE(tasks, NULL, MIN), (double)sorted.at->key);
		size_t p50_rank = (sorted.count + 1) / 2, p99_rank = (sorted.count * 99 + 99) / 100;
		assert_ms(FIGURE(tasks, NULL, P50), (double)sorted.at[p50_rank - 1].key);
		assert_ms(FIGURE(tasks, NULL, P99), (double)sorted.at[p99_rank - 1].key);
		assert_ms(FIGURE(tasks, NULL, MAX), (double)hw_vec_last(&sorted)->key);
	}
}

/** `other` may be NULL. */
static void assert_parts(const struct answer *whole, const struct answer *part,
			 const struct answer *other)
{
	static const enum hw_column_id additive[] = {HW_COLUMN_WALL, HW_COLUMN_WALL_SELF,
						     HW_COLUMN_CPU,  HW_COLUMN_READY,
						     HW_COLUMN_WAIT, HW_COLUMN_SAMPLES};
	for (size_t row = 0; row < whole->table.rows.count; row++) {
		const char *name = TEXT_AT(*whole, row, FUNCTION);
		for (size_t i = 0; i < HW_COUNT(additive); i++)
			assert_ms(sum_where(part, HW_COLUMN_FUNCTION, name, additive[i]) +
					  (other ? sum_where(other, HW_COLUMN_FUNCTION, name,
							     additive[i])
						 : 0),
				  figure_at(whole, row, additive[i]));
	}
}

static void check_groups(double elapsed_ms)
{
	ASK(whole, &hw_functions_view, 0);
	for (enum hw_group_key key = 0; key < HW_GROUP_KEY_COUNT; key++) {
		ASK(split, &hw_functions_view, 1U << key);
		assert_parts(&whole, &split, NULL);
	}
}

static void groups_sum_to_the_ungrouped_row(void **state)
{
	on_random_timelines(check_groups);
}

static void check_opposites(double elapsed_ms)
{
	const struct hw_filters pairs[][2] = {
		{{.functions = NAMED("g")}, {.excluded_functions = NAMED("g")}},
		{{.modules = NAMED("app")}, {.excluded_modules = NAMED("app")}},
		{{.threads = NAMED("101")}, {.excluded_threads = NAMED("101")}},
	};
	ASK(whole, &hw_functions_view, 0);
	for (size_t i = 0; i < HW_COUNT(pairs); i++) {
		hw_cleanup(forget) struct answer part = {.filters = pairs[i][0]};
		hw_cleanup(forget) struct answer other = {.filters = pairs[i][1]};
		ask(&part, &hw_functions_view, 0);
		ask(&other, &hw_functions_view, 0);
		assert_parts(&whole, &part, &other);
	}
	double wall_ms = 0;
	for (uint32_t working = 0; working <= timeline.profile->threads.count; working++) {
		ASK(part, &hw_threads_view, 0, .by_working = true, .working = working);
		wall_ms += FIGURE(part, NULL, WALL);
	}
	assert_ms(wall_ms, elapsed_ms);
}

static void a_filter_and_its_opposite_make_the_whole(void **state)
{
	on_random_timelines(check_opposites);
}

static void check_windows(double elapsed_ms)
{
	enum { WINDOWS = 9 };
	static const enum hw_column_id states[] = {HW_COLUMN_CPU, HW_COLUMN_SPIN, HW_COLUMN_READY,
						   HW_COLUMN_WAIT};
	uint64_t elapsed_ns = timeline.profile->elapsed_ns;
	for (uint64_t i = 0; i < WINDOWS; i++) {
		struct hw_span time = {elapsed_ns * i / WINDOWS, elapsed_ns * (i + 1) / WINDOWS};
		double ms = (double)(time.end - time.begin) / 1e6;
		ASK(functions, &hw_functions_view, 0, .by_time = true, .time = time);
		assert_ms(FIGURE(functions, NULL, WALL_SELF), ms);
		for (size_t row = 0; row < functions.table.rows.count; row++)
			assert_true(figure_at(&functions, row, HW_COLUMN_ELAPSED) <= ms + 1e-5);
		ASK(threads, &hw_threads_view, 0, .by_time = true, .time = time);
		for (size_t row = 0; row < threads.table.rows.count; row++) {
			double own_time_ms = 0;
			for (size_t k = 0; k < HW_COUNT(states); k++)
				own_time_ms += figure_at(&threads, row, states[k]);
			assert_true(own_time_ms <= ms + 1e-5);
		}
	}
}

static void a_range_of_time_holds_just_that_much(void **state)
{
	on_random_timelines(check_windows);
}

static void check_tasks(double elapsed_ms)
{
	static const unsigned groupings[] = {0, 1U << HW_BY_THREAD, 1U << HW_BY_INSTANCE};
	for (size_t i = 0; i < HW_COUNT(groupings); i++) {
		ASK(tasks, &hw_tasks_view, groupings[i]);
		for (size_t row = 0; row < tasks.table.rows.count; row++) {
			double total_ms = figure_at(&tasks, row, HW_COLUMN_TOTAL) + 1e-5;
			assert_true(figure_at(&tasks, row, HW_COLUMN_WALL) <= total_ms);
			assert_true(figure_at(&tasks, row, HW_COLUMN_CPU) <= total_ms);
		}
	}
	ASK(tasks, &hw_tasks_view, 0);
	if (!tasks.table.rows.count)
		return;
	double roots_ms = 0;
	for (size_t row = 0; row < tasks.table.rows.count; row++)
		if (tasks.table.rows.at[row].parent == HW_NONE)
			roots_ms += figure_at(&tasks, row, HW_COLUMN_WALL);
	ASK(inside, &hw_functions_view, 0, .tasks = NAMED("*"));
	assert_ms(FIGURE(inside, NULL, WALL_SELF), roots_ms);
}

static void a_task_holds_no_more_than_its_total(void **state)
{
	on_random_timelines(check_tasks);
}

/** Every view can be built, with finite figures, and the real time is still handed out once. */
static void assert_unharmed(void)
{
	const struct hw_profile *profile = weigh();
	for (const struct hw_view *const *view = hw_views; *view; view++) {
		ASK(answer, *view, 0);
		for (size_t row = 0; row < answer.table.rows.count; row++)
			hw_vec_each(column, &answer.table.columns)
				if (!hw_column_is_text(*column))
					assert_true(isfinite(figure_at(&answer, row, *column)));
	}
	ASK(cut, &hw_tree_view, 1U << HW_BY_POOL, .by_working = true, .working = 1);
	double elapsed_ms = profile->threads.count ? (double)profile->elapsed_ns / 1e6 : 0;
	assert_true(fabs(own_ms(NULL, WALL) - elapsed_ms) <= 1e-5 + elapsed_ms * 1e-9);
}

/** Usually the value itself; else one of an ordinary size, or one at the edge of a type. */
static uint64_t spoil(uint64_t value, uint64_t *seed)
{
	static const uint64_t edges[] = {0,
					 1,
					 UINT32_MAX,
					 UINT64_C(1) << 62,
					 INT64_MAX,
					 UINT64_C(1) << 63,
					 UINT64_MAX - 1,
					 UINT64_MAX};
	uint64_t choice = random_below(seed, 8);
	return choice == 0   ? edges[random_below(seed, HW_COUNT(edges))]
	       : choice == 1 ? random_below(seed, 100 * HW_MS)
			     : value;
}

static void spoil_rows(struct hw_result *result, uint64_t *seed)
{
#define SPOIL(field) (row->field = (__typeof__(row->field))spoil(row->field, seed))
#define ANY_THREAD(field) \
	(row->field = (uint32_t)(spoil(row->field, seed) % HW_MAX(result->threads.count, 1)))
	hw_vec_each(row, &result->threads)
		SPOIL(time), SPOIL(tid),
			row->process =
				(uint32_t)(spoil(row->process, seed) % result->processes.count);
	hw_vec_each(row, &result->events)
		SPOIL(time), ANY_THREAD(thread), row->kind = (uint32_t)spoil(row->kind, seed) % 9;
	hw_vec_each(row, &result->switches)
		SPOIL(time), ANY_THREAD(thread), SPOIL(kind), SPOIL(cpu);
	hw_vec_each(row, &result->samples)
		SPOIL(time), ANY_THREAD(thread), SPOIL(period_ns), SPOIL(in_kernel);
	hw_vec_each(row, &result->catches)
		SPOIL(time), ANY_THREAD(thread), SPOIL(kind), SPOIL(deadline);
	hw_vec_each(row, &result->syncs)
		SPOIL(time), ANY_THREAD(thread), SPOIL(kind), SPOIL(action), SPOIL(count),
			SPOIL(ns);
	hw_vec_each(row, &result->frames)
		SPOIL(line);
	for (int i = 0; i < 12; i++) {
		struct hw_reading_row reading = {.time = random_below(seed, 80 * HW_MS),
						 .cpu_ns = random_below(seed, 20 * HW_MS)},
				      *row = &reading;
		SPOIL(time), SPOIL(cpu_ns), SPOIL(delay_ns), ANY_THREAD(thread);
		hw_vec_push(&result->readings, reading);
	}
	hw_vec_push(&result->losses,
		    (struct hw_loss_row){spoil(0, seed), spoil(0, seed), spoil(0, seed), 0});
	static const enum hw_fact_key keys[] = {HW_FACT_CPUS, HW_FACT_SAMPLES_KERNEL,
						HW_FACT_CPU_TOTAL, HW_FACT_STOLEN};
	for (size_t i = 0; i < HW_COUNT(keys); i++)
		hw_result_set_number(result, keys[i], spoil(random_below(seed, 90 * HW_MS), seed));
	hw_result_set_number(result, HW_FACT_RATE, spoil(1000, seed));
}

static void rows_that_make_no_sense_do_no_harm(void **state)
{
	for (uint64_t seed = 0; seed < 250; seed++) {
		uint64_t spoiling = ~seed;
		tell_stories(seed);
		spoil_rows(&timeline.result, &spoiling);
		assert_unharmed();
	}
}

static void huge_times_do_no_harm(void **state)
{
	static const uint64_t ends[] = {UINT64_C(1) << 62, INT64_MAX, UINT64_MAX};
	for (size_t i = 0; i < 2 * HW_COUNT(ends); i++) {
		end_timeline(NULL);
		begin_timeline(NULL);
		work(MAIN, 10, "main f");
		switch_to(MAIN, i % 2 ? HW_SWITCH_BLOCKED : HW_SWITCH_PREEMPTED);
		timeline.actors[MAIN].now = ends[i / 2] - ns_of(10);
		work(spawn(MAIN, "main", "worker"), 10, "worker f");
		work(MAIN, 10, "main f");
		take_reading(MAIN, 20, 1);
		assert_unharmed();
	}
}

static void a_result_with_no_threads_has_empty_views(void **state)
{
	timeline.result.threads.count = timeline.result.events.count = 0;
	hw_result_set_number(&timeline.result, HW_FACT_RECORDED_UNTIL, HW_SECOND);
	hw_result_set_number(&timeline.result, HW_FACT_CPU_TOTAL, HW_SECOND);
	weigh();
	for (const struct hw_view *const *view = hw_views; *view; view++) {
		ASK(answer, *view, 0);
		assert_int_equal(answer.table.rows.count, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(wall_sums_to_the_run_and_states_to_a_life),
		timeline_test(self_never_exceeds_total),
		timeline_test(rows_keep_their_order_when_elapsed_is_not_shown),
		timeline_test(percentiles_are_exact_among_equal_and_very_long_tasks),
		timeline_test(elapsed_is_the_time_that_any_thread_was_inside),
		timeline_test(groups_sum_to_the_ungrouped_row),
		timeline_test(a_filter_and_its_opposite_make_the_whole),
		timeline_test(a_range_of_time_holds_just_that_much),
		timeline_test(a_task_holds_no_more_than_its_total),
		timeline_test(rows_that_make_no_sense_do_no_harm),
		timeline_test(huge_times_do_no_harm),
		timeline_test(a_result_with_no_threads_has_empty_views),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
