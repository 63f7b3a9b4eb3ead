/** @file What every fuzz target includes. Each defines LLVMFuzzerTestOneInput and add_seeds. */
#pragma once
#include "base/os/file.h"
#include "memory_file.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>

#ifndef MORE_ASAN_OPTIONS
#define MORE_ASAN_OPTIONS ""
#endif

/** Above PID_MAX_LIMIT, so that no input leads to a real process or to its perf map. */
enum { NO_PROCESS = 1 << 23 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/** For a binary, since moving bytes would break every offset. It avoids padding, which is most. */
static inline size_t mutate_in_place(uint8_t *data, size_t size, size_t max_size,
				     unsigned first_seed)
{
	enum { WINDOW = 32 };
	if (size < WINDOW)
		return LLVMFuzzerMutate(data, size, max_size);
	uint64_t seed = first_seed;
	uint8_t *window = data;
	for (int tries = 0; tries < 20; tries++) {
		window = data + random_below(&seed, size - WINDOW + 1);
		if (memcmp(window, window + 1, WINDOW - 1) != 0)
			break;
	}
	LLVMFuzzerMutate(window, WINDOW, WINDOW);
	return size;
}

/** Calls add_seed for some sound inputs, the same every time. */
static void add_seeds(void);

static inline void add_seed(const hw_buffer *seed)
{
	static unsigned count;
	HW_AUTO_FREE char *path = hw_format("%s/seed-%u", getenv("HOTWAIT_SEEDS"), count++);
	hw_cleanup(hw_closep) int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	assert_int_equal(write(fd, seed->at, seed->count), seed->count);
}

/** The default quarantine would outlive many inputs, and its page faults cost more than they do. */
const char *__asan_default_options(void)
{
	return "quarantine_size_mb=16:malloc_context_size=6" MORE_ASAN_OPTIONS;
}

/** Writes the seeds into the folder $HOTWAIT_SEEDS, before libFuzzer reads its corpus. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	unsetenv("DEBUGINFOD_URLS"); // No server is to be asked for made-up build ids.
	if (getenv("HOTWAIT_SEEDS"))
		add_seeds();
	return 0;
}
