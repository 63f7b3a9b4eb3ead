/** @file Without perf events, a thread that is found twice, in /proc and by its events, is one. */
#include "base/clock.h"
#include "record/linux/timer/proc_poller.h"
#include "unit.h"

#include <assert.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void send_note(struct hw_channel *channel, uint32_t pid, uint64_t stamp)
{
	struct hw_block *block = hw_channel_claim(channel, HW_FEWEST_BLOCKS, true,
						  (struct hw_claimant){pid, pid, 0, 0}, stamp);
	assert(block);
	struct hw_wire_note note = {.event = {stamp, sizeof(note), HW_WIRE_STARTED, HW_NO_SLOT, 0}};
	memcpy(block->events, &note, sizeof(note));
	hw_block_publish(block, sizeof(note));
	hw_block_seal(block);
}

/** The time of the last observation of that kind and thread in the next round, or 0. */
static uint64_t gather(struct hw_poller *poller, enum hw_observation_kind kind, uint32_t tid)
{
	struct hw_batch *batch = hw_new(struct hw_batch);
	batch->complete_until = hw_now_ns();
	hw_channel_reader_update_clock(poller->reader);
	poller->source.gather(&poller->source, (struct hw_round){0}, batch);
	uint64_t time = 0;
	hw_vec_each(seen, &batch->seen)
		time = seen->kind == kind && seen->tid == tid ? seen->time : time;
	hw_batch_destroy(batch);
	return time;
}

static void an_event_that_comes_late_is_not_from_before_its_threads_birth(void **state)
{
	struct hw_channel_reader *reader;
	assert_null(hw_channel_reader_create(&reader));
	hw_cleanup(hw_watch_deinit) struct hw_watch watch = {0};
	hw_cleanup(hw_poller_deinit) struct hw_poller poller;
	hw_poller_init(&poller, 0, NULL, hw_now_ns(), reader, &watch);
	uint64_t early = hw_channel_stamp(reader->uses_cpu_clock);
	pid_t child = fork();
	if (!child)
		_exit((int)sleep(10));
	uint32_t id = (uint32_t)child;
	hw_sleep_ns(HW_MS);
	hw_vec_push(&poller.newcomers, (struct hw_newcomer){id, id, 0, hw_now_ns()});
	uint64_t born_at = gather(&poller, HW_SAW_FORK, id);
	send_note(reader->channel, id, early);
	uint64_t sent_at = gather(&poller, HW_SAW_RUNTIME_EVENT, id);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	hw_channel_reader_destroy(reader);
	assert_true(born_at && sent_at > born_at);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_event_that_comes_late_is_not_from_before_its_threads_birth)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
