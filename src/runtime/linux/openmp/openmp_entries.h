/**
 * @file The entry points of OpenMP runtimes that we stand in front of, and how a call reaches the
 * real one. Each is exported under the runtime's version alone, and not as a default. So only code
 * that was linked against a runtime binds to it: dlsym and weak references find nothing.
 */
#pragma once
#include "runtime/events/send.h"

// clang-format off
/** X(name, version, shape): the file that wraps a list has a macro for each of its shapes. */
#define HW_GOMP_ENTRIES(X) \
	X(GOMP_parallel, "GOMP_4.0", PARALLEL) \
	X(GOMP_parallel_sections, "GOMP_4.0", PARALLEL) \
	X(GOMP_parallel_reductions, "GOMP_5.0", REDUCTIONS) \
	X(GOMP_parallel_loop_static, "GOMP_4.0", CHUNKED_LOOP) \
	X(GOMP_parallel_loop_dynamic, "GOMP_4.0", CHUNKED_LOOP) \
	X(GOMP_parallel_loop_guided, "GOMP_4.0", CHUNKED_LOOP) \
	X(GOMP_parallel_loop_nonmonotonic_dynamic, "GOMP_4.5", CHUNKED_LOOP) \
	X(GOMP_parallel_loop_nonmonotonic_guided, "GOMP_4.5", CHUNKED_LOOP) \
	X(GOMP_parallel_loop_runtime, "GOMP_4.0", LOOP) \
	X(GOMP_parallel_loop_nonmonotonic_runtime, "GOMP_5.0", LOOP) \
	X(GOMP_parallel_loop_maybe_nonmonotonic_runtime, "GOMP_5.0", LOOP) \
	X(GOMP_parallel_start, "GOMP_1.0", START) \
	X(GOMP_parallel_sections_start, "GOMP_1.0", START) \
	X(GOMP_parallel_loop_static_start, "GOMP_1.0", START) \
	X(GOMP_parallel_loop_dynamic_start, "GOMP_1.0", START) \
	X(GOMP_parallel_loop_guided_start, "GOMP_1.0", START) \
	X(GOMP_parallel_loop_runtime_start, "GOMP_1.0", START) \
	X(GOMP_task, "GOMP_2.0", TASK) \
	X(GOMP_taskloop, "GOMP_4.5", TASKLOOP) \
	X(GOMP_taskloop_ull, "GOMP_4.5", TASKLOOP) \
	X(GOMP_parallel_end, "GOMP_1.0", END) \
	X(GOMP_barrier, "GOMP_1.0", BARRIER) \
	X(GOMP_barrier_cancel, "GOMP_4.0", BARRIER) \
	X(GOMP_loop_end, "GOMP_1.0", BARRIER) \
	X(GOMP_loop_end_cancel, "GOMP_4.0", BARRIER) \
	X(GOMP_sections_end, "GOMP_1.0", BARRIER) \
	X(GOMP_sections_end_cancel, "GOMP_4.0", BARRIER) \
	X(GOMP_single_copy_start, "GOMP_1.0", COPY_START) \
	X(GOMP_single_copy_end, "GOMP_1.0", BARRIER) \
	X(GOMP_workshare_task_reduction_unregister, "GOMP_5.0", UNREGISTER) \
	X(GOMP_taskwait, "GOMP_2.0", TASK_WAIT) \
	X(GOMP_taskwait_depend, "GOMP_5.0", TASK_WAIT) \
	X(GOMP_taskgroup_end, "GOMP_4.0", TASK_WAIT) \
	X(GOMP_ordered_start, "GOMP_1.0", TASK_WAIT) \
	X(GOMP_loop_ordered_static_next, "GOMP_1.0", TASK_WAIT) \
	X(GOMP_loop_ordered_dynamic_next, "GOMP_1.0", TASK_WAIT) \
	X(GOMP_loop_ordered_guided_next, "GOMP_1.0", TASK_WAIT) \
	X(GOMP_loop_ordered_runtime_next, "GOMP_1.0", TASK_WAIT) \
	X(GOMP_loop_ull_ordered_static_next, "GOMP_2.0", TASK_WAIT) \
	X(GOMP_loop_ull_ordered_dynamic_next, "GOMP_2.0", TASK_WAIT) \
	X(GOMP_loop_ull_ordered_guided_next, "GOMP_2.0", TASK_WAIT) \
	X(GOMP_loop_ull_ordered_runtime_next, "GOMP_2.0", TASK_WAIT)

