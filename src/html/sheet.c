#include "html/sheet.h"

#include "base/text/utf8.h"

#include <assert.h>
#include <math.h>
#include <zlib.h>

enum { MOST_FIELDS = 24 };

struct hw_sheet hw_sheet_of(const char *name, const struct hw_field *fields)
{
	struct hw_sheet sheet = {.name = name, .fields = fields, .most_rows = UINT32_MAX};
	while (fields[sheet.width].name)
		sheet.width++;
	assert(sheet.width <= MOST_FIELDS);
	return sheet;
}

static void clear(struct hw_sheet *sheet)
{
	hw_vec_deinit(&sheet->cells);
	hw_vec_deinit(&sheet->row_of_fold);
	hw_interner_deinit(&sheet->folds);
	*sheet = hw_sheet_of(sheet->name, sheet->fields);
}

uint32_t hw_sheet_add_cells(struct hw_sheet *sheet, const double *cells, size_t count)
{
	assert(count == sheet->width);
	sheet->overflowed |= sheet->rows == sheet->most_rows;
	if (sheet->overflowed)
		return HW_NONE;
	hw_vec_extend(&sheet->cells, sheet->cells.count + count, 0);
	memcpy(hw_sheet_row(sheet, sheet->rows), cells, count * sizeof(*cells));
	return sheet->rows++;
}

uint32_t hw_sheet_fold_cells(struct hw_sheet *sheet, const double *cells, size_t count)
{
	if (sheet->overflowed || sheet->bin_ns == 0 || cells[1] - cells[0] >= sheet->bin_ns)
		return hw_sheet_add_cells(sheet, cells, count);
	double key[MOST_FIELDS] = {floor(cells[0] / sheet->bin_ns)};
	size_t length = 1;
	for (size_t i = 0; i < count; i++)
		if (sheet->fields[i].role <= HW_TEXT)
			key[length++] = cells[i];
	uint32_t fold = hw_intern_bytes(&sheet->folds, key, length * sizeof(*key));
	if (fold == sheet->row_of_fold.count) {
		uint32_t added = hw_sheet_add_cells(sheet, cells, count);
		hw_vec_push(&sheet->row_of_fold, added);
		return added;
	}
	double *row = hw_sheet_row(sheet, sheet->row_of_fold.at[fold]);
	for (size_t i = 0; i < count; i++) {
		enum hw_role role = sheet->fields[i].role;
		row[i] = role == HW_SUM	    ? row[i] + cells[i]
			 : role == HW_LEAST ? fmin(row[i], cells[i])
			 : role == HW_MOST  ? fmax(row[i], cells[i])
					    : row[i];
	}
	return sheet->row_of_fold.at[fold];
}

static void start_again(struct hw_sheet *sheet, uint32_t most_rows, uint64_t bin_ns)
{
	clear(sheet);
	sheet->bin_ns = (double)bin_ns + 1;
	sheet->most_rows = most_rows;
}

void hw_sheet_fill(struct hw_sheet *sheet, uint32_t most_rows, uint64_t elapsed_ns,
		   hw_fill_fn *fill, void *context)
{
	enum { BINS_ON_A_SCREEN = 2000 };
	sheet->most_rows = most_rows;
	fill(sheet, context);
	uint32_t bins = HW_MAX(most_rows / 16, 1);
	for (; sheet->overflowed && bins >= BINS_ON_A_SCREEN; bins /= 4) {
		start_again(sheet, most_rows, elapsed_ns / bins);
		fill(sheet, context);
	}
	if (!sheet->overflowed)
		return;
	// Wider bins show, and gain little where rows differ in their keys. So allow more rows.
	start_again(sheet, UINT32_MAX, elapsed_ns);
	fill(sheet, context);
	uint64_t allowed = 2 * (uint64_t)HW_MAX(most_rows, sheet->rows);
	do {
		start_again(sheet, (uint32_t)HW_MIN(allowed, UINT32_MAX), elapsed_ns / bins);
		fill(sheet, context);
		bins = HW_MAX(bins / 4, 1);
	} while (sheet->overflowed);
}

double hw_book_text(struct hw_book *book, const char *text)
{
	return hw_intern(&book->texts, text ? text : "");
}

/** A column of whole numbers is stored as its distances from the best of these guesses. */
enum guess { NOTHING, ROW_ABOVE, LENGTH, NEXT_BEGIN, FIELD_BEFORE };
enum cell_type { SMALL, LARGE, REAL, TEXT };

