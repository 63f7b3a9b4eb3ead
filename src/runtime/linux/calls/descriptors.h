/**
 * @file What each of the process's descriptors leads to. The kernel is asked at a descriptor's
 * first use, and the answer is kept until it is closed. No descriptor is opened for that. A fork's
 * child inherits the answers, and after an exec they are asked for anew.
 */
#pragma once
#include "runtime/events/calls.h"

enum hw_descriptor_kind {
	HW_NOT_OPEN,
	HW_IS_FILE, ///< Or a device.
	HW_IS_TERMINAL,
	HW_IS_TIMER,
	HW_IS_SIGNALS,
	HW_IS_OTHER,
	/* The rest are *conduits*: what one thread does with them can wake another. */
	HW_IS_PIPE,
	HW_IS_COUNTER, ///< An eventfd.
	HW_IS_LOCAL_SOCKET,
	HW_IS_NETWORK_SOCKET,
};

/** One word, so that it is read and written whole. */
struct hw_descriptor {
	uint64_t kind : 4;
	uint64_t never_blocks : 1; ///< It had O_NONBLOCK when we looked.
	uint64_t has_sent_path : 1;
	uint64_t was_locked : 1; ///< Closing it may let go of a file lock.
	uint64_t high_bits : 9;	 ///< Of its number, which the table has no room for.
	uint64_t endpoint : 48;
};

enum { HW_KEPT_DESCRIPTORS = 8192 };

extern HW_HIDDEN _Atomic struct hw_descriptor hw_descriptors[HW_KEPT_DESCRIPTORS];

/** It may be another descriptor's, unless its `high_bits` match. */
static inline struct hw_descriptor hw_slot_of(int fd)
{
	return atomic_load_explicit(&hw_descriptors[(unsigned)fd % HW_KEPT_DESCRIPTORS],
				    memory_order_relaxed);
}

/** HW_NOT_OPEN unless it has been used. */
static inline struct hw_descriptor hw_known_descriptor(int fd)
{
	struct hw_descriptor known = hw_slot_of(fd);
	return __builtin_expect(known.high_bits == (unsigned)fd / HW_KEPT_DESCRIPTORS, 1)
		       ? known
		       : (struct hw_descriptor){0};
}

/** Asks the kernel, and keeps the answer. */
struct hw_descriptor hw_learn_descriptor(int fd);

static inline struct hw_descriptor hw_descriptor_of(int fd)
{
	struct hw_descriptor known = hw_known_descriptor(fd);
	return __builtin_expect(known.kind, 1) ? known : hw_learn_descriptor(fd);
}

void hw_keep_descriptor(int fd, struct hw_descriptor descriptor);
/** Returns what it was. */
struct hw_descriptor hw_forget_descriptor(int fd);
/** One more than the highest that may be known. */
unsigned hw_known_descriptor_limit(void);

static inline bool hw_is_conduit(struct hw_descriptor descriptor)
{
	return descriptor.kind >= HW_IS_PIPE;
}

/** A pipe that is open both ways, or a counter, is one end to a reader and the other to a writer.
 */
static inline uint64_t hw_end_of(struct hw_descriptor descriptor, bool writes)
{
	uint64_t endpoint = descriptor.endpoint;
	return descriptor.kind >= HW_IS_LOCAL_SOCKET || !endpoint
		       ? endpoint
		       : (endpoint & ~(uint64_t)HW_OTHER_END) | writes;
}

/** The endpoint of the socket that listens at an address, which must be readable; or 0. */
uint64_t hw_endpoint_of_address(const void *address, size_t size);
/** The same for the address that a socket has connected to. */
uint64_t hw_endpoint_of_peer(int fd);
/** The process at the other end of a local socket, or 0. */
uint32_t hw_peer_process(int fd);

/** How many bytes a socket holds, or a pipe unless it was told otherwise; 0 for a counter. */
uint32_t hw_usual_capacity(int fd, struct hw_descriptor descriptor);
/** Tells the recorder how much a conduit holds, or that calls on it never block. */
void hw_send_capacity(struct hw_descriptor descriptor, uint32_t bytes);
/** Tells the recorder the path of its file, once. */
void hw_send_path(int fd, struct hw_descriptor descriptor);
