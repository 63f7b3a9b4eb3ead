/** @file Finds the results in the current folder, by their contents and whatever their names. */
#pragma once
#include "base/arena.h"
#include "base/buffer.h"

/** Adds up to `limit` names, newest first. They live in `arena`. */
void hw_results_here(size_t limit, struct hw_arena *arena, hw_texts *ret);
/** Adds " -r PATH", unless a command would find that result by itself. */
void hw_add_result_argument(hw_buffer *to, const char *path);
