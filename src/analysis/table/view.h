/** @file What a view is: it turns a selection into a table. */
#pragma once
#include "analysis/table/table.h"
#include "profile/select/selection.h"

enum hw_group_key {
	HW_BY_RANK,
	HW_BY_PROCESS,
	HW_BY_POOL,
	HW_BY_THREAD,
	HW_BY_MODULE,
	HW_BY_FUNCTION,
	HW_BY_TASK,
	HW_BY_REGION,
	HW_BY_INSTANCE,
	HW_BY_LOCK,
	HW_BY_HOLDER,
	HW_GROUP_KEY_COUNT
};

/** The column that names each key, and that --group-by names it by. */
extern const enum hw_column_id hw_group_columns[HW_GROUP_KEY_COUNT];

struct hw_what_if;

struct hw_query {
	const struct hw_selection *selection;
	unsigned group_by; ///< A bit for each hw_group_key.
	/** What a suggested command needs, but for --function, to be about the same data. */
	const char *repeated_arguments;
	const struct hw_naming_options *naming; ///< Where to look for source; may be NULL.
	/** What the sums can do without: the `elapsed` column, any stack, and all but waits. */
	bool skips_elapsed, skips_stacks, skips_work;
	const struct hw_what_if *what_if; ///< The changes to predict; may be NULL.
	bool is_for_page;		  ///< It is handed on, so it gets only the source that ran.
};

#define HW_END_OF_COLUMNS HW_COLUMN_COUNT
#define HW_COLUMN_LIST(...) ((const enum hw_column_id[]){__VA_ARGS__, HW_END_OF_COLUMNS})

struct hw_view {
	const char *name, *row_meaning, *example;
	const enum hw_column_id *columns, *text_columns; ///< Each until HW_END_OF_COLUMNS.
	/** What --group-by instance adds, and text then shows; NULL if it means a task's. */
	const enum hw_column_id *instance_columns;
	const enum hw_column_id *stack_columns; ///< What --stacks adds; NULL if it does not apply.
	enum hw_column_id sort, tie_breaker;	///< Not `elapsed`, which is measured only if shown.
	unsigned refused_keys;			///< Group keys that do not apply.
	unsigned own_keys;			///< Group keys that its rows are split by already.
	bool is_tree, ignores_stacks, needs_function, needs_tasks, has_holders;
	bool has_own_order;  ///< Its rows are ranked by something that no column need hold.
	bool lists_regions;  ///< So `instance` is a region's, and slices are split by region.
	bool shows_metadata; ///< Tasks decide which metadata is left for it, so they are read.
	const char *when_empty;
	unsigned needs; ///< Bits of hw_dropped. Without those events, being empty proves nothing.
	void (*fill)(const struct hw_query *query, struct hw_table *table);
};

/** Gives an empty table the view's columns, and those of the group keys. */
void hw_view_add_columns(const struct hw_view *view, unsigned group_by,
			 const struct hw_filters *filters, struct hw_table *table);
/** Fills an empty table, in the view's own order. It borrows from the selection. */
void hw_view_build(const struct hw_view *view, const struct hw_query *query,
		   struct hw_table *table);

/** Sets what the selection must work out for the view, whatever it filters. */
void hw_view_prepare_filters(const struct hw_view *view, unsigned group_by,
			     struct hw_filters *filters);
