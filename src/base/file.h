/** @file Writes to a file. */
#pragma once
#include <stddef.h>

/** Goes on after a signal or a partial write. Returns 0 or an errno. */
int hw_write_all(int fd, const void *bytes, size_t size);
