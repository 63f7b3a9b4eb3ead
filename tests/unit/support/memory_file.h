/** @file Files that live in memory, for code that wants a descriptor or a path. */
#pragma once
#include "unit.h"

#include "base/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

/** Appends values of one type to the hw_buffer that `file` points to. */
#define PUT(type, ...) hw_buffer_add(file, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static inline int file_holding(const void *bytes, size_t size)
{
	int fd = memfd_create("test", MFD_CLOEXEC);
	assert_int_equal(write(fd, bytes, size), size);
	return fd;
}

static inline hw_buffer contents_of(int fd)
{
	hw_buffer bytes = {0};
	hw_vec_extend(&bytes, (size_t)lseek(fd, 0, SEEK_END), 0);
	assert_int_equal(pread(fd, bytes.at, bytes.count, 0), bytes.count);
	return bytes;
}

/** The caller frees it. */
static inline char *path_of(int fd)
{
	return hw_format("/proc/self/fd/%d", fd);
}
