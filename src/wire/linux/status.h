/** @file Reads the text of /proc/PID/status. */
#pragma once
#include <stdint.h>
#include <string.h>

enum { HW_STATUS_SIZE = 8192 };

/** Consumes digits, in lower case. Unlike strtoull, it is the same in every C library. */
static inline uint64_t hw_take_number(const char **text, unsigned base)
{
	for (uint64_t number = 0;; ++*text) {
		unsigned c = (unsigned char)**text, digit = c >= 'a' ? c - 'a' + 10 : c - '0';
		if (digit >= base || (c > '9' && c < 'a'))
			return number;
		number = number * base + digit;
	}
}

/** The number after `label`, or 0. */
static inline uint64_t hw_status_value(const char *status, const char *label, unsigned base)
{
	const char *found = strstr(status, label);
	if (!found)
		return 0;
	found += strlen(label);
	found += strspn(found, " \t");
	return hw_take_number(&found, base);
}

static inline uint64_t hw_status_number(const char *status, const char *label)
{
	return hw_status_value(status, label, 10);
}

/** It grows with each seccomp filter: the mode, which is 2 for filters, plus their count. */
static inline uint32_t hw_sandbox_depth(const char *status)
{
	return (uint32_t)(hw_status_number(status, "\nSeccomp:") +
			  hw_status_number(status, "\nSeccomp_filters:"));
}

static inline uint64_t hw_depth_with_another_filter(uint64_t depth)
{
	return depth ? depth + 1 : 3;
}
