/**
 * @file Gives Python's frames to the samples that have none. Only the runtime's timer can read
 * them, so a sample of perf events borrows those of a nearby tick of its thread that was in the
 * same native code. A sample that finds no such tick keeps its native stack.
 */
#pragma once
#include "result/result.h"

/** It adds stacks to the result, and takes out the samples that were there only to lend. */
void hw_lend_python_frames(struct hw_result *result);
