/** @file The events about system calls that block a thread, and those that may wake another. */
#pragma once
#include "wire/events.h"

#include <stdatomic.h>

/**
 * An *endpoint* is a number for what a descriptor leads to, which is the same in every process; 0
 * is none. The two ends of a pipe or of a network connection differ only in this bit. What is
 * written at one end is read at the other.
 */
enum { HW_OTHER_END = 1 };

/** Each means what the hw_transfer_action of the same name does. */
enum hw_wire_transfer_action {
	HW_DID_WRITE,
	HW_DID_READ,
	HW_DID_CLOSE,
	HW_DID_EXIT,
	HW_DID_PAIR,
	HW_DID_CONNECT,
	HW_DID_ACCEPT,
	HW_DID_SIGNAL,
	HW_DID_CAPACITY,
	HW_DID_COUNT
};

/** Of HW_WIRE_TRANSFER. The event's time is the return, and its `slot` is the action. */
struct hw_wire_transfer {
	/** `count` is a number of bytes; or at HW_DID_ACCEPT, the process that connected. */
	struct hw_wire_event event;
	uint64_t began, endpoint;
	uint64_t other[]; ///< One more endpoint, where sockets are paired, connected or accepted.
};

/** Each means what the hw_wait_kind of the same name does. */
enum hw_wire_wait_kind {
	HW_FOR_OTHER,
	HW_FOR_SLEEP,
	HW_FOR_FILE,
	HW_FOR_SOCKET,
	HW_FOR_PIPE,
	HW_FOR_TERMINAL,
	HW_FOR_POLL,
	HW_FOR_CHILD,
	HW_FOR_THREAD, ///< HW_WAIT_FUTEX: for a lock, or anything else that another thread does.
	HW_FOR_SIGNAL,
};

/** Each means what the hw_call_outcome of the same name does. */
enum hw_wire_outcome {
	HW_GOT_NOTHING_KNOWN,
	HW_GOT_INPUT,
	HW_GOT_ALL_INPUT,
	HW_GOT_ROOM,
	HW_GOT_TIMEOUT,
	HW_GOT_SIGNAL,
	HW_GOT_CHILD,
	HW_GOT_LOCK,
	HW_GOT_COUNT
};

#ifdef _WIN32
enum { HW_CALL_NAME_SIZE = 32 };
#else
enum { HW_CALL_NAME_SIZE = 16 };
#endif

/**
 * Of HW_WIRE_WAIT, for a call that may have blocked; and of HW_WIRE_SIGNAL, for one that sent a
 * signal. The event's time is the return. An hw_wire_call follows, unless the stack is known or
 * the thread has sent too many.
 */
struct hw_wire_wait {
	struct hw_wire_event event; ///< `count` is the process that ended or was signalled, or 0.
	uint64_t began, endpoint, site;
	char call[HW_CALL_NAME_SIZE];
	uint32_t tag;	///< Of its place: see hw_known_stack.
	uint32_t stack; ///< A known one, plus 1; or 0.
	uint8_t kind, outcome;
	uint8_t unused[6];
};
_Static_assert(sizeof(struct hw_wire_wait) == 56 + HW_CALL_NAME_SIZE, "shared between builds");

enum { HW_KNOWN_STACKS = 512, HW_KNOWN_STACK_WAYS = 8, HW_KNOWN_FRAMES = 120 };

/**
 * Once the recorder has unwound a copy, it tells the runtime where the return addresses lay. A
 * later stack with the same addresses in those slots is the same stack, and needs no copy.
 */
struct hw_known_stack {
	_Atomic uint32_t tag; ///< A hash of the program, the call site and the depth of the stack.
	_Atomic uint32_t stack;
	/** Of the stack's number and the addresses, so that a torn entry matches nothing. */
	_Atomic uint64_t check;
	_Atomic uint16_t
		slots[HW_KNOWN_FRAMES]; ///< In words from the stack pointer, from 1; then 0.
};

/** The entries in which a tag's stacks can be. */
static inline struct hw_known_stack *hw_known_stack_at(struct hw_known_stack *all, uint32_t tag,
						       uint32_t way)
{
	return &all[(tag + way) % HW_KNOWN_STACKS];
}

/** `check` starts as the stack's number. */
static inline uint64_t hw_known_stack_mix(uint64_t check, uint64_t address)
{
	return ((check << 23 | check >> 41) ^ address) * 0x9e3779b97f4a7c15U;
}
