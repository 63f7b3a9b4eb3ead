#include "profile/segments/carried_rows.h"

void hw_carry(struct hw_carried_rows *carried, enum hw_table_id table, uint64_t number,
	      const void *row, struct hw_span span)
{
	size_t copy = hw_rows_of(&carried->copies, table).count;
	hw_rows_append(&carried->copies, table, (struct hw_rows){(char *)row, 1, 1});
	hw_vec_push(&carried->of[table], (struct hw_carried_row){number, span, copy});
}

static int by_number(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_carried_row *)a)->number,
			  ((const struct hw_carried_row *)b)->number);
}

void hw_order_carried_rows(struct hw_carried_rows *carried)
{
	hw_each_segment_table(table) {
		__auto_type rows = &carried->of[table];
		hw_vec_sort(rows, by_number);
		size_t kept = 0;
		hw_vec_each(row, rows) {
			struct hw_carried_row *last = kept ? &rows->at[kept - 1] : NULL;
			if (last && last->number == row->number)
				last->span =
					(struct hw_span){HW_MIN(last->span.begin, row->span.begin),
							 HW_MAX(last->span.end, row->span.end)};
			else
				rows->at[kept++] = *row;
		}
		rows->count = kept;
	}
}

void hw_carried_rows_deinit(struct hw_carried_rows *carried)
{
	hw_vec_deinit(&carried->edges);
	hw_result_deinit(&carried->copies);
	hw_each_segment_table(table)
		hw_vec_deinit(&carried->of[table]);
}
