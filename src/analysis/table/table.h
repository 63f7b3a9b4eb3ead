/** @file What every view produces: rows of cells under named columns. A zeroed table is empty. */
#pragma once
#include "analysis/table/columns.h"
#include "base/arena.h"
#include "base/vector.h"

struct hw_callee {
	const char *function;
	double cpu_ns, wall_ns;
	bool inlined;
};

/** The most wall first. */
typedef HW_VEC(struct hw_callee) hw_callees;

struct hw_metadata_entry {
	const char *key, *value;
	bool is_numeric; ///< The value is a number or a list of them, as in JSON.
};

typedef HW_VEC(struct hw_metadata_entry) hw_metadata;

/** A zeroed cell has no value. */
struct hw_cell {
	bool is_set;
	bool names_function;
	uint32_t function; ///< If so, which one; others may have the same name.
	union {
		/** Borrowed from the table's arena, the selection or the profile. */
		const char *text;
		double number;
		const hw_callees *callees;
		const hw_metadata *metadata;
		const hw_texts *list;
	};
};

struct hw_row {
	struct hw_cell *cells;
	uint32_t parent; ///< In a tree, the row above, which comes earlier; else HW_NONE.
	uint32_t depth;
	const char *heading; ///< In a listing, of the part that begins with this row; else NULL.
	uint32_t subject;    ///< Of a heading of lines: the function, or the file's string.
	bool is_scaffolding; ///< Of no interest unless it has time of its own, as start-up code.
	bool is_minor;	     ///< Text shows it only under --all.
	bool is_stale;	     ///< Its source text may not be what was compiled.
	uint8_t section;     ///< Rows are ordered by this first.
};

typedef HW_VEC(enum hw_column_id) hw_column_ids;

struct hw_table {
	hw_column_ids columns;
	uint8_t slots[HW_COLUMN_COUNT]; ///< One more than a column's place in a row; 0 if absent.
	HW_VEC(struct hw_row) rows;
	double wall;		     ///< Of all that was selected, in seconds.
	bool is_listing;	     ///< Its rows are code, in the order in which they were added.
	const char *const *sections; ///< Their titles, or NULL if there is but one.
	hw_texts warnings;
	const char *assumptions; ///< A sentence on what its figures take for granted, or NULL.
	hw_texts next_commands;
	struct hw_arena arena;
};

/** Call it before adding rows. A column that the table has already keeps its place. */
void hw_table_add_column(struct hw_table *table, enum hw_column_id column);
void hw_table_deinit(struct hw_table *table);

/** Later calls that set cells are about this row. They ignore columns that the table lacks. */
struct hw_row *hw_table_add_row(struct hw_table *table, uint32_t parent);
/** NULL and "" are no value. */
void hw_table_set_text(struct hw_table *table, enum hw_column_id column, const char *text);
/** As hw_table_set_text, for text that would not last as long as the table. */
void hw_table_copy_text(struct hw_table *table, enum hw_column_id column, const char *text);
void hw_table_set_function(struct hw_table *table, enum hw_column_id column, const char *name,
			   uint32_t function);
void hw_table_set_number(struct hw_table *table, enum hw_column_id column, double number);
void hw_table_set_time(struct hw_table *table, enum hw_column_id column, double ns);
/** Sets the file, and the line unless it is 0. */
void hw_table_set_place(struct hw_table *table, const char *file, uint32_t line);
/** Unlike other text, "" is a value: a blank line. */
void hw_table_set_source(struct hw_table *table, const char *text);
/** Copies the list. */
void hw_table_set_callees(struct hw_table *table, const hw_callees *callees);
void hw_table_set_metadata(struct hw_table *table, const hw_metadata *metadata);
void hw_table_set_list(struct hw_table *table, enum hw_column_id column, const hw_texts *list);
/** Adds a sentence on how far to trust the table, unless it has it already. */
void hw_table_warn(struct hw_table *table, const char *format, ...) HW_PRINTF(2, 3);

struct hw_cell hw_table_cell(const struct hw_table *table, size_t row, enum hw_column_id column);
/** 0 for no value. */
double hw_table_number(const struct hw_table *table, size_t row, enum hw_column_id column);
/** "" for no value. */
const char *hw_table_text(const struct hw_table *table, size_t row, enum hw_column_id column);

static inline bool hw_column_is_text(enum hw_column_id column)
{
	return hw_columns[column].type == HW_TYPE_TEXT || hw_columns[column].type == HW_TYPE_PATH;
}

static inline bool hw_column_is_list(enum hw_column_id column)
{
	return hw_columns[column].type == HW_TYPE_TEXTS ||
	       hw_columns[column].type == HW_TYPE_NUMBERS;
}

/**
 * Orders rows by `column`, then by `tie_breaker`: amounts from the largest, all else ascending.
 * A tree's rows are ordered among their siblings, follow their parent, and get their ids.
 */
void hw_table_sort(struct hw_table *table, enum hw_column_id column, enum hw_column_id tie_breaker);
