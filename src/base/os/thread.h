/** @file Threads and locks. A mutex, condition or once is ready when zeroed, and needs no end. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each is room for the system's own type.
struct hw_os_thread {
	uintptr_t handle;
};
struct hw_mutex {
	uint64_t state[6];
};
struct hw_condition {
	uint64_t state[6];
};
struct hw_once {
	uint64_t state;
};

/** Returns 0 or an errno. */
int hw_thread_start(void *(*run)(void *context), void *context, struct hw_os_thread *ret);
void hw_thread_join(struct hw_os_thread thread);
/** How many CPUs the calling thread may run on; SIZE_MAX if they are too many to ask about. */
size_t hw_thread_cpu_count(void);

void hw_mutex_lock(struct hw_mutex *mutex);
void hw_mutex_unlock(struct hw_mutex *mutex);

/**
 * Both may return early, for no reason. `deadline_ns` is a time of hw_now_ns, and may be overslept
 * if the date is set back.
 */
void hw_condition_wait(struct hw_condition *condition, struct hw_mutex *mutex);
void hw_condition_wait_until(struct hw_condition *condition, struct hw_mutex *mutex,
			     uint64_t deadline_ns);
void hw_condition_wake_all(struct hw_condition *condition);

void hw_once_call(struct hw_once *once, void (*function)(void));
