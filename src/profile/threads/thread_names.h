/** @file Lists processes and threads, names them, and sorts threads into pools and lanes. */
#pragma once
#include "profile/model/stage.h"
#include "profile/model/threads.h"
#include "profile/threads/thread_history.h"

/** The second stage. It adds the nodes of start functions, and warns of pauses that went wrong. */
void hw_list_threads(const struct hw_input *input, const struct hw_histories *histories,
		     struct hw_stores stores, struct hw_threads *ret);