static uint64_t residue(const struct hw_sheet *sheet, uint32_t number, size_t field, size_t guess)
{
	const double *row = hw_sheet_row(sheet, number);
	double guessed = guess >= FIELD_BEFORE ? row[guess - FIELD_BEFORE]
			 : guess == LENGTH     ? row[1] - row[0]
			 : guess == NEXT_BEGIN ? (number + 1 < sheet->rows ? row[sheet->width] : 0)
			 : guess == ROW_ABOVE && number ? (row - sheet->width)[field]
							: 0;
	double distance = row[field] - guessed;
	return (uint64_t)(distance < 0 ? -2 * distance - 1 : 2 * distance);
}

static enum cell_type type_of(const struct hw_sheet *sheet, size_t field)
{
	if (sheet->fields[field].role == HW_TEXT || sheet->fields[field].role == HW_ANY_TEXT)
		return TEXT;
	enum cell_type type = SMALL;
	for (uint32_t row = 0; row < sheet->rows; row++) {
		double cell = hw_sheet_row(sheet, row)[field];
		if (!(fabs(cell) < 0x1p50) || cell != (double)(int64_t)cell)
			return REAL;
		type = fabs(cell) > INT32_MAX ? LARGE : type;
	}
	return type;
}

static size_t best_guess(const struct hw_sheet *sheet, size_t field, const enum cell_type *types)
{
	enum { ROWS_TRIED = 4001 };
	size_t best = NOTHING, least_bits = SIZE_MAX;
	for (size_t guess = NOTHING; guess < FIELD_BEFORE + field; guess++) {
		if ((guess == LENGTH && (field < 2 || types[0] > LARGE || types[1] > LARGE)) ||
		    (guess == NEXT_BEGIN && (field != 1 || types[0] > LARGE)) ||
		    (guess >= FIELD_BEFORE && types[guess - FIELD_BEFORE] > LARGE))
			continue;
		size_t bits = 0;
		for (uint32_t row = 0; row < sheet->rows; row += sheet->rows / ROWS_TRIED | 1)
			bits += 64 -
				(size_t)__builtin_clzll(residue(sheet, row, field, guess) << 1 | 1);
		if (bits < least_bits) {
			least_bits = bits;
			best = guess;
		}
	}
	return best;
}

void hw_book_take(struct hw_book *book, struct hw_sheet *sheet)
{
	hw_buffer *to = &book->sheets;
	hw_buffer_add_varint(to, hw_intern(&book->texts, sheet->name));
	hw_buffer_add_varint(to, sheet->rows);
	hw_buffer_add_varint(to, sheet->width);
	enum cell_type types[MOST_FIELDS] = {0};
	for (size_t field = 0; field < sheet->width; field++) {
		types[field] = type_of(sheet, field);
		size_t guess = types[field] == REAL ? NOTHING : best_guess(sheet, field, types);
		hw_buffer_add_varint(to, hw_intern(&book->texts, sheet->fields[field].name));
		hw_buffer_add_varint(to, types[field]);
		hw_buffer_add_varint(to, guess);
		for (uint32_t row = 0; row < sheet->rows; row++) {
			if (types[field] == REAL)
				hw_buffer_add(to, &hw_sheet_row(sheet, row)[field], sizeof(double));
			else
				hw_buffer_add_varint(to, residue(sheet, row, field, guess));
		}
	}
	book->widest_bin_ns = fmax(book->widest_bin_ns, sheet->bin_ns);
	clear(sheet);
}

/** As in JSON reports, a byte that is not UTF-8 is taken as Latin-1. */
static void add_text(hw_buffer *to, const char *text)
{
	while (*text) {
		uint32_t code;
		size_t length = hw_utf8_decode(text, &code);
		if (length)
			hw_buffer_add(to, text, length);
		else
			hw_utf8_add_latin1(to, (uint8_t)code);
		text += HW_MAX(length, 1);
	}
	hw_vec_push(to, '\0');
}

void hw_book_close(struct hw_book *book, hw_buffer *to)
{
	enum { LEVEL = 4 }; // Higher ones take several times as long, and save 3%.
	HW_AUTO_FREE hw_buffer texts = {0};
	HW_AUTO_FREE hw_buffer plain = {0};
	hw_vec_each(text, &book->texts.items)
		add_text(&texts, text->at);
	hw_buffer_add_varint(&plain, texts.count);
	hw_buffer_add(&plain, texts.at, texts.count);
	hw_buffer_add(&plain, book->sheets.at, book->sheets.count);
	uLongf size = compressBound((uLong)plain.count);
	hw_vec_reserve(to, to->count + size);
	int status = compress2((Bytef *)to->at + to->count, &size, (Bytef *)plain.at,
			       (uLong)plain.count, LEVEL);
	assert(status == Z_OK);
	to->count += size;
	hw_interner_deinit(&book->texts);
	hw_vec_deinit(&book->sheets);
}
