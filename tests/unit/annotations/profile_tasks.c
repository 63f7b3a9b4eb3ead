/** @file Tasks and pauses on hand-built timelines. */
#include "timeline.h"

static void note(uint32_t thread, enum hw_note_kind kind, const char *name, uint64_t a, uint64_t b)
{
	uint32_t id = name ? label(name) : HW_NONE;
	hw_vec_push(&timeline.result.notes,
		    (struct hw_note_row){timeline.actors[thread].now, a, b,
					 timeline.result.steps.count, thread, id, HW_NONE, HW_NONE,
					 (uint8_t)kind});
}

static void assert_paths(const struct hw_profile *profile, const char *const *paths, size_t count)
{
	assert_int_equal(profile->annotations.tasks.count, count);
	for (size_t i = 0; i < count; i++) {
		HW_AUTO_FREE char *path =
			hw_task_path(&profile->annotations, profile->annotations.tasks.at[i].node);
		assert_string_equal(path, paths[i]);
	}
}

static double ms_in_task(const char *task, const char *function)
{
	struct hw_filters filters = {.tasks = {&task, 1, 1}};
	hw_cleanup(hw_selection_deinit) struct hw_selection selection;
	assert_ok(hw_selection_init(&selection, timeline.profile, &filters));
	double ns = 0;
	for (size_t i = 0; i < selection.slice_count; i++)
		if (hw_equal(hw_function_at(timeline.profile,
					    hw_selection_node(&selection,
							      hw_selection_slice(&selection, i)))
				     ->name,
			     function))
			ns += hw_selection_slice(&selection, i)->thread_ns;
	return ns / 1e6;
}

static void a_task_never_shows_its_neighbours_function(void **state)
{
	step(MAIN, "decode");
	work(MAIN, 10, "main transform");
	step(MAIN, NULL);
	step(MAIN, "render");
	work(MAIN, 0.1, NULL);
	queue(MAIN, 3);
	work(MAIN, 0.8, NULL);
	work(MAIN, 10, "main shade");
	step(MAIN, NULL);
	weigh();
	assert_ms(own_ms("transform", HW_READY), 3);
	assert_ms(ms_in_task("render", "transform"), 0);
	assert_true(ms_in_task("render", "shade") > 9);
}

static void an_id_means_the_task_that_had_it_then(void **state)
{
	uint32_t worker = spawn(MAIN, "main", "worker");
	static const char *const parents[] = {"first", "second"};
	for (size_t i = 0; i < HW_COUNT(parents); i++) {
		note(MAIN, HW_NOTE_ID_BOUNDARY, NULL, 7, 0);
		step(MAIN, parents[i]);
		note(MAIN, HW_NOTE_TASK_ID, NULL, 7, 0);
		work(MAIN, 10, "main");
		step(MAIN, NULL);
	}
	for (size_t i = 0; i < HW_COUNT(parents); i++) {
		work(worker, 5, "worker");
		step(worker, "child");
		note(worker, HW_NOTE_TASK_ID, NULL, 0, 7);
		work(worker, 5, "worker");
		step(worker, NULL);
	}
	assert_paths(weigh(), (const char *[]){"first", "second", "first/child", "second/child"},
		     4);
}

static void a_cycle_is_cut_once(void **state)
{
	for (uint64_t id = 1; id <= 2; id++) {
		step(MAIN, id == 1 ? "a" : "b");
		note(MAIN, HW_NOTE_TASK_ID, NULL, id, 3 - id);
		work(MAIN, 5, "main");
		step(MAIN, NULL);
	}
	const struct hw_profile *profile = weigh();
	assert_paths(profile, (const char *[]){"a", "a/b"}, 2);
	assert_true(has_warning("cycle"));
}

static void an_overlapped_task_owns_time_only_while_alone(void **state)
{
	note(MAIN, HW_NOTE_OVERLAPPED_BEGIN, "a", 1, 0);
	work(MAIN, 10, "main f");
	note(MAIN, HW_NOTE_OVERLAPPED_BEGIN, "b", 2, 0);
	work(MAIN, 20, "main f");
	note(MAIN, HW_NOTE_OVERLAPPED_END, NULL, 1, 0);
	work(MAIN, 40, "main f");
	note(MAIN, HW_NOTE_OVERLAPPED_END, NULL, 2, 0);
	assert_paths(weigh(), (const char *[]){"a", "b"}, 2);
	assert_ms(ms_in_task("a", "f"), 10);
	assert_ms(ms_in_task("b", "f"), 40);
}

