/** @file Fits the threads' ends and CPU times to the kernel's count for the whole command. */
#pragma once
#include "profile/linux/tracing.h"

/** A thread that was running at its end runs on until then, for the kernel's work after an exit. */
void hw_run_on_until(struct hw_trace *trace, uint64_t until);
/** The last step of tracing. It sets `cpu_total_ns`, and each thread's totals for good. */
void hw_fit_to_cpu_total(const struct hw_tracing *tracing);
