/** @file MPI jobs: polling, the merge of ranks, and who is waited for. */
#include "profile/load.h"
#include "views.h"

/** A process that the launcher MAIN starts at its present. */
static uint32_t start_rank(uint32_t rank)
{
	uint32_t thread = launch(MAIN, "solver");
	hw_result_set_number(&timeline.result, HW_FACT_PROCESS_RANK,
			     hw_pair(timeline.result.threads.at[thread].process, rank));
	return thread;
}

static void weigh_job(double until_ms)
{
	hw_result_set_number(&timeline.result, HW_FACT_RECORDED_UNTIL, ns_of(until_ms));
	timeline.profile = hw_profile_of_run(&timeline.result);
}

static double of_rank(const struct answer *answer, enum hw_column_id key, const char *name,
		      uint32_t rank, enum hw_column_id column)
{
	double sum = 0;
	for (size_t row = 0; row < answer->table.rows.count; row++)
		if (hw_equal(hw_table_text(&answer->table, row, key), name) &&
		    figure_at(answer, row, HW_COLUMN_RANK) == rank)
			sum += figure_at(answer, row, column);
	return sum;
}

#define RANKS_FIGURE(answer, function, rank, column) \
	of_rank(&(answer), HW_COLUMN_FUNCTION, function, rank, HW_COLUMN_##column)

static void tell_of_slow_rank(void)
{
	work(MAIN, 7, "main launch");
	for (uint32_t rank = 0; rank < 4; rank++) {
		uint32_t thread = start_rank(rank);
		work(thread, rank == 1 ? 60 : 20, "main solve");
		work(thread, rank == 1 ? 0 : 40, "main exchange@9 PMPI_Allreduce opal_progress");
		leave(thread);
	}
	work(MAIN, 70, "main launch");
	weigh_job(77);
}

static void wall_is_the_mean_over_ranks(void **state)
{
	tell_of_slow_rank();
	assert_ms((double)timeline.profile->elapsed_ns / 1e6, 60);
	ASK(all, &hw_functions_view, 0);
	assert_ms(FIGURE(all, NULL, WALL_SELF), 60);
	assert_ms(FIGURE(all, NULL, CRITICAL_SELF), 60);
	assert_ms(FIGURE(all, "launch", CPU), 0);
	assert_ms(FIGURE(all, "solve", WALL_SELF), 30);
	assert_ms(FIGURE(all, "solve", THREADS), 4);
	assert_ms(FIGURE(all, "solve", THREAD_MAX), 60);
	assert_ms(FIGURE(all, "solve", ELAPSED), 60);
	assert_ms(FIGURE(all, "exchange", WALL_SELF), 30);
	assert_ms(FIGURE(all, "exchange", SPIN), 120);
	assert_ms(FIGURE(all, "exchange", CPU), 0);
	ASK(waits, &hw_waits_view, 0);
	assert_ms(FIGURE(waits, "exchange", SPIN), 120);
	assert_ms(FIGURE(waits, "exchange", WALL), 30);
	ASK(split, &hw_functions_view, 1U << HW_BY_RANK);
	assert_ms(RANKS_FIGURE(split, "solve", 1, WALL), 15);
	assert_ms(RANKS_FIGURE(split, "solve", 3, CPU), 20);
	ASK(one, &hw_functions_view, 0, .ranks = NAMED("1"));
	assert_ms(FIGURE(one, "solve", WALL), 15);
	ASK(cut, &hw_functions_view, 0, .by_time = true, .time = {ns_of(10), ns_of(30)});
	assert_ms(FIGURE(cut, "exchange", WALL), 7.5);
}

static void the_summary_names_the_slow_rank(void **state)
{
	tell_of_slow_rank();
	ASK(summary, &hw_summary_view, 0);
	assert_ms(sum_where(&summary, HW_COLUMN_NAME, "rank 1", HW_COLUMN_SECONDS), 30);
	for (size_t row = 0; row < summary.table.rows.count; row++)
		if (hw_equal(TEXT_AT(summary, row, KIND), "rank"))
			assert_string_equal(
				TEXT_AT(summary, row, TEXT),
				"The others wait for rank 1, which costs 30 ms (50%), mostly in "
				"PMPI_Allreduce from exchange (app.c:9). Meanwhile it is in solve "
				"(app.c:1) for 100% of the time.");
}

static void ranks_that_take_turns_share_the_blame(void **state)
{
	for (uint32_t rank = 0; rank < 2; rank++) {
		uint32_t thread = start_rank(rank);
		for (uint32_t turn = 0; turn < 2; turn++)
			work(thread, 20, turn == rank ? "main solve" : "main MPI_Recv");
		leave(thread);
	}
	weigh_job(40);
	ASK(summary, &hw_summary_view, 0);
	assert_ms(sum_where(&summary, HW_COLUMN_NAME, "ranks", HW_COLUMN_SECONDS), 20);
}

static void only_waiting_calls_spin(void **state)
{
	static const struct {
		const char *stack;
		bool spins;
	} cases[] = {
		{"main a mpi_waitall_ PMPI_Waitall", true},
		{"main b mpi_barrier_f08_", true},
		{"main c MPI::Comm::Recv", true},
		{"main d PMPI_Bcast libc:sched_yield", true},
		{"main e PMPI_Isend", false},
		{"main f PMPI_Recv opal_progress libc:__memmove_avx_unaligned", false},
		{"main g PMPI_Reduce own_operator", false},
		{"main h mpi_send_halo", false},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++)
		work(MAIN, 5, cases[i].stack);
	weigh();
	ASK(all, &hw_functions_view, 0);
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		char name[] = {(char)('a' + i), '\0'};
		assert_ms(FIGURE(all, name, SPIN), cases[i].spins ? 5 : 0);
		assert_ms(FIGURE(all, name, CPU), cases[i].spins ? 0 : 5);
	}
}

