/**
 * @file The thread that puts observations in time order, unwinds them and writes the result, so
 * that the collector only ever drains rings. Their queue is bounded.
 */
#pragma once
#include "record/rows/memory_budget.h"
#include "record/rows/row_builder.h"
#include "result/writer.h"

struct hw_worker;

/** The row builder, its result and the writer are the worker's alone until it is finished. */
HW_MUST_CHECK struct hw_error *hw_worker_create(struct hw_row_builder *builder,
						struct hw_writer *writer,
						struct hw_memory_budget *budget,
						struct hw_worker **ret);
/** Before the first batch: keeps the queue to a small part of so many bytes. */
void hw_worker_fit(struct hw_worker *worker, size_t room);
/** Takes the batch. Waits while the queue is full. */
void hw_worker_submit(struct hw_worker *worker, struct hw_batch *batch);
/** Waits until all that was submitted is in the file, destroys the worker and leaves NULL. */
void hw_worker_finish(struct hw_worker **worker);

/** For when memory has run out: waits until the worker has stored what it can. */
void hw_worker_halt(struct hw_worker *worker);
/**
 * For when memory has run out, in any thread. On the worker's it calls `make_room`, saves the rows
 * in hand, and never returns: the collector then runs out of memory in its next call. On any other
 * thread it does nothing.
 */
void hw_worker_leave_to_collector(void (*make_room)(void));
