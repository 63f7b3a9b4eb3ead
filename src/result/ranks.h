/** @file The MPI ranks within one result, as when the recorded command is the launcher. */
#pragma once
#include "result/result.h"

/** By process: its rank, which its children inherit, or HW_NONE. The caller frees it. */
uint32_t *hw_ranks_of_processes(const struct hw_result *result);
