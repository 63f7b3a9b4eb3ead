/** @file A table with VTune's titles, ordered and written as VTune does. A zeroed one is empty. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "report/terminal.h"

enum hw_vtune_unit { HW_VT_TEXT, HW_VT_SECONDS, HW_VT_PERCENT, HW_VT_COUNT };

struct hw_vtune_column {
	const char *title;
	enum hw_vtune_unit unit;
	bool is_key; ///< -column keeps it, named or not.
	bool is_hidden;
};

struct hw_vtune_cell {
	const char *text; ///< If set, it is shown in place of the number.
	double number;
};

struct hw_vtune_row {
	/** An earlier row that this one follows, however they are sorted; or HW_NONE. */
	uint32_t parent;
	uint32_t indent; ///< Of its first cell.
};

/** Columns are added first, then each row and its cells. */
struct hw_vtune_sheet {
	HW_VEC(struct hw_vtune_column) columns;
	HW_VEC(struct hw_vtune_row) rows;
	HW_VEC(struct hw_vtune_cell) cells;
	hw_ids order; ///< The rows to write.
	struct hw_arena arena;
};

void hw_vtune_add_column(struct hw_vtune_sheet *sheet, const char *title, enum hw_vtune_unit unit,
			 bool is_key);
uint32_t hw_vtune_add_row(struct hw_vtune_sheet *sheet, uint32_t parent, uint32_t indent);
/** Copies the text. */
void hw_vtune_add_text(struct hw_vtune_sheet *sheet, const char *text);
void hw_vtune_add_number(struct hw_vtune_sheet *sheet, double number);
void hw_vtune_sheet_deinit(struct hw_vtune_sheet *sheet);

/** Orders rows among their siblings, by the titles of `descending` and then of `ascending`. */
HW_MUST_CHECK struct hw_error *hw_vtune_sort(struct hw_vtune_sheet *sheet,
					     const hw_texts *descending, const hw_texts *ascending);
/** Hides each column whose title contains none of the parts, if there are any. */
HW_MUST_CHECK struct hw_error *hw_vtune_keep_columns(struct hw_vtune_sheet *sheet,
						     const hw_texts *parts);

/** `delimiter` is NULL for text. The phrase lives in `arena`. */
const char *hw_vtune_amount(struct hw_arena *arena, double number, enum hw_vtune_unit unit,
			    const char *delimiter);
void hw_vtune_write_sheet(struct hw_vtune_sheet *sheet, const char *delimiter,
			  const struct hw_terminal *terminal);
