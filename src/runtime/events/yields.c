#include "runtime/events/yields.h"

enum { FEWEST_YIELDS = 4 };
/** In units of about a microsecond. */
enum {
	LONGEST_GAP = 1,
	LONGEST_COLD_GAP = 4, ///< After another thread has had the CPU, and its caches.
	SHORTEST_SWITCH = 32, ///< A yield of this length has given the CPU away.
	REPORT_EVERY = 256, ///< Only the next yield shows that a run has ended, and none may come.
};

/** A signal handler that yields can spoil the figures of one run, but nothing else. */
static HW_THREAD_LOCAL struct run {
	uint64_t begin, end;
	uint64_t sent_until; ///< 0 until it is known to be polling.
	uint32_t count;
	bool has_switched, is_cold;
} run;

/** The CPU's clock counts 1 to 4 times in a nanosecond. */
static uint64_t in_stamps(uint64_t units)
{
	return units << (hw_uses_cpu_clock ? 11 : 10);
}

static void send_rest(void)
{
	hw_sync_yielded(&(struct hw_sync_call){.object = HW_A_SPINLOCK}, run.sent_until, run.end,
			run.count);
	run.sent_until = run.end;
}

uint64_t hw_before_yield(void)
{
	uint64_t now = hw_stamp();
	if (now - run.end <= in_stamps(run.is_cold ? LONGEST_COLD_GAP : LONGEST_GAP))
		return now;
	if (run.sent_until && run.sent_until < run.end)
		send_rest();
	run = (struct run){.begin = now};
	return now;
}

void hw_after_yield(const struct hw_sync_call *call, uint64_t began)
{
	if (!hw_channel())
		return;
	run.end = hw_stamp();
	run.count += run.count < FEWEST_YIELDS;
	run.has_switched |= run.is_cold = run.end - began >= in_stamps(SHORTEST_SWITCH);
	if (run.sent_until) {
		if (run.end - run.sent_until < in_stamps(REPORT_EVERY))
			return;
		send_rest();
	} else {
		// Among busy threads one yield takes milliseconds, so a wait is over in few.
		if (run.count < FEWEST_YIELDS && !run.has_switched)
			return;
		hw_sync_yielded(call, run.begin, run.end, run.count);
		run.sent_until = run.count > 1 ? run.end : 0;
	}
	run.end = hw_stamp(); // The time that sending took is no gap.
}
