/** @file The annotations that are not tasks, read in time order. */
#pragma once
#include "profile/model/threads.h"
#include "profile/tasks/task_pairing.h"

/** Frames, regions, markers, counters and all metadata, but no tasks. */
struct hw_annotations hw_read_notes(const struct hw_input *input, const struct hw_calls *calls,
				    const struct hw_threads *threads,
				    const struct hw_task_pairs *pairs);
