/** @file Says where a program crashed. */
#pragma once
#include "profile/model/stage.h"
#include "profile/model/threads.h"
#include "profile/threads/thread_history.h"

/** Warns of each crash, with its signal and place. Returns how many were seen. */
size_t hw_report_crashes(const struct hw_input *input, const struct hw_histories *histories,
			 const struct hw_threads *threads, struct hw_stores stores);
