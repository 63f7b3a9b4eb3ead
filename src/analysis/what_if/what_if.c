#include "analysis/what_if/what_if.h"

#include "analysis/what_if/candidates.h"
#include "analysis/what_if/typed_edits.h"
#include "profile/model/cores.h"
#include "profile/replay/script.h"

static const double speeds[] = {1.1, 1.25, 1.5, 2, 3, 4, 8, 16, 100};
static const double core_counts[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64};

typedef HW_VEC(struct hw_prediction) prediction_list;

static bool varies_cores(const hw_edits *given)
{
	return !given->count || given->at->kind > HW_EDIT_LINE;
}

size_t hw_what_if_row_count(const hw_edits *edits, enum hw_what_if_form form)
{
	if (form == HW_CURVE)
		return varies_cores(edits) ? HW_COUNT(core_counts) : HW_COUNT(speeds);
	return form == HW_EACH_ALONE ? edits->count : 1;
}

/** Each point has the given edits, with the first at another speed; or with cores before them. */
static void plan_curve(const hw_edits *given, struct hw_arena *arena, prediction_list *ret)
{
	bool is_of_cores = varies_cores(given);
	size_t count = given->count + is_of_cores;
	for (size_t i = 0; i < hw_what_if_row_count(given, HW_CURVE); i++) {
		struct hw_edit *edits = hw_arena_alloc(arena, count * sizeof(*edits));
		edits->kind = HW_EDIT_CORES;
		for (size_t j = 0; j < given->count; j++)
			edits[is_of_cores + j] = given->at[j];
		edits->amount = is_of_cores ? core_counts[i] : speeds[i];
		hw_vec_push(ret, (struct hw_prediction){edits, .edit_count = count});
	}
}

static int shortest_first(const void *a, const void *b)
{
	const struct hw_prediction *left = a, *right = b;
	int order = HW_COMPARE(left->ns, right->ns);
	return order ? order : HW_COMPARE(left->edits, right->edits);
}

static void add_row(const struct hw_predictor *predictor, const struct hw_prediction *prediction,
		    bool is_point, struct hw_table *table)
{
	HW_AUTO_FREE hw_buffer words = {0};
	for (size_t i = 0; i < prediction->edit_count; i++)
		hw_add_edit_words(&words, &prediction->edits[i]);
	const struct hw_edit *edit = prediction->edits;
	bool is_single = is_point || prediction->edit_count == 1;
	HW_AUTO_FREE char *name =
		edit->name ? hw_strdup(edit->name) : hw_format("%g", edit->amount);
	hw_table_add_row(table, HW_NONE);
	hw_table_copy_text(table, HW_COLUMN_EDITS, hw_buffer_text(&words));
	hw_table_set_text(table, HW_COLUMN_KIND, is_single ? hw_edit_noun(edit->kind) : "combined");
	hw_table_copy_text(table, HW_COLUMN_NAME, is_single ? name : "");
	hw_table_set_time(table, HW_COLUMN_LOW, prediction->low_ns);
	hw_table_set_time(table, HW_COLUMN_HIGH, prediction->high_ns);
	if (prediction->doubt)
		return;
	hw_table_set_time(table, HW_COLUMN_PREDICTED, prediction->ns);
	double saves_ns = hw_saving_ns(predictor, prediction);
	bool is_rounding = saves_ns < 0 && saves_ns > -predictor->recorded_ns / 1000;
	hw_table_set_time(table, HW_COLUMN_SAVES, is_rounding ? 0 : saves_ns);
}

static void warn(const struct hw_predictor *predictor, const prediction_list *predictions,
		 struct hw_table *table)
{
	hw_vec_each(prediction, predictions)
		if (prediction->doubt)
			hw_table_warn(table, "%s", prediction->doubt);
	if (predictor->script->is_cut_short)
		hw_table_warn(table,
			      "The program did not end by itself, so these are times for the "
			      "same amount of work.");
	double quota = hw_core_quota(predictor->selection->profile);
	hw_vec_each(prediction, predictions)
		for (size_t i = 0; i < prediction->edit_count; i++)
			if (prediction->edits[i].kind == HW_EDIT_CORES && quota > 0 &&
			    prediction->edits[i].amount > quota)
				hw_table_warn(table,
					      "A CPU quota of %g cores holds, however many cores "
					      "there are.",
					      quota);
}

void hw_add_what_if_rows(struct hw_predictor *predictor, const hw_edits *edits,
			 enum hw_what_if_form form, struct hw_table *table)
{
	HW_AUTO_FREE prediction_list predictions = {0};
	if (form == HW_CURVE)
		plan_curve(edits, &predictor->arena, &predictions);
	else if (form == HW_ALL_TOGETHER)
		hw_vec_push(&predictions,
			    (struct hw_prediction){edits->at, .edit_count = edits->count});
	else
		hw_vec_each(edit, edits)
			hw_vec_push(&predictions, (struct hw_prediction){edit, .edit_count = 1});
	hw_predict(predictor, predictions.at, predictions.count, false);
	if (form == HW_EACH_ALONE)
		hw_vec_sort(&predictions, shortest_first);
	hw_vec_each(prediction, &predictions)
		add_row(predictor, prediction, form == HW_CURVE, table);
	warn(predictor, &predictions, table);
	table->assumptions = HW_ASSUMPTIONS;
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_what_if *asked = query->what_if;
	if (!hw_can_predict(query->selection->profile))
		return;
	hw_cleanup(hw_predictor_deinit) struct hw_predictor predictor;
	hw_predictor_init(&predictor, query->selection);
	if (asked && (asked->draws_curve || asked->edits.count)) {
		hw_add_what_if_rows(&predictor, &asked->edits,
				    asked->draws_curve ? HW_CURVE : HW_ALL_TOGETHER, table);
		return;
	}
	HW_AUTO_FREE hw_edits candidates = {0};
	hw_list_candidates(query, &predictor.arena, &candidates);
	hw_add_what_if_rows(&predictor, &candidates, HW_EACH_ALONE, table);
}

const struct hw_view hw_what_if_view = {
	.name = "what-if",
	.row_meaning =
		"a change to the program or the machine, and how long the run would then take",
	.example = "--faster parse=2 --cores 8",
	.columns =
		HW_COLUMN_LIST(HW_COLUMN_EDITS, HW_COLUMN_KIND, HW_COLUMN_NAME, HW_COLUMN_PREDICTED,
			       HW_COLUMN_LOW, HW_COLUMN_HIGH, HW_COLUMN_SAVES),
	.text_columns = HW_COLUMN_LIST(HW_COLUMN_SAVES, HW_COLUMN_EDITS, HW_COLUMN_PREDICTED,
				       HW_COLUMN_LOW, HW_COLUMN_HIGH),
	.sort = HW_COLUMN_SAVES,
	.tie_breaker = HW_COLUMN_LOW,
	.has_own_order = true,
	.fill = fill,
};
