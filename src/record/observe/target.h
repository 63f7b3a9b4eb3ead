/**
 * @file What the core asks about the program, beyond what it is told in observations. Each system
 * has one target. The worker calls it some time after the observation that raised the question, so
 * the process may have changed or gone. No call may disturb the program.
 */
#pragma once
#include "base/buffer.h"
#include "record/observe/observation.h"

/** A mapping of any kind, executable or not. */
struct hw_area {
	uint64_t start, end, file_offset, inode;
	bool is_shared; ///< Other processes may see the same bytes.
};

typedef HW_VEC(struct hw_area) hw_areas;

struct hw_mapped_file {
	int fd; ///< The caller closes it. -1 if nothing was found.
	uint64_t size, modified_ns;
	bool lacks_descriptors; ///< It could not be opened for want of one, or must not stay open.
	bool is_rebuilt;	///< From the program's memory, so it lacks all that is not loaded.
};

struct hw_record_target {
	/** Copies up to the first unreadable page, and returns how many bytes. */
	size_t (*read_memory)(uint32_t tid, uint64_t runtime_addr, void *to, size_t size);
	/** Replaces the contents of `ret` with the process's areas, in ascending order. */
	void (*list_areas)(uint32_t pid, hw_areas *ret);
	/** Adds NAME=VALUE texts that point into `bytes`, and then NULL. */
	void (*read_environment)(uint32_t pid, hw_buffer *bytes, hw_texts *ret);
	/** Likewise its arguments, as they are now. Optional. */
	void (*read_arguments)(uint32_t pid, hw_buffer *bytes, hw_texts *ret);
	/**
	 * A path may lead elsewhere by now, so there can be several routes to a mapping's file.
	 * Tries one of them, counted from 0, or returns false if there are no more.
	 */
	bool (*open_binary)(uint32_t pid, const struct hw_seen_mapping *mapping, int route,
			    struct hw_mapped_file *ret);
	/** Optional. Where the process's perf map would be; the caller frees it. */
	char *(*perf_map_path)(uint32_t pid);
	/** Optional. Moves the calling thread off the CPUs that the batch shows the program on. */
	void (*avoid_busy_cpus)(const struct hw_batch *batch, uint64_t *moved_at);
	/** Optional. From now on, the calling thread preempts no other when it is woken. */
	void (*wake_politely)(void);
	size_t longest_name; ///< The system cuts a program's name to this length; 0 if it never
			     ///< does.
};