static void yield_for_ten_ms(void)
{
	for (int i = 0; i < 4; i++) {
		queue(MAIN, 1.99);
		work(MAIN, 0.01, NULL);
	}
	queue(MAIN, 2);
}

static void yields_borrow_only_from_the_same_setting(void **state)
{
	work(MAIN, 5, "main solve");
	work(MAIN, 2, "main exchange PMPI_Allreduce");
	work(MAIN, 5, "main solve");
	yield_for_ten_ms();
	work(MAIN, 5, "main write_out");
	yield_for_ten_ms();
	work(MAIN, 5, "main solve");
	yield_for_ten_ms();
	work(MAIN, 2, "main PMPI_Finalize opal_progress");
	work(MAIN, 2, "main write_out");
	weigh();
	assert_ms(own_ms("exchange", WALL), 22);
	assert_ms(own_ms("exchange", HW_SPINNING), 2.08);
	assert_ms(own_ms("[MPI wait]", WALL), 10);
	assert_ms(own_ms("solve", WALL), 15);
}

static void a_late_or_early_rank_has_a_row_for_that(void **state)
{
	uint32_t first = start_rank(0);
	work(first, 30, "main solve");
	leave(first);
	work(MAIN, 10, NULL);
	uint32_t late = start_rank(1);
	work(late, 30, "main solve");
	leave(late);
	weigh_job(50);
	ASK(all, &hw_functions_view, 0);
	assert_ms(FIGURE(all, "[rank not running]", WALL), 10);
	assert_ms(FIGURE(all, "solve", ELAPSED), 40);
	ASK(threads, &hw_threads_view, 0);
	assert_ms(of_rank(&threads, HW_COLUMN_THREAD, "solver", 1, HW_COLUMN_BEGIN), 10);
}

static void note_frame(uint32_t thread, enum hw_note_kind kind)
{
	hw_vec_push(&timeline.result.notes,
		    (struct hw_note_row){.time = timeline.actors[thread].now,
					 .position = timeline.result.steps.count,
					 .thread = thread,
					 .text = HW_NONE,
					 .stack = HW_NONE,
					 .kind = (uint8_t)kind});
}

static void tasks_frames_and_locks_are_matched_by_name(void **state)
{
	uint32_t name = hw_result_add_text(&timeline.result, "step"), lock = new_object("guard");
	hw_vec_push(&timeline.result.labels, (struct hw_label_row){name, name, HW_NONE, HW_NONE});
	work(MAIN, 3, NULL);
	for (uint32_t rank = 0; rank < 2; rank++) {
		uint32_t thread = start_rank(rank);
		note_frame(thread, HW_NOTE_FRAME_BEGIN);
		hw_vec_push(&timeline.result.steps,
			    (struct hw_step_row){timeline.actors[thread].now, thread, 0});
		work(thread, 10 + 10 * rank, "main solve");
		hw_vec_push(&timeline.result.steps,
			    (struct hw_step_row){timeline.actors[thread].now, thread, HW_NONE});
		note_frame(thread, HW_NOTE_FRAME_END);
		await(thread, 4 + rank, HW_LOCK_MUTEX, lock, "main save");
		work(thread, 16 - 11 * rank, "main save");
		leave(thread);
	}
	weigh_job(33);
	ASK(tasks, &hw_tasks_view, 0);
	assert_int_equal(tasks.table.rows.count, 1);
	assert_ms(figure_at(&tasks, 0, HW_COLUMN_TOTAL), 30);
	assert_ms(figure_at(&tasks, 0, HW_COLUMN_WALL), 15);
	ASK(locks, &hw_locks_view, 0);
	assert_int_equal(locks.table.rows.count, 1);
	assert_ms(figure_at(&locks, 0, HW_COLUMN_WAITED), 9);
	ASK(by_rank, &hw_locks_view, 1U << HW_BY_RANK);
	assert_ms(of_rank(&by_rank, HW_COLUMN_LOCK, "guard", 1, HW_COLUMN_WAITED), 5);
	ASK(inside, &hw_functions_view, 0, .regions = NAMED("step"));
	assert_ms(FIGURE(inside, "solve", CPU), 30);
	assert_ms(FIGURE(inside, "save", CPU), 0); // Rank 0 is in it during rank 1's frame.
}

static void a_script_that_does_more_is_an_ordinary_run(void **state)
{
	work(MAIN, 600, "main prepare");
	uint32_t thread = start_rank(0);
	work(thread, 100, "main solve");
	leave(thread);
	leave(MAIN);
	weigh_job(700);
	assert_ms(own_ms("prepare", WALL), 600);
	assert_true(has_warning("outside MPI ranks"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		timeline_test(wall_is_the_mean_over_ranks),
		timeline_test(the_summary_names_the_slow_rank),
		timeline_test(ranks_that_take_turns_share_the_blame),
		timeline_test(only_waiting_calls_spin),
		timeline_test(yields_borrow_only_from_the_same_setting),
		timeline_test(a_late_or_early_rank_has_a_row_for_that),
		timeline_test(tasks_frames_and_locks_are_matched_by_name),
		timeline_test(a_script_that_does_more_is_an_ordinary_run),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
