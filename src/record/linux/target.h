/** @file Linux's answers to the core's questions. */
#pragma once
#include "record/observe/target.h"

extern const struct hw_record_target hw_linux_target;

/** Sets `is_main_thread` throughout a batch, which is then ready for the core. */
void hw_find_main_threads(struct hw_batch *batch);
