/** @file What the recorder takes in: the kernel's records and the runtime's channel. */
#include "record/linux/channel.h"
#include "record/linux/perf/perf_records.h"
#include "unit.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

static int make_batch(void **state)
{
	*state = hw_new(struct hw_batch);
	return 0;
}

static int destroy_batch(void **state)
{
	hw_batch_destroy(*state);
	return 0;
}

#define batch_test(test) cmocka_unit_test_setup_teardown(test, make_batch, destroy_batch)

static void observations_sort_stably(void **state)
{
	uint64_t seed = 1;
	for (uint32_t count = 0; count < 200; count++) {
		HW_AUTO_FREE struct hw_observation *seen =
			hw_new_array(struct hw_observation, count);
		for (uint32_t i = 0; i < count; i++)
			seen[i] =
				(struct hw_observation){.time = random_below(&seed, 30), .tid = i};
		hw_observations_sort(seen, count);
		for (uint32_t i = 1; i < count; i++)
			assert_true(hw_pair((uint32_t)seen[i - 1].time, seen[i - 1].tid) <
				    hw_pair((uint32_t)seen[i].time, seen[i].tid));
	}
}

#define IDS(first, second) ((uint64_t)(second) << 32 | (first))
/** Process 10, thread 11, at time 500. */
#define WHO_AND_WHEN IDS(10, 11), 500
#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})

/** Returns what the record added, or NULL. It is decoded from a block of just its own size. */
static const struct hw_observation *decode(struct hw_batch *batch, uint32_t type, uint16_t misc,
					   const uint64_t *body, size_t size)
{
	HW_AUTO_FREE struct perf_event_header *header = hw_calloc(1, sizeof(*header) + size);
	*header = (struct perf_event_header){type, misc, (uint16_t)(sizeof(*header) + size)};
	memcpy(header + 1, body, size);
	size_t before = batch->seen.count;
	hw_perf_decode(&(struct hw_perf_ring){.cpu = 3, .last_time = 400}, header, batch);
	return batch->seen.count > before ? hw_vec_last(&batch->seen) : NULL;
}

static void a_sample_has_registers_and_the_filled_part_of_its_stack(void **state)
{
	// clang-format off
	static const uint64_t body[] = {
		WHO_AND_WHEN, 250000, PERF_SAMPLE_REGS_ABI_64,
		1, 2, 3, 4, 5, 6, 0xb0, 0x50, 0x1b, 8, 9, 10, 11, 12, 13, 14, 15,
		24, 0xaa, 0xbb, 0xcc, 16,
	};
	// clang-format on
	const struct hw_observation *seen =
		decode(*state, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, body, sizeof(body));
	assert_true(seen && seen->kind == HW_SAW_SAMPLE && seen->in_kernel);
	assert_true(seen && seen->pid == 10 && seen->tid == 11 && seen->time == 500);
	assert_true(seen && seen->period_ns == 250000);
	const struct hw_capture *capture = ((struct hw_batch *)*state)->seen.at[0].capture;
	assert_int_equal(capture->regs.value[HW_REG_RBX], 2);
	assert_int_equal(capture->regs.value[HW_REG_FP], 0xb0);
	assert_int_equal(capture->regs.value[HW_REG_SP], 0x50);
	assert_int_equal(capture->regs.value[HW_REG_PC], 0x1b);
	assert_int_equal(capture->regs.value[HW_REG_R15], 15);
	assert_int_equal(capture->size, 16);
	assert_memory_equal(capture->stack, ((const uint64_t[]){0xaa, 0xbb}), 16);
	for (size_t size = 0; size < sizeof(body); size++)
		assert_null(decode(*state, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body, size));
}

static void switches_tell_blocking_from_preemption(void **state)
{
	static const uint16_t misc[] = {
		[HW_SWITCH_BLOCKED] = PERF_RECORD_MISC_SWITCH_OUT,
		[HW_SWITCH_PREEMPTED] =
			PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT,
	};
	for (enum hw_switch_kind kind = 0; kind < HW_COUNT(misc); kind++) {
		const struct hw_observation *seen =
			decode(*state, PERF_RECORD_SWITCH, misc[kind], WORDS(WHO_AND_WHEN));
		assert_true(seen && seen->switch_kind == kind && seen->cpu == 3 && seen->tid == 11);
	}
}

