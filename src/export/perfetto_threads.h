/** @file What the threads did: their states and pauses, and how they waited for each other. */
#pragma once
#include "export/trace.h"

/** States, pauses, waits for locks, and the critical path. */
void hw_trace_add_threads(struct hw_perfetto_trace *trace);
