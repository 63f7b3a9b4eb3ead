/** @file The ids of threads in a pid namespace that have gone before the recorder could look. */
#include "record/linux/inner_ids.h"
#include "unit.h"

/** Above any real id, so that none of these is alive. */
enum { SPACE = 7, PROCESS = 1 << 28, FIRST, SECOND };

static void add_switch(struct hw_batch *batch, uint64_t time, uint16_t cpu, uint32_t tid,
		       enum hw_switch_kind kind)
{
	struct hw_observation *seen = hw_batch_add(batch, HW_SAW_SWITCH, time, PROCESS, tid);
	seen->cpu = cpu;
	seen->switch_kind = kind;
}

static uint32_t owner(struct hw_inner_ids *ids, uint32_t tid, uint32_t cpu, uint64_t time)
{
	return hw_inner_ids_identify(ids, (struct hw_claimant){1, tid, SPACE, cpu + 1}, time).tid;
}

static void with_perf_events_a_thread_is_known_by_its_cpu(void **state)
{
	hw_cleanup(hw_inner_ids_deinit) struct hw_inner_ids ids = {0};
	struct hw_batch *batch = hw_new(struct hw_batch);
	add_switch(batch, 10, 0, FIRST, HW_SWITCH_IN);
	add_switch(batch, 11, 1, SECOND, HW_SWITCH_IN);
	add_switch(batch, 20, 0, FIRST, HW_SWITCH_BLOCKED);
	hw_inner_ids_follow(&ids, batch, 100);
	assert_int_equal(owner(&ids, 2, 0, 15), FIRST);
	assert_int_equal(owner(&ids, 3, 0, 15), HW_NONE); // That one is taken.
	assert_int_equal(owner(&ids, 3, 0, 25), HW_NONE); // No thread of ours ran there.
	assert_int_equal(owner(&ids, 1, 1, 15), HW_NONE); // That is no main thread.
	assert_int_equal(owner(&ids, 3, 1, 150), 0);	  // Not all records are in.
	batch->seen.count = 0;
	hw_inner_ids_follow(&ids, batch, 200);
	assert_int_equal(owner(&ids, 3, 1, 50), HW_NONE); // That time is forgotten.
	assert_int_equal(owner(&ids, 3, 1, 150), SECOND);
	hw_batch_destroy(batch);
}

static void without_them_it_gets_an_id_that_others_then_name_it_by(void **state)
{
	hw_cleanup(hw_inner_ids_deinit) struct hw_inner_ids ids = {0};
	struct hw_outer_ids thread =
		hw_inner_ids_identify(&ids, (struct hw_claimant){1, 2, SPACE, 0}, 5);
	struct hw_outer_ids other =
		hw_inner_ids_identify(&ids, (struct hw_claimant){1, 2, SPACE + 1, 0}, 5);
	assert_true(thread.pid >= HW_FIRST_MADE_UP_ID && thread.tid > thread.pid);
	assert_true(other.pid > thread.tid);
	assert_int_equal(owner(&ids, 2, 0, 6), thread.tid);
	static const struct {
		uint8_t kind, slot;
		uint32_t id, wanted;
	} cases[] = {
		{HW_WIRE_WAIT, 0, 1, HW_FIRST_MADE_UP_ID},
		{HW_WIRE_SIGNAL, 0, 9, 0},
		{HW_WIRE_TRANSFER, HW_DID_ACCEPT, 1, HW_FIRST_MADE_UP_ID},
		{HW_WIRE_PUSH, 0, 1, 1},
	};
	for (size_t i = 0; i < HW_COUNT(cases); i++) {
		struct hw_wire_event event = {0, sizeof(event), cases[i].kind, cases[i].slot,
					      cases[i].id};
		hw_inner_ids_rewrite(&ids, SPACE, thread, &event);
		assert_int_equal(event.count, cases[i].wanted);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(with_perf_events_a_thread_is_known_by_its_cpu),
		cmocka_unit_test(without_them_it_gets_an_id_that_others_then_name_it_by),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
