/** @file Flags of Linux 5.12 and 5.13. The kernel may have them though our headers lack them. */
#pragma once
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14)
#endif

/** Their places among an event's bit-fields, which follow `read_format`. */
enum hw_perf_flag { HW_PERF_BUILD_ID = 34, HW_PERF_INHERIT_THREAD, HW_PERF_REMOVE_ON_EXEC };

static inline uint8_t *hw_perf_flag_byte(const struct perf_event_attr *attr, enum hw_perf_flag flag)
{
	return (uint8_t *)attr + offsetof(struct perf_event_attr, read_format) +
	       sizeof(attr->read_format) + flag / 8;
}

static inline bool hw_perf_has_flag(const struct perf_event_attr *attr, enum hw_perf_flag flag)
{
	return *hw_perf_flag_byte(attr, flag) >> flag % 8 & 1;
}

static inline void hw_perf_set_flag(struct perf_event_attr *attr, enum hw_perf_flag flag,
				    bool is_on)
{
	uint8_t *byte = hw_perf_flag_byte(attr, flag);
	*byte = (uint8_t)(is_on ? *byte | 1 << flag % 8 : *byte & ~(1 << flag % 8));
}
