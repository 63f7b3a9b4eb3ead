/** @file Lists a run's processes: their names, what each was asked to do, and how it ended. */
#pragma once
#include "profile/model/threads.h"
#include "result/result.h"

/** `threads` has its threads. Those that the system has renamed get that name too. */
void hw_list_processes(const struct hw_result *result, struct hw_arena *arena,
		       struct hw_threads *threads);
