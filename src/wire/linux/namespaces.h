/** @file What the runtime and the recorder need to meet across Linux's namespaces. */
#pragma once
#include "wire/linux/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>

/** The abstract socket at which the recorder hands out the channel. Returns the address's size. */
static inline socklen_t hw_door_address(uint64_t name, struct sockaddr_un *ret)
{
	static const char prefix[] = "\0hotwait-door-";
	size_t length = sizeof(prefix) - 1;
	ret->sun_family = AF_UNIX;
	__builtin_memcpy(ret->sun_path, prefix, length);
	for (; name; name >>= 4)
		ret->sun_path[length++] = "0123456789abcdef"[name & 0xf];
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
}

/** Room for a message's one descriptor. */
union hw_passed_descriptor {
	struct cmsghdr head;
	char bytes[CMSG_SPACE(sizeof(int))];
};

enum { HW_CLOCK_OFFSETS_SIZE = 128 };

/** From /proc/PID/timens_offsets, whose first line is "monotonic SECONDS NANOSECONDS". */
static inline int64_t hw_monotonic_offset_ns(const char *text)
{
	text += strcspn(text, " ");
	text += strspn(text, " ");
	bool is_negative = *text == '-';
	text += is_negative;
	uint64_t whole_ns = hw_take_number(&text, 10) * 1000000000;
	text += strspn(text, " ");
	return (int64_t)((is_negative ? -whole_ns : whole_ns) + hw_take_number(&text, 10));
}
