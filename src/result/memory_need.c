#include "result/memory_need.h"

#include "result/schema.h"

/** What the stages make of a row, beyond the row: a little less than `make bench` has measured. */
static const uint16_t derived_bytes[HW_TABLE_COUNT] = {[HW_TABLE_SWITCHES] = 100,
						       [HW_TABLE_SAMPLES] = 8,
						       [HW_TABLE_STACKS] = 60,
						       [HW_TABLE_SYNCS] = 40,
						       [HW_TABLE_REPEATS] = 64};

static _Atomic uint64_t need;

void hw_note_memory_need(const struct hw_result *so_far, double share)
{
	uint64_t bytes = 0;
	for (enum hw_table_id table = HW_TABLE_FACTS; table < HW_TABLE_COUNT; table++)
		bytes += hw_rows_of(so_far, table).count *
			 (hw_schema[table].row_size + derived_bytes[table]);
	need = (uint64_t)((double)bytes / share);
}

uint64_t hw_memory_need(void)
{
	return need;
}
