/** @file Go's table of functions, as a binary may hold it. */
#include "fuzz.h"
#include "go_table_builder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hw_go_table table;
	struct hw_go_section all = {data, size, 0};
	hw_go_table_init(&table, find_section, &(struct go_file){all, all, all});
	for (size_t i = 0; i < HW_MIN(table.count, 64); i++) {
		struct hw_go_function listed, found;
		int32_t frame_size = 0;
		if (!hw_go_table_at(&table, i, &listed) ||
		    !hw_go_table_find(&table, listed.end - 1, &found))
			continue;
		assert(found.start < listed.end && listed.end <= found.end);
		assert((const uint8_t *)found.name + strlen(found.name) < data + size);
		if (hw_go_frame_size(&table, &found, listed.end - 1, &frame_size))
			assert(frame_size >= 0);
	}
	return 0;
}

static void add_seeds(void)
{
	for (int is_1_20 = 0; is_1_20 < 2; is_1_20++) {
		HW_AUTO_FREE hw_buffer bytes = {0};
		build_go_table(&bytes, is_1_20);
		add_seed(&bytes);
	}
}
