/** @file An open result file, for a reader that cannot hold all of its rows at once. */
#pragma once
#include "result/schema.h"

struct hw_result_file;

/** Sees each chunk as it is read, in order. */
struct hw_chunk_watcher {
	uint64_t passing; ///< A bit for each table that only it gets. No row may refer to those.
	/** `rows` are the chunk's own, which it may change. False ends the reading. */
	bool (*see)(void *context, size_t chunk, struct hw_result *rows);
	void *context;
};

/** `path` is borrowed. What is appended to the file from now on is not read. */
HW_MUST_CHECK struct hw_error *hw_result_file_open(const char *path, struct hw_result_file **ret);
void hw_result_file_close(struct hw_result_file *file);

static inline void hw_result_file_closep(struct hw_result_file **file)
{
	hw_result_file_close(*file);
}

/** As hw_result_read. `watcher` may be NULL. */
HW_MUST_CHECK struct hw_error *hw_result_file_read(const struct hw_result_file *file,
						   enum hw_read_extent extent,
						   const struct hw_chunk_watcher *watcher,
						   struct hw_result *result);
/**
 * Fills an empty result with some tables of a chunk that a watcher has seen. Any thread may call
 * it. False if the file has changed since.
 */
bool hw_result_file_reread(const struct hw_result_file *file, size_t chunk, uint64_t tables,
			   struct hw_result *rows);
