/** @file Follows a file that a runtime is still writing, in a folder where anyone may write. */
#pragma once
#include "base/buffer.h"
#include "base/cursor.h"

enum { HW_JIT_TAIL_SIZE = 64 };

/** A zeroed one is closed. */
struct hw_jit_file {
	bool is_open;
	int fd;
	uint64_t offset;
	hw_buffer unparsed; ///< What has been read and not yet consumed.
	/** The bytes before `offset`, by which a file that was written anew is noticed. */
	char tail[HW_JIT_TAIL_SIZE];
};

/**
 * Opens only a regular file of our own user, and not through a link. Returns NULL, or why not: ""
 * if there is no such file.
 */
const char *hw_jit_file_open(struct hw_jit_file *file, const char *path);
/** Passes over the first `size` bytes. */
void hw_jit_file_skip(struct hw_jit_file *file, uint64_t size);
/** Goes back to the start if what was read is no longer there, and says whether it did. */
bool hw_jit_file_rewind_if_rewritten(struct hw_jit_file *file);
/** Adds a piece of the first `size` bytes to `unparsed`. False if there is no more. */
bool hw_jit_file_read(struct hw_jit_file *file, uint64_t size);
/** Drops what a cursor over `unparsed` has passed. False if the rest is too long for a record. */
bool hw_jit_file_consume(struct hw_jit_file *file, const struct hw_cursor *rest);
void hw_jit_file_close(struct hw_jit_file *file);
