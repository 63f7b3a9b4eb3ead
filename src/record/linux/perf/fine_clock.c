#include "record/linux/perf/fine_clock.h"

#include "base/clock.h"
#include "record/linux/perf/perf.h"

#include <unistd.h>

enum {
	FEW_PERIODS = 10, ///< A thread that runs for longer is sampled well enough.
	FEWEST_THREADS = 8,
	/** A change spoils the samples of the threads that are alive, so it waits for this many
	   lives. */
	LIVES_IN_A_TURN = 56,
	MOST_CREATORS = 4,
	MOST_BROODS = 64,
	LEAST_SHARE = 5, ///< The threads use a fifth of a CPU, or are not worth the cost.
};
#define SHORTEST_PERIOD_NS (50 * HW_US)
#define LONGEST_TURN_NS (2 * HW_SECOND)
#define LULL_NS (50 * HW_MS)

static void count_end(struct hw_fine_clock *clock, const struct hw_young_thread *thread,
		      uint64_t time)
{
	size_t at = 0;
	while (at < clock->broods.count && clock->broods.at[at].creator != thread->creator)
		at++;
	if (at == MOST_BROODS)
		return;
	hw_vec_extend(&clock->broods, at + 1, 0);
	struct hw_brood *brood = &clock->broods.at[at];
	brood->creator = thread->creator;
	brood->count++;
	brood->running_ns += thread->running_ns;
	brood->life_ns += hw_ns_since(thread->born_at, time);
	clock->ended++;
	clock->last_end = time;
}

static void add_young(struct hw_fine_clock *clock, struct hw_young_thread thread)
{
	*hw_map_at(&clock->by_tid, thread.tid) = (uint32_t)clock->young.count;
	hw_vec_push(&clock->young, thread);
}

/** Returns whether the observation is to be kept. */
static bool take(struct hw_fine_clock *clock, uint64_t period_ns, const struct hw_observation *seen)
{
	if (seen->kind == HW_SAW_FORK && seen->tid != seen->pid)
		add_young(clock, (struct hw_young_thread){seen->tid, seen->parent.tid,
							  .born_at = seen->time});
	uint32_t id = hw_map_get(&clock->by_tid, seen->tid);
	if (id == HW_NONE)
		return seen->kind != HW_SAW_SAMPLE || seen->period_ns >= period_ns;
	struct hw_young_thread *thread = &clock->young.at[id];
	if (thread->has_ended || (seen->kind != HW_SAW_SWITCH && seen->kind != HW_SAW_EXIT))
		return true;
	if (thread->on_cpu_since)
		thread->running_ns += hw_ns_since(thread->on_cpu_since, seen->time);
	thread->has_ended = seen->kind == HW_SAW_EXIT;
	thread->on_cpu_since =
		!thread->has_ended && seen->switch_kind == HW_SWITCH_IN ? seen->time : 0;
	if (thread->has_ended && thread->running_ns < FEW_PERIODS * period_ns)
		count_end(clock, thread, seen->time);
	return true;
}

static void forget_old(struct hw_fine_clock *clock, uint64_t now)
{
	HW_AUTO_FREE __typeof__(clock->young) known = clock->young;
	clock->young = (__typeof__(known)){0};
	hw_map_deinit(&clock->by_tid);
	clock->by_tid = (struct hw_map){0};
	hw_vec_each(thread, &known)
		if (!thread->has_ended && now < thread->born_at + LONGEST_TURN_NS / 8)
			add_young(clock, *thread);
}

static void note_change(struct hw_batch *batch)
{
	hw_batch_add(batch, HW_SAW_ORDER, hw_now_ns(), 0, 0)->order =
		(__typeof__(batch->seen.at->order)){.kind = HW_NOTE_CLOCK_CHANGE};
}

/** Closing an event also takes it from every thread that has inherited it. */
static void close_from(struct hw_fine_clock *clock, size_t first)
{
	while (clock->events.count > first)
		close(clock->events.at[--clock->events.count]);
}

