/** @file Wraps the critical sections and locks of both OpenMP runtimes. */
#pragma once

/** An address in the runtime that began the thread's innermost critical section, or `otherwise`. */
const void *hw_omp_critical_runtime(const void *otherwise);
