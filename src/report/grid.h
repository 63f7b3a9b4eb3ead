/** @file Lays text out in columns that fit the terminal. */
#pragma once
#include "base/arena.h"
#include "report/terminal.h"

struct hw_grid_column {
	const char *title;
	bool right_aligned;
	bool is_needed;	    ///< Never dropped for lack of room. Others go from the right.
	size_t least_width; ///< How far its cells may be shortened; 0 for not at all.
	enum {
		HW_CUT_MIDDLE,
		HW_CUT_TEMPLATES_FIRST, ///< For names, as base/text/names.h says.
		HW_CUT_FOLDERS_FIRST,
		HW_CUT_END
	} cut;
	bool goes_last; ///< It is dropped only after all others that may be.
	size_t width;
};

struct hw_grid_cell {
	const char *text;
	size_t indent;
	enum hw_ink ink;
};

/** Starts zeroed but for `terminal`. Columns are added first, then cells row by row. */
struct hw_grid {
	const struct hw_terminal *terminal;
	HW_VEC(struct hw_grid_column) columns;
	HW_VEC(struct hw_grid_cell) cells;
	struct hw_arena arena;
};

/** Adds the next cell, from any text. */
struct hw_grid_cell *hw_grid_add(struct hw_grid *grid, enum hw_ink ink, const char *text);
/** Adds a bar for a share, of which the part `hollow` is drawn lighter. Both are from 0 to 1. */
void hw_grid_add_bar(struct hw_grid *grid, size_t full_width, double share, double hollow);
/** Leaves out any column that has no text at all, unless it is needed. */
void hw_grid_print(struct hw_grid *grid);
void hw_grid_deinit(struct hw_grid *grid);
