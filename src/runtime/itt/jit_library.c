/**
 * @file The library that a JIT compiler opens by INTEL_JIT_PROFILER64: preloaded, `Initialize`
 * would replace any function of that name. It hands the compiler to the runtime, which knows what a
 * seccomp filter refuses, and serves it itself where that is not preloaded.
 */
#include "runtime/events/connection.h"
#include "runtime/itt/jit_api.h"

extern __typeof__(hw_jit_notify) hotwait_jit_notify __attribute__((weak));

/** Becomes iJIT_IsProfilingActive(), where 1 means sampling. */
HW_EXPORT unsigned Initialize(void)
{
	return hotwait_jit_notify || hw_channel();
}

HW_EXPORT unsigned NotifyEvent(unsigned event, const void *data)
{
	(hotwait_jit_notify ? hotwait_jit_notify : hw_jit_notify)(event, data);
	return 1;
}
