/**
 * @file What the runtime and the recorder share on Windows, beyond the channel.
 *
 * The recorder samples a thread by suspending it, which could make a waiting thread miss a pulse of
 * an event. So each thread has a *seat*, where it says that it waits and in which call. The
 * recorder then leaves it alone, and reads its stack from the registers in the seat.
 *
 * These notes have their own layouts here. A thread's handle, as in HW_WIRE_STARTED, is its id.
 *
 *     HW_WIRE_BORN      The sender has made thread `a` of process `b`, which is still suspended.
 * For a thread of its own process, it follows the HW_WIRE_CREATE. HW_WIRE_IMAGE     The runtime has
 * connected in this process. HW_WIRE_MAPPINGS  A binary is loaded at `a`, and takes `b` bytes.
 * `bytes` is its path, in UTF-16 and with no NUL. It is sent for each binary, before its code runs.
 *     HW_WIRE_UNMAPPED  The binary at `a` has gone.
 *
 * HW_WIRE_RETURNED is a thread's last event, and gives the time of its end.
 */
#pragma once
#include "wire/channel.h"

/** Of the file mapping, with the first number of HW_CHANNEL_VARIABLE, which is "NAME:KEY" in hex.
 */
#define HW_SHARED_MEMORY_PREFIX L"Local\\hotwait-"
#define HW_RUNTIME_FILE "hotwait-runtime.dll"

struct hw_seat {
	_Alignas(64) _Atomic uint32_t tid; ///< 0 if it is free. The recorder frees it.
	/** Odd while the thread waits. The fields from `kind` on are written before it turns so. */
	_Atomic uint32_t turn;
	_Atomic bool is_being_sampled;
	uint8_t kind; ///< An hw_wire_wait_kind.
	/** The call may well be working, as a read of a cached file is, and so may be sampled. */
	bool may_work;
	char call[HW_CALL_NAME_SIZE];
	uint64_t since;		  ///< A stamp.
	struct hw_wire_regs regs; ///< In the wrapper, whose frame lasts as long as the wait.
};

/** Only for the runtimes: kernel objects share these by a hash, across processes. */
struct hw_awaited {
	_Atomic int waiters;
	_Atomic int backlog; ///< Of a pipe: what has been written at this end, less what was read.
	_Atomic uint64_t signalled_at; ///< A stamp, written only while there are waiters.
};

enum { HW_AWAITED_COUNT = 4096 };
enum { HW_SEAT_COUNT = 8192, HW_SEAT_WAYS = 64, HW_WINDOWS_BLOCK_COUNT = 4096 };

/**
 * Stamps are nanoseconds of QueryPerformanceCounter. The channel is cut short after
 * HW_WINDOWS_BLOCK_COUNT blocks, since all of a mapping counts against the system's commit limit.
 */
struct hw_shared_memory {
	struct hw_seat seats[HW_SEAT_COUNT];
	struct hw_awaited awaited[HW_AWAITED_COUNT];
	_Atomic uint64_t last_object; ///< The runtimes number unnamed kernel objects from it.
	struct hw_channel channel;
};

static inline size_t hw_shared_memory_size(void)
{
	return offsetof(struct hw_shared_memory, channel) + hw_channel_size(HW_WINDOWS_BLOCK_COUNT);
}

static inline uint64_t hw_counter_ns(uint64_t count, uint64_t frequency)
{
	const uint64_t second = 1000000000;
	return count / frequency * second + count % frequency * second / frequency;
}

/** The thread's seat. If it has none, it gets one if `claims`. NULL if there is none for it. */
static inline struct hw_seat *hw_seat_of(struct hw_shared_memory *shared, uint32_t tid, bool claims)
{
	size_t first = tid / 4; // Ids are multiples of 4 in practice. Any others only share places.
	for (size_t way = 0; way < HW_SEAT_WAYS; way++)
		if (shared->seats[(first + way) % HW_SEAT_COUNT].tid == tid)
			return &shared->seats[(first + way) % HW_SEAT_COUNT];
	for (size_t way = 0; claims && way < HW_SEAT_WAYS; way++) {
		struct hw_seat *seat = &shared->seats[(first + way) % HW_SEAT_COUNT];
		uint32_t owner = 0; // The thread and the recorder may both be claiming it.
		if (atomic_compare_exchange_strong(&seat->tid, &owner, tid) || owner == tid)
			return seat;
	}
	return NULL;
}

/*
 * The two sides each raise their own flag and then read the other's, so one of them always gives
 * way. The recorder does not suspend a thread whose `turn` is odd, unless it `may_work`. A thread
 * that has made its `turn` odd, and finds `is_being_sampled`, yields until that is cleared before
 * it enters its wait. It gives up after HW_LONGEST_SAMPLING_NS, or once the channel is closed.
 */
#define HW_LONGEST_SAMPLING_NS UINT64_C(200000000)
