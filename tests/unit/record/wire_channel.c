/**
 * @file The pool of blocks, with threads that write as the runtime does and a reader that drains as
 * the recorder does. Under ThreadSanitizer it also checks the order of their atomic operations.
 */
#include "base/os/thread.h"
#include "base/sort.h"
#include "unit.h"
#include "wire/channel.h"

#include <sched.h>
#include <string.h>

enum { WORDS = 5, KEPT_WORDS = 4, PID = 77 };
enum { WRITERS = 4, EVENTS = 12000, MOST_IN_BLOCK = 8 };

struct event {
	uint32_t tid, number;
};

static struct hw_channel *channel;
static const struct hw_claimant anyone = {.pid = PID, .tid = 1};

static int create_channel(void **state)
{
	channel = aligned_alloc(_Alignof(struct hw_channel), hw_channel_size((size_t)WORDS * 64));
	memset(channel, 0, hw_channel_size((size_t)WORDS * 64));
	return 0;
}

static int destroy_channel(void **state)
{
	free(channel);
	return 0;
}

static bool is_kept(size_t index)
{
	return index / 64 < KEPT_WORDS && index % 4 == 3;
}

struct writer {
	uint32_t tid;
	uint64_t seed;
	size_t limit;
	bool sends_samples;
	struct hw_os_thread thread;
	struct {
		uint32_t events, faults, kept_blocks;
	} seen; ///< The reader's.
};

static atomic_int writers_left;

/** Where the runtime would count an event as lost, this waits, so that all must arrive. */
static struct hw_block *claim(const struct writer *writer)
{
	// Relaxed, since the clock must not order what only the pool should.
	static _Atomic uint64_t clock;
	for (;; sched_yield()) {
		uint64_t now = atomic_fetch_add_explicit(&clock, 1, memory_order_relaxed);
		struct hw_block *block =
			hw_channel_claim(channel, writer->limit, writer->sends_samples,
					 (struct hw_claimant){.pid = PID, .tid = writer->tid}, now);
		if (block)
			return block;
	}
}

static void dawdle(uint64_t *seed)
{
	if (!random_below(seed, 64))
		sched_yield();
}

static void *write_events(void *context)
{
	struct writer *writer = context;
	for (uint32_t number = 0; number < EVENTS;) {
		struct hw_block *block = claim(writer);
		dawdle(&writer->seed);
		uint32_t count = (uint32_t)random_below(&writer->seed, MOST_IN_BLOCK + 1);
		for (uint32_t i = 0; i < count && number < EVENTS; i++) {
			((struct event *)block->events)[i] = (struct event){writer->tid, number++};
			hw_block_publish(block, (i + 1) * (uint32_t)sizeof(struct event));
			dawdle(&writer->seed);
		}
		// An event that is begun and cancelled. Only the seal orders it before the next
		// owner.
		((struct event *)block->events)[count] = (struct event){0};
		hw_block_seal(block);
	}
	writers_left--;
	return NULL;
}

/** Oldest first. */
static void list_blocks(hw_keyed_ids *ret)
{
	// Downward: a thread's claims go upward meanwhile, so none is found without those before
	// it.
	for (uint32_t word = WORDS; word-- > 0;) {
		for (uint64_t bits = channel->claimed[word]; bits; bits &= bits - 1) {
			uint32_t index = word * 64 + (uint32_t)__builtin_ctzll(bits);
			struct hw_block *block = &channel->blocks[index];
			if (hw_block_owner(block))
				hw_vec_push(ret, (struct hw_keyed_id){block->claimed_at, index});
		}
	}
	hw_sort_by_key(ret);
}

static void drain_block(size_t index, uint32_t *taken, struct writer *writers)
{
	struct hw_block *block = &channel->blocks[index];
	struct writer *writer = &writers[hw_block_owner(block) - 1];
	bool is_sealed = hw_block_is_sealed(block);
	for (size_t count = hw_block_used(block) / sizeof(struct event); *taken < count; ++*taken) {
		struct event event = ((const struct event *)block->events)[*taken];
		writer->seen.faults += event.number != writer->seen.events++ ||
				       event.tid != writer->tid || block->pid != PID;
	}
	if (is_sealed) {
		writer->seen.kept_blocks += is_kept(index);
		*taken = 0;
		hw_channel_free(channel, index);
	}
}

static void exchange_events(size_t limit, uint64_t seed)
{
	struct writer writers[WRITERS];
	writers_left = WRITERS;
	for (uint32_t i = 0; i < WRITERS; i++) {
		writers[i] = (struct writer){i + 1, seed + i, limit, .sends_samples = !i};
		assert_int_equal(hw_thread_start(write_events, &writers[i], &writers[i].thread), 0);
	}
	uint32_t taken[WORDS * 64] = {0};
	for (bool is_last = false; !is_last; sched_yield()) {
		is_last = !writers_left;
		HW_AUTO_FREE hw_keyed_ids blocks = {0};
		list_blocks(&blocks);
		hw_vec_each(block, &blocks)
			drain_block(block->id, &taken[block->id], writers);
	}
	for (size_t i = 0; i < WRITERS; i++)
		hw_thread_join(writers[i].thread);
	for (const struct writer *writer = writers; writer < writers + WRITERS; writer++) {
		assert_int_equal(writer->seen.events, EVENTS);
		assert_int_equal(writer->seen.faults, 0);
		assert_int_equal(writer->seen.kept_blocks > 0, writer->sends_samples);
	}
	for (size_t word = 0; word < WORDS; word++)
		assert_int_equal(channel->claimed[word], 0);
}

static void each_event_arrives_once_and_in_its_threads_order(void **state)
{
	static const size_t limits[] = {HW_FEWEST_BLOCKS, 100, (size_t)WORDS * 64};
	for (size_t i = 0; i < HW_COUNT(limits); i++)
		exchange_events(limits[i], i * WRITERS);
}

static void a_flood_of_events_leaves_the_blocks_for_samples(void **state)
{
	enum { LIMIT = WORDS * 64 - 10 };
	for (int is_sample = 0; is_sample < 2; is_sample++) {
		for (size_t index = 0; index < LIMIT; index++)
			if (is_kept(index) == is_sample)
				assert_ptr_equal(
					hw_channel_claim(channel, LIMIT, is_sample, anyone, 0),
					&channel->blocks[index]);
		assert_null(hw_channel_claim(channel, LIMIT, is_sample, anyone, 0));
	}
}

#define channel_test(test) cmocka_unit_test_setup_teardown(test, create_channel, destroy_channel)

int main(void)
{
	const struct CMUnitTest tests[] = {
		channel_test(each_event_arrives_once_and_in_its_threads_order),
		channel_test(a_flood_of_events_leaves_the_blocks_for_samples),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
