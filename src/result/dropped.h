/**
 * @file Reads a result whose recorder ran short of memory. Events of a kind that it dropped cover
 * only the start of the run, and their sums would pass for the whole, so none of them is used.
 */
#pragma once
#include "result/result.h"

/** Whether any of these bits of hw_dropped is set. */
bool hw_has_dropped(const struct hw_result *result, unsigned kinds);
/** Call it after each chunk, with the bits known by then, so that such rows do not pile up. */
void hw_discard_partial_rows(struct hw_result *result, uint64_t dropped);
/** Call it once all is read. The recorder may have had no memory left to word a warning. */
void hw_warn_of_dropped(struct hw_result *result);
/** A job lacks whatever one of its ranks does. */
void hw_inherit_dropped(struct hw_result *job, const struct hw_result *rank);