/** 0 if the threads are too few, or too short to sample at a bearable cost. */
static uint32_t choose_period(const struct hw_brood *brood, uint64_t period_ns, uint64_t turn_ns,
			      uint32_t turn)
{
	uint64_t mean_ns = brood->running_ns / brood->count;
	// A thread gets 6 to 12 samples, or as few as 4 to 8 where those would come too fast.
	uint64_t longest_ns = HW_MIN(HW_MAX(mean_ns / 6, period_ns / 5), mean_ns / 4);
	uint64_t shortest_ns = HW_MIN(longest_ns, period_ns - 1) / 2;
	if (brood->count < FEWEST_THREADS / 2 || brood->running_ns < turn_ns / LEAST_SHARE ||
	    mean_ns < period_ns / 2 || shortest_ns < SHORTEST_PERIOD_NS)
		return 0;
	// Multiples of the golden ratio cover the range evenly, however few the turns.
	uint32_t fraction = turn * 0x9e3779b9U;
	return (uint32_t)(shortest_ns + (shortest_ns * fraction >> 32));
}

static void open_for(struct hw_fine_clock *clock, const struct hw_perf *perf,
		     const struct hw_brood *brood, uint32_t period_ns)
{
	size_t first = clock->events.count;
	hw_vec_each(ring, &perf->rings) {
		if (!ring->is_for_samples)
			continue;
		int fd = hw_perf_open_fine(perf, ring, (pid_t)brood->creator, period_ns);
		if (fd < 0) { // On only some CPUs, it would leave gaps that look like kernel time.
			close_from(clock, first);
			return;
		}
		hw_vec_push(&clock->events, fd);
	}
	clock->life_ns = HW_MAX(clock->life_ns, brood->life_ns / brood->count);
}

static int busiest_first(const void *a, const void *b)
{
	return HW_COMPARE(((const struct hw_brood *)b)->running_ns,
			  ((const struct hw_brood *)a)->running_ns);
}

static bool is_due(const struct hw_fine_clock *clock, uint64_t now)
{
	uint64_t turn_ns = now - clock->reviewed_at;
	if (turn_ns > LONGEST_TURN_NS)
		return true;
	if (!clock->events.count)
		return clock->ended >= FEWEST_THREADS;
	// Each event takes some tens of microseconds to replace.
	return hw_ns_since(clock->last_end, now) > LULL_NS + clock->life_ns ||
	       (clock->ended >= FEWEST_THREADS &&
		turn_ns > HW_MAX(LIVES_IN_A_TURN * clock->life_ns, clock->events.count * HW_MS));
}

static void review(struct hw_fine_clock *clock, const struct hw_perf *perf, uint64_t now,
		   struct hw_batch *batch)
{
	if (clock->events.count)
		note_change(batch);
	close_from(clock, 0);
	clock->life_ns = 0;
	clock->turn++;
	hw_vec_sort(&clock->broods, busiest_first);
	for (size_t i = 0; i < HW_MIN(clock->broods.count, MOST_CREATORS); i++) {
		uint32_t period_ns =
			choose_period(&clock->broods.at[i], perf->attrs[true].sample_period,
				      now - clock->reviewed_at, clock->turn);
		if (period_ns)
			open_for(clock, perf, &clock->broods.at[i], period_ns);
	}
	if (clock->events.count)
		note_change(batch);
	forget_old(clock, now);
	clock->broods.count = clock->ended = 0;
	clock->reviewed_at = now;
}

void hw_fine_clock_follow(struct hw_fine_clock *clock, const struct hw_perf *perf,
			  struct hw_batch *batch)
{
	size_t kept = 0;
	hw_vec_each(seen, &batch->seen)
		if (take(clock, perf->attrs[true].sample_period, seen))
			batch->seen.at[kept++] = *seen;
	batch->seen.count = kept;
	uint64_t now = hw_now_ns();
	if (is_due(clock, now))
		review(clock, perf, now, batch);
}

void hw_fine_clock_deinit(struct hw_fine_clock *clock)
{
	close_from(clock, 0);
	hw_vec_deinit(&clock->events);
	hw_vec_deinit(&clock->young);
	hw_vec_deinit(&clock->broods);
	hw_map_deinit(&clock->by_tid);
}
