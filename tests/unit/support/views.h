/** @file Asks a view about the timeline's profile. */
#pragma once
#include "analysis/view_list.h"
#include "base/buffer.h"
#include "timeline.h"

struct answer {
	struct hw_filters filters;
	struct hw_selection selection;
	struct hw_query query;
	struct hw_table table;
};

/** A filter's list of one name, which lasts as long as the block. */
#define NAMED(name) ((hw_texts){(const char *[]){name}, 1, 1})

/** Declares `name`, the view's answer, for the rest of the block. The rest are filters. */
#define ASK(name, view, group_by, ...)                                      \
	hw_cleanup(forget) struct answer name = {.filters = {__VA_ARGS__}}; \
	ask(&(name), view, group_by)

static inline void ask(struct answer *answer, const struct hw_view *view, unsigned group_by)
{
	hw_view_prepare_filters(view, group_by, &answer->filters);
	assert_ok(hw_selection_init(&answer->selection, timeline.profile, &answer->filters));
	answer->query = (struct hw_query){
		.selection = &answer->selection, .group_by = group_by, .repeated_arguments = ""};
	hw_view_build(view, &answer->query, &answer->table);
}

static inline void forget(struct answer *answer)
{
	hw_table_deinit(&answer->table);
	hw_selection_deinit(&answer->selection);
}

/** In milliseconds, if the column is a time. */
static inline double figure_at(const struct answer *answer, size_t row, enum hw_column_id column)
{
	enum hw_column_type type = hw_columns[column].type;
	return hw_table_number(&answer->table, row, column) *
	       (type == HW_TYPE_SECONDS || type == HW_TYPE_INSTANT || type == HW_TYPE_DURATION
			? 1000
			: 1);
}

/** The sum of a column over the rows whose `key` is `name`, or over all if that is NULL. */
static inline double sum_where(const struct answer *answer, enum hw_column_id key, const char *name,
			       enum hw_column_id column)
{
	double sum = 0;
	for (size_t row = 0; row < answer->table.rows.count; row++)
		if (!name || hw_equal(hw_table_text(&answer->table, row, key), name))
			sum += figure_at(answer, row, column);
	return sum;
}

#define FIGURE(answer, function, column) \
	sum_where(&(answer), HW_COLUMN_FUNCTION, function, HW_COLUMN_##column)
#define TEXT_AT(answer, row, column) hw_table_text(&(answer).table, row, HW_COLUMN_##column)
