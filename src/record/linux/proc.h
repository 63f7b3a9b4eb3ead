/** @file Reads what /proc says of other processes. None of it disturbs them. */
#pragma once
#include "record/observe/target.h"

/** Reads a small file into `text`, with a NUL after it. False, with errno set, on failure. */
bool hw_proc_read(char *text, size_t size, const char *path_format, ...) HW_PRINTF(3, 4);

/** Reads a file of strings that each end with a NUL. They point into `bytes`, and end with NULL. */
void hw_proc_read_strings(uint32_t pid, const char *name, hw_buffer *bytes, hw_texts *ret);
/** Copies from another process, up to the first unreadable page. Returns how many bytes. */
size_t hw_proc_memory(uint32_t tid, uint64_t runtime_addr, void *to, size_t size);

/** False if the thread is gone, or has yet to run. */
bool hw_proc_reading(uint32_t pid, uint32_t tid, struct hw_observation *ret);
/** Adds a reading of the thread's scheduler totals to the batch, if the thread still exists. */
void hw_proc_take_reading(uint32_t pid, uint32_t tid, struct hw_batch *batch);

/** Sets `kind` and `path` from a path as /proc and perf events give it, which may be shortened. */
void hw_proc_name_mapping(struct hw_seen_mapping *mapping, char *path);
/** Adds the process's executable mappings to the batch. */
void hw_proc_take_mappings(uint32_t pid, struct hw_batch *batch);
/** Adds the executable mappings among untrusted lines of its maps. */
void hw_proc_parse_mappings(uint32_t pid, const char *text, size_t size, struct hw_batch *batch);

/** Replaces the contents of `ret` with all of the process's mappings, in order. */
void hw_proc_read_areas(uint32_t pid, hw_areas *ret);

struct hw_proc_status {
	char name[64];
	uint64_t born_at; ///< On the monotonic clock; too early if the machine has slept since.
	uint32_t parent, thread_count, major_faults;
	bool exiting, runs; ///< The latter if it queues for a CPU, too.
	bool has_terminal;
	uint64_t cpu_ns; ///< With that of the children that it has reaped.
};

bool hw_proc_status(uint32_t pid, struct hw_proc_status *ret);
bool hw_proc_thread_status(uint32_t pid, uint32_t tid, struct hw_proc_status *ret);
/** The number after `label` in /proc/PID/status, or 0. */
uint64_t hw_proc_status_number(uint32_t pid, const char *label);
/** Whether the kernel shows us the process's mappings, as it must for perf events. */
bool hw_proc_may_profile(uint32_t pid);

bool hw_proc_is_mounted(void);

/** These add to `ret`. */
void hw_proc_list_processes(hw_ids *ret);
void hw_proc_list_threads(uint32_t pid, hw_ids *ret);
void hw_proc_list_children(uint32_t pid, uint32_t tid, hw_ids *ret);

/** How many threads of the whole machine are running or queueing for a CPU. */
uint32_t hw_proc_runnable_threads(void);
/** The time that all CPUs have lost to a hypervisor and to interrupts since the boot. */
uint64_t hw_proc_stolen_ns(void);
