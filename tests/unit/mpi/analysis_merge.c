/** @file A merge changes nothing but ids, times and shares, in a result that has everything. */
#include "profile/job/merge.h"
#include "profile/load.h"
#include "views.h"

enum { SHIFT_MS = 7 };

static struct hw_profile *load(void)
{
	static const struct hw_naming_options naming;
	struct hw_profile *profile = NULL;
	assert_ok(hw_profile_load(HW_RELEASED "/format-1.hw", HW_READ_ALL, &naming, &profile));
	return profile;
}

/** Every rank is the same run, and starts SHIFT_MS after the one before. */
static struct hw_profile *job_of(uint32_t count)
{
	hw_cleanup(hw_profile_destroyp) struct hw_profile *rank = load();
	hw_cleanup(hw_job_deinit) struct hw_job job = {0};
	for (uint32_t number = 0; number < count; number++)
		hw_vec_push(&job.ranks, (struct hw_rank){number, NULL, ns_of(number * SHIFT_MS)});
	hw_vec_each(fact, &rank->result.facts)
		hw_result_copy_fact(&job.facts, &rank->result, fact);
	hw_result_set_number(&job.facts, HW_FACT_RECORDED_UNTIL,
			     rank->elapsed_ns + hw_vec_last(&job.ranks)->begin_ns);
	struct hw_merger merger;
	hw_merger_init(&merger, &job);
	hw_vec_each(place, &job.ranks)
		hw_merger_add(&merger, place, rank);
	return hw_merger_finish(&merger);
}

/** Instances are numbered across the job, and only in a job does a frame list its threads. */
static bool may_differ(const char *view, enum hw_column_id id)
{
	return id == HW_COLUMN_RANK || id == HW_COLUMN_INSTANCE ||
	       id == HW_COLUMN_PARENT_INSTANCE ||
	       (id == HW_COLUMN_THREADS && hw_equal(view, "regions"));
}

/** `later` may have more columns, and its instants are `shift_ms` later. */
static void assert_same_cells(const char *view, const struct answer *first,
			      const struct answer *later, double shift_ms)
{
	assert_true(first->table.rows.count > 0);
	assert_int_equal(first->table.rows.count, later->table.rows.count);
	for (size_t row = 0; row < first->table.rows.count; row++) {
		hw_vec_each(id, &first->table.columns) {
			if (may_differ(view, *id))
				continue;
			const struct hw_column *column = &hw_columns[*id];
			bool is_same = true;
			if (hw_column_is_text(*id))
				is_same = hw_equal(hw_table_text(&first->table, row, *id),
						   hw_table_text(&later->table, row, *id));
			else if (!hw_column_is_list(*id) && column->type != HW_TYPE_CALLEES &&
				 column->type != HW_TYPE_METADATA)
				is_same = fabs(figure_at(later, row, *id) -
					       figure_at(first, row, *id) -
					       (column->type == HW_TYPE_INSTANT) * shift_ms) < 1e-4;
			if (!is_same)
				fail_msg("%s differs in %s of row %zu", view, column->name, row);
		}
	}
}

static const struct question {
	const struct hw_view *view;
	unsigned group_by;
	const char *function;
} questions[] = {
	{&hw_functions_view, 1U << HW_BY_THREAD, "post"},
	{&hw_functions_view, 1U << HW_BY_TASK, "post"},
	{&hw_tree_view, 0, NULL},
	{&hw_threads_view, 1U << HW_BY_PROCESS, NULL},
	{&hw_waits_view, 0, NULL},
	{&hw_critical_path_view, 0, NULL},
	{&hw_locks_view, 1U << HW_BY_HOLDER | 1U << HW_BY_THREAD, NULL},
	{&hw_lines_view, 0, "post"},
	{&hw_asm_view, 0, "post"},
	{&hw_tasks_view, 1U << HW_BY_INSTANCE, NULL},
	{&hw_regions_view, 0, NULL},
	{&hw_markers_view, 0, NULL},
	{&hw_counters_view, 0, NULL},
};

/** Of each profile it asks about one rank, or with NULL about all. */
static void assert_same_views(struct hw_profile *one, const char *one_rank,
			      struct hw_profile *other, const char *other_rank, double shift_ms)
{
	for (size_t i = 0; i < HW_COUNT(questions); i++) {
		struct question question = questions[i];
		hw_texts functions = {&question.function, !!question.function, 1};
		timeline.profile = one;
		ASK(first, question.view, question.group_by, .functions = functions,
		    .ranks = {&one_rank, !!one_rank, 1});
		timeline.profile = other;
		ASK(later, question.view, question.group_by, .functions = functions,
		    .ranks = {&other_rank, !!other_rank, 1});
		assert_same_cells(question.view->name, &first, &later, shift_ms);
	}
}

static void a_job_of_one_rank_is_that_rank(void **state)
{
	hw_cleanup(hw_profile_destroyp) struct hw_profile *alone = load();
	hw_cleanup(hw_profile_destroyp) struct hw_profile *job = job_of(1);
	assert_same_views(alone, NULL, job, NULL, 0);
}

/** Only a later rank shows an id or a time that was not moved. */
static void a_second_rank_is_the_first_moved(void **state)
{
	hw_cleanup(hw_profile_destroyp) struct hw_profile *job = job_of(2);
	assert_same_views(job, "0", job, "1", SHIFT_MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_job_of_one_rank_is_that_rank),
		cmocka_unit_test(a_second_rank_is_the_first_moved),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
