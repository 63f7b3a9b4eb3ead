#include "result/memory_need.h"

#include "result/schema.h"

/** What the stages make of a row, beyond the row: a little less than `make bench` has measured. */
static const uint16_t derived_bytes[HW_TABLE_COUNT] = {
	[HW_TABLE_SWITCHES] = 160, [HW_TABLE_READINGS] = 40, [HW_TABLE_SAMPLES] = 24,
	[HW_TABLE_STACKS] = 60,	   [HW_TABLE_SYNCS] = 80,    [HW_TABLE_REPEATS] = 130};

static _Atomic uint64_t need;

uint64_t hw_memory_for_rows(const struct hw_result *rows, uint64_t tables)
{
	uint64_t bytes = 0;
	for (enum hw_table_id table = HW_TABLE_FACTS; table < HW_TABLE_COUNT; table++)
		if (tables >> table & 1)
			bytes += hw_rows_of(rows, table).count *
				 (hw_schema[table].row_size + derived_bytes[table]);
	return bytes;
}

void hw_note_memory_need(const struct hw_result *so_far, double share)
{
	need = (uint64_t)((double)hw_memory_for_rows(so_far, UINT64_MAX) / share);
}

uint64_t hw_memory_need(void)
{
	return need;
}
