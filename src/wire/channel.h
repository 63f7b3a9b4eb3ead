/**
 * @file The shared memory through which the runtime sends events to the recorder.
 *
 * It is a pool of blocks. A thread claims one, appends events to it, and seals it when it is full;
 * the recorder copies events out and frees sealed blocks. So a quiet thread costs one page, a busy
 * one can use the whole pool, and no thread ever waits: with no block free, an event is counted as
 * lost. The program can scribble on all of this, so the recorder trusts none of it.
 *
 * Times are *stamps*: readings of the CPU's own clock where the kernel keeps time by it, and else
 * nanoseconds on the monotonic clock. The recorder converts them.
 */
#pragma once
#include "wire/calls.h"
#include "wire/x86_64/clock.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * "NAME:DEPTH:OWN_DEPTH:KEY:PATH": in hex, the number that the recorder's sockets are named after;
 * the hw_sandbox_depth up to which the runtime may connect; the recorder's own; the channel's
 * secret key in hex; and where to open the channel.
 */
#define HW_CHANNEL_VARIABLE "HOTWAIT_CHANNEL"
/** A fixed width, so that the runtime can raise it for a program that it starts. */
enum { HW_DEPTH_DIGITS = 4 };

/** Why something goes unseen. */
enum hw_gap {
	/* Some thread has no timer. */
	HW_GAP_SANDBOX,
	HW_GAP_SIGNAL_TAKEN,
	HW_GAP_SIGNAL_BLOCKED,
	HW_GAP_ALT_STACK,
	HW_GAP_TRACED,
	HW_GAP_THREADS,
	HW_GAP_MEMORY,
	HW_GAP_QUEUED_SIGNALS,
	HW_GAP_TIMER_REFUSED,
	HW_GAP_NO_ROOM, ///< It has one, but a sample could not be sent.

	/* Some process sends nothing. */
	HW_GAP_NO_CLOCK,
	HW_GAP_SANDBOXED_EXEC,
	HW_GAP_UNKNOWN_IDS,

	HW_GAP_NO_READING, ///< A Python interpreter may not read its own memory through the kernel.
	HW_GAP_COUNT
};

enum { HW_BLOCK_SIZE = 16384, HW_BLOCK_COUNT = 16384, HW_CHANNEL_VERSION = 6 };

/** A thread that claims a block. */
struct hw_claimant {
	uint32_t pid, tid;
	/** The namespace in which those ids, and any in its events, hold; 0 for the recorder's. */
	uint32_t space;
	uint32_t cpu; ///< In another namespace, where it ran at the claim, plus 1. Else 0.
};

struct hw_block {
	_Atomic uint32_t used;	 ///< Bytes of whole events.
	_Atomic uint32_t sealed; ///< No more will come.
	_Atomic uint32_t tid;	 ///< The owner; 0 while the block is being claimed.
	uint32_t pid, space, cpu;
	/** A stamp. It orders blocks whose events carry the program's own times. */
	uint64_t claimed_at;
	uint8_t events[HW_BLOCK_SIZE - 32];
};
_Static_assert(sizeof(struct hw_block) == HW_BLOCK_SIZE, "shared between builds");

struct hw_channel {
	uint64_t key; ///< Tells this channel from whatever a reused path leads to.
	uint32_t version;
	bool uses_cpu_clock; ///< Else stamps are nanoseconds on the monotonic clock.
	bool pauses_by_thread;
	bool counts_holds;	       ///< For --lock-stats.
	uint8_t timer_use;	       ///< An hw_timer_use.
	uint32_t timer_period_ns;      ///< 0 to announce threads and programs, but sample none.
	uint32_t space;		       ///< The recorder's namespace of ids, or 0 if unknown.
	int64_t clock_offset_ns;       ///< How far the recorder's monotonic clock is shifted.
	_Atomic bool has_other_spaces; ///< Some process of the program is in another.
	_Atomic bool is_bypassed;      ///< Whoever sets it fills `bypasser`.
	char bypasser[62];	       ///< A library whose calls of locks go past the wrappers.
	_Atomic uint32_t gaps;	       ///< A bit for each hw_gap.
	_Atomic bool closed;	       ///< The recording is over.
	_Atomic uint64_t detached;     ///< When the program asked for that, as a stamp; or 0.
	_Atomic uint64_t first_resume; ///< A stamp, or 0.
	/**
	 * A stamp, or 0 if not paused. A hint that spares the recorder work; the events decide.
	 */
	_Alignas(64) _Atomic uint64_t paused_since;
	_Alignas(64) _Atomic uint64_t lost;
	_Atomic uint64_t drained_at;		       ///< A stamp.
	_Atomic uint64_t claimed[HW_BLOCK_COUNT / 64]; ///< A bit for each block.
	_Alignas(64) struct hw_known_stack known_stacks[HW_KNOWN_STACKS];
	_Alignas(4096) struct hw_block blocks[HW_BLOCK_COUNT];
};

