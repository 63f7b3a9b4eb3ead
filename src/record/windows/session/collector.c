#include "record/windows/session/collector.h"

#include "record/windows/interruptions.h"

/** How long the command's descendants are followed after it has ended. */
#define LINGER_NS (2 * HW_SECOND)
/** The channel is drained at least this often, however low the rate. */
#define LONGEST_ROUND_NS (10 * HW_MS)

/** Before Windows 10 1803 there is only the kind that fires at the ticks of the system's clock. */
static HANDLE new_timer(void)
{
	enum { HIGH_RESOLUTION = 2 }; // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
	HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
	return timer ? timer : CreateWaitableTimerW(NULL, FALSE, NULL);
}

/** Or until the command ends. */
static void sleep_until(struct hw_recording *recording, HANDLE timer, uint64_t time)
{
	const LONGLONG units = (LONGLONG)(hw_ns_since(hw_now_ns(), time) / 100);
	SetWaitableTimer(timer, &(LARGE_INTEGER){.QuadPart = -HW_MAX(units, 1)}, 0, NULL, NULL,
			 FALSE);
	bool has_ended = recording->command_ended_at;
	HANDLE awaited[] = {recording->launch.process, timer};
	if (WaitForMultipleObjects(2 - has_ended, awaited + has_ended, FALSE,
				   (DWORD)(units / 10000 + 100)) == WAIT_OBJECT_0 &&
	    !has_ended) {
		recording->command_ended_at = hw_now_ns();
		recording->interruptions_at_end = hw_interruption_count();
	}
}

/** As of the last round. */
static bool is_over(struct hw_recording *recording)
{
	const struct hw_windows_source *source = &recording->source;
	uint64_t now = hw_now_ns(), stop_at = recording->control.stop_at,
		 ended_at = recording->command_ended_at;
	if (ended_at && !source->roster.processes.count && !source->newcomers.has_pending) {
		recording->ended_at = HW_MAX(ended_at, source->roster.last_exit);
		return true;
	}
	recording->ended_at = stop_at && stop_at <= now ? stop_at : now;
	return (stop_at && stop_at <= now) ||
	       (ended_at && (now - ended_at > LINGER_NS ||
			     hw_interruption_count() != recording->interruptions_at_end));
}

/** The mean is the period. Each differs, so that no periodic work can keep step. */
static uint64_t next_gap_ns(uint64_t period_ns, uint64_t *seed)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return period_ns * 3 / 4 + (*seed >> 33) % (period_ns / 2 + 1);
}

void hw_collect(struct hw_recording *recording, struct hw_batch *first)
{
	struct hw_windows_source *source = &recording->source;
	HW_AUTO_HANDLE timer = new_timer();
	// With every CPU busy, a thread of the usual priority would run only when one of those
	// waits.
	SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
	uint64_t seed = 1, look_at = hw_now_ns() + next_gap_ns(source->period_ns, &seed) / 2;
	for (bool over = false; !over;) {
		uint64_t due = HW_MIN(hw_now_ns() + LONGEST_ROUND_NS,
				      hw_pause_control_deadline(&recording->control));
		sleep_until(recording, timer, HW_MIN(look_at, due));
		struct hw_batch *batch = first ? hw_move(first) : hw_new(struct hw_batch);
		if (recording->options->pid && hw_interruption_count() != recording->interruptions)
			hw_pause_control_stop_by(&recording->control, hw_now_ns());
		hw_pause_control_round(&recording->control, true, batch);
		over = is_over(recording);
		source->is_time_to_look = look_at <= due;
		source->source.gather(&source->source, (struct hw_round){.is_last = over}, batch);
		hw_pause_control_drop_stacks(&recording->control, batch);
		hw_worker_submit(recording->worker, batch);
		// Rounds that take too long must still leave the program some time to run.
		if (source->is_time_to_look)
			look_at = HW_MAX(look_at + next_gap_ns(source->period_ns, &seed),
					 hw_now_ns() + next_gap_ns(source->period_ns / 4, &seed));
	}
	SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_NORMAL);
}