/** These have no wrapper. Each call is a thread's request for more of a loop. */
#define HW_GOMP_CHUNKS(X, loop, version) \
	X(GOMP_##loop##_dynamic_next, version, ) X(GOMP_##loop##_guided_next, version, ) \
	X(GOMP_##loop##_runtime_next, version, ) \
	X(GOMP_##loop##_nonmonotonic_dynamic_next, "GOMP_4.5", ) \
	X(GOMP_##loop##_nonmonotonic_guided_next, "GOMP_4.5", ) \
	X(GOMP_##loop##_nonmonotonic_runtime_next, "GOMP_5.0", ) \
	X(GOMP_##loop##_maybe_nonmonotonic_runtime_next, "GOMP_5.0", )
#define HW_GOMP_CHUNK_ENTRIES(X) \
	HW_GOMP_CHUNKS(X, loop, "GOMP_1.0") HW_GOMP_CHUNKS(X, loop_ull, "GOMP_2.0")

#define HW_OMP_LOCK_CALLS(X, lock, version) \
	X(omp_init_##lock, version, INIT) X(omp_destroy_##lock, version, DESTROY) \
	X(omp_test_##lock, version, TEST) X(omp_set_##lock, version, SET) \
	X(omp_unset_##lock, version, UNSET)
/** Fortran's names end in an underscore. The locks of OMP_1.0 have another layout, and pass by. */
#define HW_OMP_LOCKS(X, version) \
	HW_OMP_LOCK_CALLS(X, lock, version) HW_OMP_LOCK_CALLS(X, nest_lock, version) \
	HW_OMP_LOCK_CALLS(X, lock_, version) HW_OMP_LOCK_CALLS(X, nest_lock_, version)

#define HW_OMP_LOCK_ENTRIES(X) \
	HW_OMP_LOCKS(X, "OMP_3.0") \
	X(GOMP_critical_start, "GOMP_1.0", CRITICAL) \
	X(GOMP_critical_name_start, "GOMP_1.0", CRITICAL) \
	X(GOMP_critical_end, "GOMP_1.0", CRITICAL_END) \
	X(GOMP_critical_name_end, "GOMP_1.0", CRITICAL_END) \
	X(__kmpc_critical, "VERSION", CRITICAL) \
	X(__kmpc_critical_with_hint, "VERSION", CRITICAL) \
	X(__kmpc_end_critical, "VERSION", CRITICAL_END)

/** These have no wrapper. They only tell what OMPT leaves out. */
#define HW_OMP_WATCHED_ENTRIES(X) \
	X(__kmpc_fork_call, "VERSION", ) X(__kmpc_omp_task_alloc, "VERSION", ) \
	X(__kmpc_dispatch_next_4, "VERSION", ) X(__kmpc_dispatch_next_4u, "VERSION", ) \
	X(__kmpc_dispatch_next_8, "VERSION", ) X(__kmpc_dispatch_next_8u, "VERSION", )

#define HW_OMP_ENTRIES(X) \
	HW_GOMP_ENTRIES(X) HW_GOMP_CHUNK_ENTRIES(X) HW_OMP_LOCK_ENTRIES(X) HW_OMP_WATCHED_ENTRIES(X)
// clang-format on

#define HW_OMP_ENUMERATOR(name, version, shape) HW_OMP_##name,
enum hw_omp_entry { HW_OMP_ENTRIES(HW_OMP_ENUMERATOR) HW_OMP_ENTRY_COUNT };

/** The runtime that the thread's latest call was meant for. Read it before running the program. */
extern HW_HIDDEN HW_THREAD_LOCAL void *const *hw_omp_real;
#define HW_OMP_REAL(name) ((__typeof__(&(name)))hw_omp_real[HW_OMP_##name])

/** By entry. */
extern HW_HIDDEN void *const hw_gomp_wrappers[], *const hw_omp_lock_wrappers[];
#define HW_OMP_WRAPPER(name, version, shape) [HW_OMP_##name] = (void *)name,

/**
 * The outlined function that the thread is in, if known. A tail call from it has no other trace.
 */
extern HW_HIDDEN HW_THREAD_LOCAL const void *hw_omp_body;

/** Call them around dlclose, which may unload a runtime or its user. */
void hw_omp_unloading(void);
void hw_omp_unloaded(void);
