/** @file Appends a growing result to its file, so that the file is readable at every moment. */
#pragma once
#include "result/result.h"

struct hw_writer;

/** `fd` and `result` are borrowed. The file keeps its old contents until the first flush. */
struct hw_writer *hw_writer_create(int fd, struct hw_result *result);
void hw_writer_destroy(struct hw_writer *writer);

/**
 * Writes the rows added since the last call as one chunk, and empties the tables that nothing
 * refers to. After a failure it only empties them.
 */
void hw_writer_flush(struct hw_writer *writer);
/** Flushes and marks the file whole. Returns the first failure of any write. */
HW_MUST_CHECK struct hw_error *hw_writer_finish(struct hw_writer *writer);
/**
 * In place of hw_writer_finish once memory has run out, even within a flush. It allocates nothing,
 * and leaves out what was not yet flushed. `dropped` is bits of hw_dropped, or 0 if that is only
 * names. False if a write failed.
 */
bool hw_writer_give_up(struct hw_writer *writer, unsigned dropped);
