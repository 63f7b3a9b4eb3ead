/** @file Rings that several threads empty at once, with this test as the kernel. */
#include "record/linux/perf/perf_spill.h"
#include "record/linux/x86_64/registers.h"
#include "unit.h"

#include <sched.h>

enum { PAGE = 4096, RING_SIZE = 1 << 15, STACK_WORDS = 512, THREAD_COUNT = 7 };

static struct rig {
	struct hw_perf_ring ring;
	struct hw_spills spills;
	struct hw_batch *batch;
	uint64_t
		written; ///< Each sample has its number as its time, and in each word of its stack.
	atomic_bool is_over;
} rig;

static int set_up(void **state)
{
	rig = (struct rig){.ring = {.is_for_samples = true,
				    .page = hw_calloc(1, PAGE + RING_SIZE),
				    .size = RING_SIZE},
			   .spills.most_bytes = SIZE_MAX,
			   .batch = hw_new(struct hw_batch)};
	rig.ring.page->data_offset = PAGE;
	return 0;
}

static int tear_down(void **state)
{
	hw_batch_destroy(rig.batch);
	hw_spills_deinit(&rig.spills);
	free(rig.ring.page);
	return 0;
}

static uint64_t filled_words(uint64_t number)
{
	return 1 + number * 37 % STACK_WORDS;
}

/** Deputies may read what it overwrites, and then discard it. No sanitizer sees the kernel. */
__attribute__((no_sanitize("thread"))) static void put(uint64_t *position, uint64_t word)
{
	((uint64_t *)rig.ring.page)[(PAGE + *position % RING_SIZE) / sizeof(word)] = word;
	*position += sizeof(word);
}

/** False if the ring is full. */
static bool write_sample(void)
{
	uint64_t regs = (uint64_t)__builtin_popcountll(hw_perf_regs_mask());
	uint64_t size = 8 * (7 + regs + STACK_WORDS), at = hw_ring_head(&rig.ring);
	if (at + size > hw_ring_tail(&rig.ring) + RING_SIZE)
		return false;
	uint64_t number = rig.written++;
	put(&at, size << 48 | (uint64_t)PERF_RECORD_MISC_USER << 32 | PERF_RECORD_SAMPLE);
	put(&at, hw_pair((uint32_t)(1 + number % THREAD_COUNT), 1));
	put(&at, number);
	put(&at, 1000000); // The period.
	put(&at, PERF_SAMPLE_REGS_ABI_64);
	for (uint64_t i = 0; i < regs + 1 + STACK_WORDS; i++)
		put(&at, i == regs ? sizeof(uint64_t) * STACK_WORDS : number);
	put(&at, 8 * filled_words(number));
	__atomic_store_n(&rig.ring.page->data_head, at, __ATOMIC_RELEASE);
	return true;
}

/** Each sample must have come once, in order and intact. Returns how many were thinned. */
static size_t drain_and_check(void)
{
	hw_spills_drain(&rig.spills, &rig.ring, rig.batch);
	assert_int_equal(rig.batch->seen.count, rig.written);
	size_t thinned = 0;
	hw_vec_each(seen, &rig.batch->seen) {
		uint64_t number = (uint64_t)(seen - rig.batch->seen.at), last;
		assert_true(seen->time == number && seen->tid == 1 + number % THREAD_COUNT);
		thinned += seen->is_thinned;
		if (seen->is_thinned)
			continue;
		assert_int_equal(seen->capture->size, 8 * filled_words(number));
		memcpy(&last, seen->capture->stack + seen->capture->size - 8, sizeof(last));
		assert_true(last == number && seen->capture->regs.value[HW_REG_PC] == number);
	}
	return thinned;
}

static void *rescue(void *deputy)
{
	while (!rig.is_over) {
		hw_spills_rescue(&rig.spills, (uint32_t)(uintptr_t)deputy, &rig.ring);
		sched_yield();
	}
	return NULL;
}

static void racing_deputies_lose_and_repeat_nothing(void **state)
{
	pthread_t deputies[3];
	for (uintptr_t i = 0; i < HW_COUNT(deputies); i++)
		assert_int_equal(pthread_create(&deputies[i], NULL, rescue, (void *)i), 0);
	for (uint64_t seed = 1; rig.written < 10000;)
		if (!write_sample() && random_below(&seed, 500) == 0)
			hw_spills_drain(&rig.spills, &rig.ring, rig.batch);
	rig.is_over = true;
	for (size_t i = 0; i < HW_COUNT(deputies); i++)
		pthread_join(deputies[i], NULL);
	drain_and_check();
}

static void records_that_two_deputies_copied_come_once(void **state)
{
	for (int round = 0; round < 2000; round++) {
		uint64_t tail = hw_ring_tail(&rig.ring);
		assert_true(write_sample());
		hw_spills_rescue(&rig.spills, 1, &rig.ring);
		rig.ring.page->data_tail = tail; // As if it lost its CPU just before moving that.
		assert_true(write_sample());
		hw_spills_rescue(&rig.spills, 0, &rig.ring);
		if (round % 50 == 0)
			hw_spills_drain(&rig.spills, &rig.ring, rig.batch);
	}
	assert_int_equal(drain_and_check(), 0);
}

static void a_filling_spill_keeps_every_tick_and_fewer_stacks(void **state)
{
	while (rig.written < 6000) { // Six times what the spill holds.
		assert_true(write_sample());
		hw_spills_rescue(&rig.spills, 0, &rig.ring);
	}
	assert_in_range(drain_and_check(), 4500, 5500);
	size_t whole[THREAD_COUNT] = {0};
	hw_vec_each(seen, &rig.batch->seen)
		whole[seen->tid - 1] += !seen->is_thinned;
	for (size_t i = 1; i < THREAD_COUNT; i++)
		assert_in_range(whole[i], whole[0] - 3, whole[0] + 3);
}

int main(void)
{
#define rig_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		rig_test(racing_deputies_lose_and_repeat_nothing),
		rig_test(records_that_two_deputies_copied_come_once),
		rig_test(a_filling_spill_keeps_every_tick_and_fewer_stacks),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
