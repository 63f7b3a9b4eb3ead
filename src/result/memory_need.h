/** @file How much memory a report needs, for the line that says that there is too little. */
#pragma once
#include "result/result.h"

/** The reader calls it after each chunk. `share` is the part of the file that `so_far` holds. */
void hw_note_memory_need(const struct hw_result *so_far, double share);
/** In bytes, for the file that was read last, or is being read. It errs on the low side. */
uint64_t hw_memory_need(void);
