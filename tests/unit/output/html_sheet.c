/** @file Thinning keeps sums, and gives up no more of the times than it gains by. */
#include "html/sheet.h"
#include "unit.h"

enum { EVENTS = 160000, STEP_NS = 10, ELAPSED_NS = EVENTS * STEP_NS, AMOUNT = 3 };

/** The events take `*kinds` keys in turn. */
static void add_events(struct hw_sheet *sheet, void *kinds)
{
	for (uint32_t i = 0; i < EVENTS; i++)
		hw_sheet_fold(sheet, i * STEP_NS, i * STEP_NS + 1, i % *(uint32_t *)kinds, i);
}

static void bins_widen_only_while_that_pays(void **state)
{
	static const struct {
		const char *name;
		uint32_t kinds, most_rows, rows_allowed;
		double widest_bin_ns;
	} cases[] = {
		{"all fit", 1, EVENTS, EVENTS, 0},
		{"few kinds", 4, 64000, 64000, ELAPSED_NS / 4000.0 + 1},
		{"more rows before bins that show", 100, 64000, 128000, ELAPSED_NS / 1000.0 + 1},
		{"all differ", EVENTS, 64000, EVENTS, ELAPSED_NS / 1000.0 + 1},
		{"more kinds than rows", 1000, 100, 2000, ELAPSED_NS + 1},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct hw_sheet sheet = hw_sheet_of(
			"events", HW_FIELDS(HW_SPAN_FIELDS, {"kind", HW_KEY}, {"amount", HW_SUM}));
		hw_sheet_fill(&sheet, cases[i].most_rows, ELAPSED_NS, add_events,
			      &(uint32_t){cases[i].kinds});
		double sum = 0;
		for (uint32_t row = 0; row < sheet.rows; row++)
			sum += hw_sheet_row(&sheet, row)[AMOUNT];
		if (sum != EVENTS * (EVENTS - 1.0) / 2 || sheet.rows > cases[i].rows_allowed ||
		    sheet.bin_ns > cases[i].widest_bin_ns)
			fail_msg("%s: %u rows in bins of %g ns sum to %g", cases[i].name,
				 sheet.rows, sheet.bin_ns, sum);
		struct hw_book book = {0};
		HW_AUTO_FREE hw_buffer bytes = {0};
		hw_book_take(&book, &sheet);
		hw_book_close(&book, &bytes);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(bins_widen_only_while_that_pays)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
