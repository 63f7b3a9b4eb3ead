/**
 * @file Corrects the switch records by the scheduler's own totals. The records miss three things:
 * when a thread was woken, time that a hypervisor stole, and the kernel's work around a switch or
 * after an exit.
 */
#pragma once
#include "profile/linux/tracing.h"

void hw_fit_to_schedstat(const struct hw_input *input, struct hw_trace *trace);
