/** @file CPU samples with their stacks, as Perfetto's own sampler writes them. */
#pragma once
#include "export/trace.h"

/** It must write the trace's first packet. */
void hw_trace_add_samples(struct hw_perfetto_trace *trace);
