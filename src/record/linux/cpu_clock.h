/** @file Relates the CPU's own clock, which gives the runtime's stamps, to the monotonic one. */
#pragma once
#include "record/observe/stamp_clock.h"

/** Whether the kernel keeps time by the CPU's clock, and so has found it steady on all CPUs. */
bool hw_cpu_clock_is_steady(void);
/** Compares the two clocks anew. */
void hw_stamp_clock_update(struct hw_stamp_clock *clock);
