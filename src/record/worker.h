/**
 * @file The thread that puts observations in time order, unwinds them and writes the result, so
 * that the collector only ever drains rings. Their queue is bounded.
 */
#pragma once
#include "record/scribe.h"
#include "result/writer.h"

struct hw_worker;

/** The scribe, its result and the writer are the worker's alone until it is finished. */
HW_MUST_CHECK struct hw_error *hw_worker_create(struct hw_scribe *scribe, struct hw_writer *writer,
						struct hw_worker **ret);
/** Takes the batch. Waits while the queue is full. */
void hw_worker_submit(struct hw_worker *worker, struct hw_batch *batch);
/** Waits until all that was submitted is in the result, and destroys the worker. */
void hw_worker_finish(struct hw_worker *worker);
