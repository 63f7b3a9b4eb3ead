/** @file How much memory a report needs if it holds a whole result. It errs on the low side. */
#pragma once
#include "result/result.h"

/** For the rows of the tables whose bits are set, and all that the stages make of them. */
uint64_t hw_memory_for_rows(const struct hw_result *rows, uint64_t tables);
/** The reader calls it after each chunk. `share` is the part of the file that `so_far` holds. */
void hw_note_memory_need(const struct hw_result *so_far, double share);
/** For the file that was read last, or is being read. */
uint64_t hw_memory_need(void);
