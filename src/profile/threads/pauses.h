/** @file Works out when each thread was being recorded. */
#pragma once
#include "profile/model/stage.h"
#include "profile/model/threads.h"

/** Sets each thread's `active`, and the run's `recorded` and `paused_ns`. */
void hw_find_pauses(const struct hw_input *input, struct hw_stores stores,
		    struct hw_threads *threads);