static void a_pause_takes_out_work_and_waits(void **state)
{
	work(MAIN, 10, "main kept");
	note(MAIN, HW_NOTE_PAUSE, NULL, 0, 0);
	work(MAIN, 30, "main dropped");
	block(MAIN, 20, HW_WAIT_SLEEP, "main nap libc:sleep");
	work(MAIN, 1, "main dropped");
	note(MAIN, HW_NOTE_RESUME, NULL, 0, 0);
	work(MAIN, 5, "main kept");
	const struct hw_profile *profile = weigh();
	assert_int_equal(profile->paused_ns, ns_of(51));
	assert_int_equal(profile->sample_count, 15);
	assert_ms(own_ms("kept", WALL), 15);
	assert_ms(own_ms("dropped", HW_RUNNING) + own_ms("nap", HW_BLOCKED) + own_ms("nap", WALL),
		  0);
}

static void a_paused_thread_takes_no_share(void **state)
{
	hw_result_set_number(&timeline.result, HW_FACT_STARTS_PAUSED, 1);
	hw_result_set_number(&timeline.result, HW_FACT_PAUSES_BY_THREAD, 1);
	uint32_t worker = spawn(MAIN, "main", "worker");
	work(MAIN, 40, "main host");
	work(worker, 10, "worker host");
	for (int i = 0; i < 2; i++)
		note(worker, HW_NOTE_RESUME, NULL, 0, 0);
	for (int i = 0; i < 2; i++) {
		work(worker, 10, "worker library");
		note(worker, HW_NOTE_PAUSE, NULL, 0, 0);
	}
	work(worker, 10, "worker host");
	assert_int_equal(weigh()->paused_ns, ns_of(20));
	assert_ms(own_ms("library", WALL), 20);
	assert_ms(own_ms("host", HW_RUNNING), 0);
}

static void changes_agree_with_a_plain_list_over_any_span(void **state)
{
	for (uint64_t seed = 0; seed < 40; seed++) {
		uint64_t random = seed, time = random_below(&random, UINT64_C(3) << 32);
		hw_cleanup(hw_task_changes_deinit) struct hw_task_changes changes = {0};
		HW_AUTO_VEC(struct hw_task_change) plain = {0};
		for (uint32_t task = 0; task < 100; task++) {
			uint64_t leap =
				random_below(&random, UINT64_C(1) << (task % 7 ? seed : 34));
			time = task % 5 ? time + leap : time - HW_MIN(leap, time);
			hw_task_changes_add(&changes, time, task);
			if (plain.count && time <= hw_vec_last(&plain)->time)
				hw_vec_last(&plain)->task = task;
			else
				hw_vec_push(&plain, (struct hw_task_change){time, task});
		}
		assert_int_equal(changes.all.count, plain.count);
		for (size_t i = 0; i < plain.count; i++) {
			assert_int_equal(hw_task_changes_get(&changes, i).time, plain.at[i].time);
			assert_int_equal(hw_task_after(&changes, i + 1), plain.at[i].task);
			assert_int_equal(hw_task_changes_rank(&changes, plain.at[i].time), i + 1);
			uint64_t asked =
				random_below(&random, plain.at[i].time + (UINT64_C(1) << 33));
			assert_int_equal(hw_task_changes_rank(&changes, asked),
					 hw_vec_rank(&plain, time, asked));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(a_task_never_shows_its_neighbours_function),
		timeline_test(an_id_means_the_task_that_had_it_then),
		timeline_test(a_cycle_is_cut_once),
		timeline_test(an_overlapped_task_owns_time_only_while_alone),
		cmocka_unit_test(changes_agree_with_a_plain_list_over_any_span),
		timeline_test(a_pause_takes_out_work_and_waits),
		timeline_test(a_paused_thread_takes_no_share),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
