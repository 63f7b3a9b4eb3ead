/** @file Takes observations through the row builder, and checks that the reader accepts what it
 * wrote.
 */
#pragma once
#include "fuzz.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "record/linux/target.h"
#include "record/rows/row_builder.h"
#include "result/writer.h"

static inline void check_reads_back(struct hw_result *result)
{
	hw_result_set_number(result, HW_FACT_RATE, 1000);
	hw_cleanup(hw_closep) int fd = file_holding("", 0);
	struct hw_writer *writer = hw_writer_create(fd, result);
	assert_ok(hw_writer_finish(writer));
	hw_writer_destroy(writer);
	HW_AUTO_FREE char *path = path_of(fd);
	hw_cleanup(hw_result_deinit) struct hw_result read = {0};
	assert_ok(hw_result_read(&read, path, HW_READ_ALL));
	assert(!read.truncated);
}

static inline void check_recording(struct hw_batch *batch)
{
	hw_cleanup(hw_result_deinit) struct hw_result result = {0};
	struct hw_row_builder builder;
	hw_row_builder_init(&builder, &result, &hw_linux_target, 1, HW_MS, NULL);
	hw_find_main_threads(batch);
	hw_observations_sort(batch->seen.at, batch->seen.count);
	hw_vec_each(seen, &batch->seen)
		hw_row_builder_take(&builder, seen);
	hw_jit_finish(&builder.jit);
	check_reads_back(&result);
	hw_row_builder_deinit(&builder);
}