static void forks_names_and_losses_are_decoded(void **state)
{
	const struct hw_observation *seen = decode(
		*state, PERF_RECORD_FORK, 0, WORDS(IDS(20, 10), IDS(21, 11), 499, WHO_AND_WHEN));
	assert_true(seen && seen->pid == 20 && seen->tid == 21 && seen->parent.tid == 11);
	seen = decode(*state, PERF_RECORD_COMM, 0, WORDS(IDS(10, 12), 'x', WHO_AND_WHEN));
	assert_true(seen && seen->kind == HW_SAW_RENAME && seen->tid == 12 &&
		    !strcmp(seen->name, "x"));
	seen = decode(*state, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC,
		      WORDS(IDS(10, 10), 'x', WHO_AND_WHEN));
	assert_true(seen && seen->kind == HW_SAW_EXEC);
	seen = decode(*state, PERF_RECORD_LOST, 0, WORDS(1, 42, WHO_AND_WHEN));
	assert_true(seen && seen->loss.count == 42 && seen->loss.since == 400 && seen->time == 500);
	assert_null(decode(*state, PERF_RECORD_READ, 0, WORDS(1, 2, WHO_AND_WHEN)));
}

static void a_thread_with_two_events_is_heard_once(void **state)
{
	static const struct {
		uint32_t tid, event;
		bool is_heard;
	} records[] = {{11, 1, true}, {11, 2, false}, {11, 1, true}, {11, 2, false}, {12, 2, true}};
	struct hw_batch *batch = *state;
	struct hw_perf_ring ring = {.has_ids = true};
	for (size_t i = 0; i < HW_COUNT(records); i++) {
		struct {
			struct perf_event_header header;
			uint64_t body[3];
		} record = {{PERF_RECORD_SWITCH, 0, sizeof(record)},
			    {IDS(10, records[i].tid), 500, records[i].event}};
		batch->seen.count = 0;
		hw_perf_decode(&ring, &record.header, batch);
		assert_int_equal(batch->seen.count, records[i].is_heard);
		hw_vec_each(seen, &batch->seen)
			assert_true(seen->tid == records[i].tid && seen->time == 500);
	}
}

static void a_mapping_has_a_build_id_or_an_inode(void **state)
{
	static const uint64_t body[] = {IDS(10, 11), 0x4000, 0x2000, 0x1000,	     IDS(2, 0xcdab),
					77,	     0,	     5,	     '/' | 'a' << 8, WHO_AND_WHEN};
	struct hw_batch *batch = *state;
	assert_non_null(decode(batch, PERF_RECORD_MMAP2, PERF_RECORD_MISC_MMAP_BUILD_ID, body,
			       sizeof(body)));
	assert_non_null(decode(batch, PERF_RECORD_MMAP2, 0, body, sizeof(body)));
	for (size_t i = 0; i < 2; i++) {
		const struct hw_seen_mapping *mapping = batch->seen.at[i].mapping;
		assert_int_equal(mapping->start, 0x4000);
		assert_int_equal(mapping->size, 0x2000);
		assert_int_equal(mapping->file_offset, 0x1000);
		assert_string_equal(mapping->path, "/a");
		assert_string_equal(mapping->build_id, i ? "" : "abcd");
		assert_int_equal(mapping->inode, i ? 77 : 0);
	}
}

static const struct hw_watch no_watch;

static struct hw_block *claim(struct hw_channel_reader *reader)
{
	return hw_channel_claim(
		reader->channel, HW_BLOCK_COUNT, true,
		(struct hw_claimant){.pid = (uint32_t)getpid(), .tid = (uint32_t)gettid()},
		hw_channel_stamp(reader->uses_cpu_clock));
}

enum { NOTE_SIZE = sizeof(struct hw_wire_note) };

static void append(struct hw_block *block, uint16_t size, uint64_t stamp, uint64_t value)
{
	struct hw_wire_note note = {
		.event = {.time = stamp, .size = size, .kind = HW_WIRE_JOIN_BEGIN}, .a = value};
	memcpy(block->events + block->used, &note, sizeof(note));
	block->used += NOTE_SIZE;
}

static void events_are_taken_once_and_sealed_blocks_freed(void **state)
{
	struct hw_batch *batch = *state;
	struct hw_channel_reader *reader;
	assert_ok(hw_channel_reader_create(&reader));
	struct hw_block *block = claim(reader);
	for (uint64_t value = 0; value < 3; value++) {
		append(block, NOTE_SIZE, 1, value);
		block->sealed = value == 2;
		hw_channel_reader_drain(reader, &no_watch, batch);
		assert_int_equal(batch->seen.count, value + 1);
		assert_int_equal(batch->seen.at[value].note->a, value);
		assert_int_equal(reader->channel->claimed[0], value != 2);
	}
	hw_channel_reader_destroy(reader);
}

