/** @file Finds the very binary that ran, and never a later build of it. */
#pragma once
#include "result/result.h"

#include <sys/stat.h>

/** Read-only, and only a regular file; else -1. */
int hw_open_regular(const char *path, struct stat *ret);
/** A copy of the kernel's vDSO, which is the same in every 64-bit process; or -1. */
int hw_open_vdso(void);

/** As hw_module_row.modified holds it. */
uint64_t hw_modified_ns(const struct stat *status);
/** Whether the file has the size and the date that it had when it was mapped. */
bool hw_is_unchanged_binary(const struct hw_module_row *module, int fd);

/** Looks where the module was, then in `search_dirs`. Returns -1 if that build is nowhere. */
int hw_find_binary(const struct hw_result *result, uint32_t module, const hw_texts *search_dirs);
