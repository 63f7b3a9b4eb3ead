/**
 * @file Sees that a result has a name when its recording ends. The program may have deleted or
 * moved it, as `make clean` does, but we still hold it open. Nothing is put back sooner, since the
 * program would notice.
 */
#pragma once
#include "base/arena.h"
#include "base/vector.h"
#include "record/output/output.h"

/**
 * Finds where the file is now, or else copies it to a name that is free, and changes `output` to
 * say where. `*ret` is then a sentence for the user, which the caller frees; or NULL if the file
 * was in its place.
 */
HW_MUST_CHECK struct hw_error *hw_rescue_output(struct hw_output *output,
						const struct hw_own_rank *rank, char **ret);

/**
 * Adds a path, which lives in `arena`, to each deleted result that is still being recorded and was
 * at `path` or directly in it.
 */
void hw_list_deleted_results(const char *path, struct hw_arena *arena, hw_texts *ret);