/** Under a limit on the size of files, the pool is cut short, but no further than this. */
enum { HW_FEWEST_BLOCKS = 16 };

static inline size_t hw_channel_size(size_t blocks)
{
	return offsetof(struct hw_channel, blocks) + blocks * HW_BLOCK_SIZE;
}

/**
 * The lowest free block below `limit`, so that few pages are ever touched; or NULL. Signal-safe.
 * A quarter of the first blocks are kept for samples, which a burst of events would crowd out.
 */
static inline struct hw_block *hw_channel_claim(struct hw_channel *channel, size_t limit,
						bool may_take_kept, struct hw_claimant owner,
						uint64_t now)
{
	enum { WORDS_WITH_KEPT = 4 };
	for (size_t word = 0; word * 64 < limit; word++) {
		uint64_t kept = word < WORDS_WITH_KEPT && !may_take_kept ? 0x8888888888888888 : 0;
		uint64_t bits =
			kept | atomic_load_explicit(&channel->claimed[word], memory_order_relaxed);
		while (~bits) {
			unsigned bit = (unsigned)__builtin_ctzll(~bits);
			uint64_t mask = UINT64_C(1) << bit;
			if (word * 64 + bit >= limit)
				return NULL;
			bits = kept | atomic_fetch_or(&channel->claimed[word], mask);
			if (bits & mask)
				continue;
			struct hw_block *block = &channel->blocks[word * 64 + bit];
			block->pid = owner.pid;
			block->space = owner.space;
			block->cpu = owner.cpu;
			block->claimed_at = now;
			atomic_store_explicit(&block->tid, owner.tid, memory_order_release);
			return block;
		}
	}
	return NULL;
}

/** For the owner: the first `used` bytes of `events` are whole events. */
static inline void hw_block_publish(struct hw_block *block, uint32_t used)
{
	atomic_store_explicit(&block->used, used, memory_order_release);
}

/** For the owner, which must not touch the block again. */
static inline void hw_block_seal(struct hw_block *block)
{
	atomic_store_explicit(&block->sealed, 1, memory_order_release);
}

/** 0 while it is being claimed. After that, the rest of its head may be read. */
static inline uint32_t hw_block_owner(struct hw_block *block)
{
	return atomic_load_explicit(&block->tid, memory_order_acquire);
}

/** Ask this before hw_block_used, or the last events may be missed. */
static inline bool hw_block_is_sealed(struct hw_block *block)
{
	return atomic_load_explicit(&block->sealed, memory_order_acquire);
}

/** How many bytes of `events` may be read. */
static inline uint32_t hw_block_used(struct hw_block *block)
{
	return atomic_load_explicit(&block->used, memory_order_acquire);
}

/** For the recorder, once the block is sealed or its owner is gone. */
static inline void hw_channel_free(struct hw_channel *channel, size_t index)
{
	struct hw_block *block = &channel->blocks[index];
	atomic_store_explicit(&block->used, 0, memory_order_relaxed);
	atomic_store_explicit(&block->sealed, 0, memory_order_relaxed);
	atomic_store_explicit(&block->tid, 0, memory_order_relaxed);
	atomic_fetch_and(&channel->claimed[index / 64], ~(UINT64_C(1) << index % 64));
}
