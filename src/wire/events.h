/** @file The events that the runtime sends. Each is a multiple of 8 bytes long. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum hw_wire_kind {
	/* Each is a bare hw_wire_event. */
	HW_WIRE_PUSH =
		1, ///< Begins a task. It is an hw_wire_note if it has an id `a` or a parent `b`.
	HW_WIRE_POP,
	HW_WIRE_PAUSE,
	HW_WIRE_RESUME,

	/* Each is an hw_wire_note that holds an hw_wire_call. */
	HW_WIRE_CREATE, ///< `a` is the thread's start function, and `b` numbers the launch.
	HW_WIRE_CRASH,	///< `a` is the signal, and `b` the address of the fault.

	/* Each is an hw_wire_note. Those of threads have a thread's handle in `a`. */
	HW_WIRE_STARTED,
	HW_WIRE_RETURNED, ///< `a` is 1 if the thread is ending its whole process, and else 0.
	HW_WIRE_JOIN_BEGIN,
	HW_WIRE_JOIN_END,  ///< `a` is 0 if the join failed.
	HW_WIRE_LABEL,	   ///< Fills a slot: call site `a`, function `b`, and "name\0domain".
	HW_WIRE_UNLOADED,  ///< A library has gone. `a` is its bias, unless `b` is its start.
	HW_WIRE_CONNECTED, ///< An ITT client has shaken hands.
	HW_WIRE_ARGUMENTS, ///< Each ends with a NUL. `a` is 1 if some had no room.
	HW_WIRE_JIT,	   ///< Laid out in jit.h.

	/* Each is an hw_wire_note, laid out in python.h. */
	HW_WIRE_PYTHON,
	HW_WIRE_PYTHON_CODE,
	HW_WIRE_PYTHON_NAME, ///< The thread's.

	/* Each is an hw_wire_note, laid out in timer.h. */
	HW_WIRE_SAMPLE,
	HW_WIRE_BORN,
	HW_WIRE_IMAGE,
	HW_WIRE_MOMENT,
	HW_WIRE_MAPPINGS, ///< Lines of /proc/PID/maps.
	HW_WIRE_UNMAPPED, ///< Some of those may have gone.

	HW_WIRE_SYNC, ///< Laid out in sync.h.

	/* Laid out in calls.h. */
	HW_WIRE_TRANSFER,
	HW_WIRE_WAIT,
	HW_WIRE_SIGNAL,
	HW_WIRE_USE,  ///< Laid out in uses.h.
	HW_WIRE_PATH, ///< An hw_wire_note: the path of the file at endpoint `a`.

	/* Each has a label, and means what the hw_note_kind of the same name does. */
	HW_WIRE_STRAY_POP,
	HW_WIRE_TASK_ID,
	HW_WIRE_OVERLAPPED_BEGIN,
	HW_WIRE_OVERLAPPED_END,
	HW_WIRE_GROUP,
	HW_WIRE_ID_BOUNDARY,
	HW_WIRE_CHILD_OF,
	HW_WIRE_TEXT,
	HW_WIRE_NUMBERS, ///< `b` is an hw_wire_number, and `bytes` holds some.
	HW_WIRE_REGION_BEGIN,
	HW_WIRE_REGION_END,
	HW_WIRE_FRAME_BEGIN,
	HW_WIRE_FRAME_END,
	HW_WIRE_FRAME, ///< `b` is when it began, in nanoseconds.
	HW_WIRE_MARK,
	HW_WIRE_EVENT_BEGIN,
	HW_WIRE_EVENT_END,
	HW_WIRE_COUNTER_SET,
	HW_WIRE_COUNTER_ADD,
	HW_WIRE_THREAD_NAME,
	HW_WIRE_IGNORE_THREAD,
	HW_WIRE_KIND_COUNT,

	/** A flag: the program gave the time, which is in nanoseconds on the monotonic clock. */
	HW_WIRE_OWN_TIME = 0x80,
};

/**
 * Whether an event must meet the system's own records in time order. Any other only needs to keep
 * its order within its thread.
 */
static inline bool hw_wire_stands_alone(unsigned kind)
{
	switch (kind) {
	case HW_WIRE_CREATE:
	case HW_WIRE_CRASH:
	case HW_WIRE_STARTED:
	case HW_WIRE_RETURNED:
	case HW_WIRE_JOIN_BEGIN:
	case HW_WIRE_JOIN_END:
	case HW_WIRE_CONNECTED:
	case HW_WIRE_ARGUMENTS:
	case HW_WIRE_JIT:
	case HW_WIRE_PYTHON:
	case HW_WIRE_PYTHON_CODE:
	case HW_WIRE_PYTHON_NAME:
	case HW_WIRE_SAMPLE:
	case HW_WIRE_BORN:
	case HW_WIRE_IMAGE:
	case HW_WIRE_MOMENT:
	case HW_WIRE_MAPPINGS:
	case HW_WIRE_UNMAPPED:
		return true;
	default:
		return false;
	}
}

static inline bool hw_wire_is_of_call(unsigned kind)
{
	return kind >= HW_WIRE_TRANSFER && kind <= HW_WIRE_PATH;
}

/** As ITT numbers them. */
enum hw_wire_number {
	HW_U64 = 1,
	HW_S64,
	HW_U32,
	HW_S32,
	HW_U16,
	HW_S16,
	HW_FLOAT,
	HW_DOUBLE,
};

/** 0 for no such type. */
static inline unsigned hw_wire_number_size(uint64_t type)
{
	static const uint8_t sizes[] = {0, 8, 8, 4, 4, 2, 2, 4, 8};
	return type < sizeof(sizes) ? sizes[type] : 0;
}

/** `bytes` may be unaligned. 0 for no such type. */
static inline double hw_wire_number_value(uint64_t type, const void *bytes)
{
	union {
		uint64_t u64;
		int64_t s64;
		uint32_t u32;
		int32_t s32;
		uint16_t u16;
		int16_t s16;
		float single;
		double wide;
	} n = {0};
	__builtin_memcpy(&n, bytes, hw_wire_number_size(type));
	const double values[] = {0,	(double)n.u64, (double)n.s64, n.u32, n.s32,
				 n.u16, n.s16,	       n.single,      n.wide};
	return hw_wire_number_size(type) ? values[type] : 0;
}

/**
 * A name, a domain and a call site are sent once, into one of a thread's slots, and later events
 * give the slot. So no table is shared between threads or processes, and a lost label is sent
 * again.
 */
enum { HW_LABEL_SLOTS = 64, HW_NO_SLOT = 0xff, HW_WIRE_MAX_TEXT = 4096 };

struct hw_wire_event {
	uint64_t time; ///< A stamp (see channel.h).
	uint16_t size;
	uint8_t kind, slot;
	/** For a push or a pop, the tasks open outside it; else how many `bytes` a note has. */
	uint32_t count;
};
_Static_assert(sizeof(struct hw_wire_event) == 16, "shared between builds");

struct hw_wire_note {
	struct hw_wire_event event;
	uint64_t a, b;
	char bytes[];
};

/** The registers that survive a call on x86-64, which are all that unwinding needs. */
struct hw_wire_regs {
	uint64_t pc, sp, fp, rbx, r12, r13, r14, r15;
};

enum { HW_WIRE_MAX_STACK = 12288, HW_MOST_LAUNCHES = 512 };

/** The `bytes` of a note. */
struct hw_wire_call {
	struct hw_wire_regs regs;
	uint64_t python_words; ///< How many (python.h).
	uint64_t words[];      ///< Those, and then the stack from `regs.sp` up.
};
