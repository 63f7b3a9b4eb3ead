/**
 * @file What the program marked. As in the views, whatever touches the selection is there whole.
 */
#pragma once
#include "export/trace.h"

/** Tasks, regions, marks and counters. */
void hw_trace_add_annotations(struct hw_perfetto_trace *trace);