static void scribbled_events_are_refused(void **state)
{
	static const struct {
		const char *name;
		uint16_t size;
		uint32_t used;
		uint64_t stamp;
	} cases[] = {
		{"no size", 0, 2 * NOTE_SIZE, 1},
		{"less than a header", 8, 2 * NOTE_SIZE, 1},
		{"more than was written", 2 * NOTE_SIZE + 8, 2 * NOTE_SIZE, 1},
		{"the largest size", UINT16_MAX - 7, 2 * NOTE_SIZE, 1},
		{"an unaligned size", NOTE_SIZE + 1, 2 * NOTE_SIZE, 1},
		{"from the future", NOTE_SIZE, 2 * NOTE_SIZE, UINT64_MAX},
		{"used past the block", NOTE_SIZE, HW_BLOCK_SIZE, 1},
	};
	struct hw_batch *batch = *state;
	struct hw_channel_reader *reader;
	assert_ok(hw_channel_reader_create(&reader));
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct hw_block *block = claim(reader);
		append(block, cases[i].size, cases[i].stamp, 1);
		append(block, NOTE_SIZE, 1, 2);
		block->used = cases[i].used;
		block->sealed = true;
		hw_channel_reader_drain(reader, &no_watch, batch);
		if (batch->seen.count || reader->channel->claimed[0])
			fail_msg("%s", cases[i].name);
	}
	hw_channel_reader_destroy(reader);
}

static void a_full_channel_refuses_at_once(void **state)
{
	struct hw_channel_reader *reader;
	assert_ok(hw_channel_reader_create(&reader));
	memset((void *)reader->channel->claimed, 0xff, sizeof(reader->channel->claimed));
	assert_null(claim(reader));
	hw_channel_free(reader->channel, 70);
	assert_ptr_equal(claim(reader), &reader->channel->blocks[70]);
	hw_channel_reader_destroy(reader);
}

enum { SENDERS = 4, EVENTS_EACH = 6000, EVENTS_PER_BLOCK = 3 };
static atomic_int senders_done;

static void *send_numbers(void *reader)
{
	for (uint64_t value = 0; value < EVENTS_EACH;) {
		struct hw_block *block;
		while (!(block = claim(reader)))
			sched_yield();
		for (int i = 0; i < EVENTS_PER_BLOCK; i++, value++)
			append(block, NOTE_SIZE, value, value);
		block->sealed = true;
	}
	senders_done++;
	return NULL;
}

static void racing_senders_lose_and_repeat_nothing(void **state)
{
	struct hw_batch *batch = *state;
	struct hw_channel_reader *reader;
	assert_ok(hw_channel_reader_create(&reader));
	pthread_t senders[SENDERS];
	for (size_t i = 0; i < SENDERS; i++)
		assert_int_equal(pthread_create(&senders[i], NULL, send_numbers, reader), 0);
	for (bool last = false; !last; sched_yield()) {
		last = senders_done == SENDERS;
		hw_channel_reader_drain(reader, &no_watch, batch);
	}
	for (size_t i = 0; i < SENDERS; i++)
		pthread_join(senders[i], NULL);
	assert_int_equal(batch->seen.count, SENDERS * EVENTS_EACH);
	hw_observations_sort(batch->seen.at, batch->seen.count);
	struct hw_map tids = {0};
	uint64_t next[SENDERS] = {0};
	hw_vec_each(seen, &batch->seen)
		assert_int_equal(seen->note->a, next[hw_map_number(&tids, seen->tid)]++);
	hw_map_deinit(&tids);
	for (size_t word = 0; word < HW_COUNT(reader->channel->claimed); word++)
		assert_int_equal(reader->channel->claimed[word], 0);
	hw_channel_reader_destroy(reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		batch_test(observations_sort_stably),
		batch_test(a_sample_has_registers_and_the_filled_part_of_its_stack),
		batch_test(switches_tell_blocking_from_preemption),
		batch_test(forks_names_and_losses_are_decoded),
		batch_test(a_thread_with_two_events_is_heard_once),
		batch_test(a_mapping_has_a_build_id_or_an_inode),
		batch_test(events_are_taken_once_and_sealed_blocks_freed),
		batch_test(scribbled_events_are_refused),
		batch_test(a_full_channel_refuses_at_once),
		batch_test(racing_senders_lose_and_repeat_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
