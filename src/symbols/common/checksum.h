/** @file The checksums that compilers record for source files. Their sizes tell them apart. */
#pragma once
#include "base/interner.h"

enum { HW_MD5_SIZE = 16, HW_SHA256_SIZE = 32 };

static inline bool hw_is_checksum(struct hw_bytes bytes)
{
	return bytes.size == HW_MD5_SIZE || bytes.size == HW_SHA256_SIZE;
}

/** `checksum` must pass hw_is_checksum. */
bool hw_has_checksum(struct hw_bytes text, struct hw_bytes checksum);
