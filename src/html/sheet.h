/**
 * @file The tables that the page is given. One that would be too long is thinned: brief rows that
 * agree on every key, and begin in one bin of time, become one row with their sums.
 */
#pragma once
#include "base/buffer.h"
#include "base/interner.h"

enum hw_role {
	HW_KEY,
	HW_TEXT, ///< A key that hw_book_text gave.
	HW_ANY,	 ///< A folded row keeps its first member's.
	HW_ANY_TEXT,
	HW_SUM,
	HW_LEAST,
	HW_MOST,
};

struct hw_field {
	const char *name; ///< NULL ends a list.
	enum hw_role role;
};

#define HW_FIELDS(...) ((const struct hw_field[]){__VA_ARGS__, {NULL, HW_KEY}})
/** What a sheet that can be thinned begins with. */
#define HW_SPAN_FIELDS         \
	{"begin", HW_LEAST},   \
	{                      \
		"end", HW_MOST \
	}

struct hw_sheet {
	const char *name;
	const struct hw_field *fields;
	size_t width;
	HW_VEC(double) cells; ///< Row by row.
	uint32_t rows, most_rows;
	double bin_ns; ///< 0 unless it is thinned.
	bool overflowed;
	struct hw_interner folds;
	hw_ids row_of_fold;
};

/** All the sheets of a page, encoded as page/sheets.js reads them. Starts zeroed. */
struct hw_book {
	struct hw_interner texts;
	hw_buffer sheets;
	double widest_bin_ns;
};

static inline double hw_id(uint32_t id)
{
	return id == HW_NONE ? -1 : (double)id;
}

/** Borrows its arguments. */
struct hw_sheet hw_sheet_of(const char *name, const struct hw_field *fields);
/** Returns the row's number. It is never folded. */
uint32_t hw_sheet_add_cells(struct hw_sheet *sheet, const double *cells, size_t count);
/** Returns its number, or that of the row it was folded into; HW_NONE after an overflow. */
uint32_t hw_sheet_fold_cells(struct hw_sheet *sheet, const double *cells, size_t count);

#define HW_CELLS(...) (const double[]){__VA_ARGS__}, HW_COUNT(((const double[]){__VA_ARGS__}))
#define hw_sheet_add(sheet, ...) hw_sheet_add_cells(sheet, HW_CELLS(__VA_ARGS__))
#define hw_sheet_fold(sheet, ...) hw_sheet_fold_cells(sheet, HW_CELLS(__VA_ARGS__))

static inline double *hw_sheet_row(const struct hw_sheet *sheet, uint32_t row)
{
	return &sheet->cells.at[(size_t)row * sheet->width];
}

typedef void hw_fill_fn(struct hw_sheet *sheet, void *context);

/**
 * Calls `fill` with ever wider bins, until the rows are few enough. Once bins are wider than a
 * pixel that is twice `most_rows`, or twice what a single bin would leave.
 */
void hw_sheet_fill(struct hw_sheet *sheet, uint32_t most_rows, uint64_t elapsed_ns,
		   hw_fill_fn *fill, void *context);

/** NULL is "". */
double hw_book_text(struct hw_book *book, const char *text);
/** Encodes the sheet, and frees it. */
void hw_book_take(struct hw_book *book, struct hw_sheet *sheet);
/** Adds the book's compressed bytes to `to`, and frees it. */
void hw_book_close(struct hw_book *book, hw_buffer *to);
