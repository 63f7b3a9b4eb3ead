/**
 * @file Corrects the switch records by the scheduler's own totals. The records miss three things:
 * when a thread was woken, time that a hypervisor stole, and the kernel's work around a switch or
 * after an exit.
 */
#include "base/clock.h"
#include "base/text/phrases.h"
#include "profile/linux/timer/estimated_states.h"

#include <math.h>

/** A reading is stamped after it is taken, so it may miss what ended this shortly before. */
#define READING_RACE_NS (1 * HW_MS)
/** For a process whose parent was not waiting for it, we cannot see how long it took to go. */
#define USUAL_TEARDOWN_NS (200 * HW_US)

struct claim {
	uint64_t room_ns, given_ns;
	size_t index; ///< Of the interval, or of the thread whose exit it is.
};

typedef HW_VEC(struct claim) claims;

static int by_room(const void *a, const void *b)
{
	return HW_COMPARE(((const struct claim *)a)->room_ns, ((const struct claim *)b)->room_ns);
}

/** Shares `total_ns` as equally as each claim's room allows. Returns what found no room. */
static uint64_t share_out(claims *list, uint64_t total_ns)
{
	hw_vec_sort(list, by_room);
	for (size_t i = 0; i < list->count; i++) {
		list->at[i].given_ns = HW_MIN(list->at[i].room_ns, total_ns / (list->count - i));
		total_ns -= list->at[i].given_ns;
	}
	return total_ns;
}

static double delay_weight(const struct claim *wait, uint64_t total_ns)
{
	return wait->given_ns < wait->room_ns ? pow((double)HW_MIN(wait->room_ns, total_ns), 3) : 0;
}

/**
 * Most of a total delay is usually one wait's. Any wait long enough to hold it is as likely as
 * another, and a shorter one far less so: equal shares would show the thread working while it
 * slept.
 */
static void share_delay(claims *waits, uint64_t total_ns)
{
	enum { MOST_PASSES = 16 };
	uint64_t left_ns = total_ns;
	for (int pass = 0; pass < MOST_PASSES && left_ns; pass++) {
		double weights = 0, due_ns = (double)left_ns;
		hw_vec_each(wait, waits)
			weights += delay_weight(wait, total_ns);
		hw_vec_each(wait, waits) {
			double share = weights > 0 ? delay_weight(wait, total_ns) / weights : 0;
			uint64_t more_ns = HW_MIN((uint64_t)ceil(share * due_ns),
						  HW_MIN(wait->room_ns - wait->given_ns, left_ns));
			wait->given_ns += more_ns;
			left_ns -= more_ns;
		}
	}
}

/** For each interval, how much of its end the thread spent woken and queueing. */
static uint64_t *find_wake_delays(const struct hw_profile *profile,
				  const struct hw_history *history)
{
	uint64_t *delays = hw_new_array(uint64_t, history->intervals.count);
	HW_AUTO_FREE claims waits = {0};
	uint64_t last_total = 0;
	int64_t owed_ns = 0;
	size_t next = 0;
	hw_vec_each(id, &history->readings) {
		const struct hw_reading_row *reading = &profile->result.readings.at[*id];
		const struct hw_interval *last_ended = NULL;
		for (; next + 1 < history->intervals.count &&
		       history->intervals.at[next].end <= reading->time;
		     next++) {
			const struct hw_interval *interval = &history->intervals.at[next];
			if (interval->state == HW_READY)
				owed_ns -= (int64_t)hw_length(interval);
			if (interval->state == HW_BLOCKED)
				hw_vec_push(&waits, (struct claim){hw_length(interval), 0, next});
			if (interval->state != HW_RUNNING)
				last_ended = interval;
		}
		if (history->intervals.at[next].state == HW_READY)
			continue; // The total may hold part of this queueing already.
		owed_ns += (int64_t)(reading->delay_ns - last_total);
		last_total = reading->delay_ns;
		if (last_ended && reading->time - last_ended->end < READING_RACE_NS &&
		    id != hw_vec_last(&history->readings) && waits.count < 8)
			continue; // Settle it with the next reading.
		share_delay(&waits, (uint64_t)HW_MAX(owed_ns, 0));
		hw_vec_each(wait, &waits)
			delays[wait->index] = wait->given_ns;
		waits.count = 0;
		owed_ns = 0;
	}
	return delays;
}

static void split_wake_delays(const struct hw_profile *profile, struct hw_history *history)
{
	HW_AUTO_FREE uint64_t *delays = find_wake_delays(profile, history);
	hw_intervals split = {0};
	for (size_t i = 0; i < history->intervals.count; i++) {
		struct hw_interval interval = history->intervals.at[i], queued = interval;
		interval.end -= delays[i];
		hw_vec_push(&split, interval);
		if (delays[i]) {
			queued.begin = interval.end;
			queued.state = HW_READY;
			queued.after_wake = true;
			hw_vec_push(&split, queued);
		}
	}
	hw_vec_deinit(&history->intervals);
	history->intervals = split;
}

/** Starts each run a little earlier. Returns what found no room. */
static uint64_t widen_runs(struct hw_history *history, uint64_t total_ns)
{
	HW_AUTO_FREE claims gaps = {0};
	for (size_t i = 0; i + 1 < history->intervals.count; i++) {
		const struct hw_interval *interval = &history->intervals.at[i];
		// With lost records, the total can be far more than switching ever costs.
		if (interval->state != HW_RUNNING && interval[1].state == HW_RUNNING)
			hw_vec_push(&gaps,
				    (struct claim){HW_MIN(hw_length(interval), HW_MS), 0, i});
	}
	uint64_t left_ns = share_out(&gaps, total_ns);
	hw_vec_each(gap, &gaps) {
		history->intervals.at[gap->index].end -= gap->given_ns;
		history->intervals.at[gap->index + 1].begin -= gap->given_ns;
	}
	history->widened_ns += total_ns - left_ns;
	return left_ns;
}

static void run_on_until(struct hw_thread *thread, struct hw_history *history, uint64_t until)
{
	struct hw_interval *last = hw_vec_last(&history->intervals);
	if (last->state != HW_RUNNING || until <= thread->end)
		return;
	history->widened_ns += until - thread->end;
	thread->end = last->end = until;
}

/** A thread's time on a CPU by the switch records, and by the scheduler's count. */
struct tallies {
	uint64_t time, running_ns, cpu_ns;
};

static void look_for_steal(struct hw_history *history, struct tallies *last, struct tallies now)
{
	// Over less, the count's lag would drown what was stolen.
	if (now.running_ns < last->running_ns + HW_MAX_TICK_NS)
		return;
	uint64_t running_ns = now.running_ns - last->running_ns;
	uint64_t cpu_ns = now.cpu_ns - HW_MIN(now.cpu_ns, last->cpu_ns);
	hw_note_steal(&history->steals, (struct hw_steal){last->time, now.time, running_ns,
							  running_ns - HW_MIN(cpu_ns, running_ns)});
	*last = now;
}

static void fit_cpu_time(const struct hw_profile *profile, struct hw_history *history)
{
	int64_t excess_ns = 0; // Of running time over CPU time.
	uint64_t passed_ns = 0, least_cpu_ns = 0;
	size_t next = 0;
	struct tallies last = {0};
	hw_vec_each(id, &history->readings) {
		const struct hw_reading_row *reading = &profile->result.readings.at[*id];
		for (; next < history->intervals.count &&
		       history->intervals.at[next].end <= reading->time;
		     next++)
			if (history->intervals.at[next].state == HW_RUNNING)
				passed_ns += hw_length(&history->intervals.at[next]);
		const struct hw_interval *now =
			next < history->intervals.count ? &history->intervals.at[next] : NULL;
		int64_t at_least = (int64_t)(passed_ns - reading->cpu_ns);
		if (!now && !history->exited_at)
			now = hw_vec_last(&history->intervals);
		uint64_t running_ns = next < history->intervals.count && now->state == HW_RUNNING
					      ? reading->time - HW_MIN(reading->time, now->begin)
					      : 0;
		look_for_steal(
			history, &last,
			(struct tallies){reading->time, passed_ns + running_ns, reading->cpu_ns});
		if (now && now->state == HW_RUNNING) {
			at_least += (int64_t)(running_ns - HW_MIN(running_ns, HW_MAX_TICK_NS));
			// The total is neither ahead of the truth nor more than a tick behind.
			int64_t at_most = at_least + (int64_t)HW_MIN(running_ns, HW_MAX_TICK_NS);
			if (next < history->intervals.count)
				excess_ns = HW_MIN(HW_MAX(excess_ns, at_least), at_most);
		} else {
			excess_ns = at_least;
			history->has_final_reading = !now;
		}
		least_cpu_ns = reading->cpu_ns;
	}
	hw_note_steal(&history->steals, (struct hw_steal){.begin = last.time});
	if (excess_ns < 0)
		history->extra_ns = widen_runs(history, (uint64_t)-excess_ns);
	uint64_t running_ns = hw_running_ns(&history->intervals);
	history->stolen_ns = HW_MIN((uint64_t)HW_MAX(excess_ns, 0), running_ns);
	if (!history->stolen_ns) // Then they were the noise of the readings.
		history->steals.count = 0;
	uint64_t cpu_ns = running_ns - history->stolen_ns;
	history->unsure_ns = cpu_ns - HW_MIN(cpu_ns, least_cpu_ns);
}

/** A parent that waits for a process is woken only once the kernel has taken it apart. */
static uint64_t teardown_room(const struct hw_profile *profile, const struct hw_history *histories,
			      uint32_t id)
{
	const struct hw_thread *thread = &profile->threads.at[id];
	uint64_t room_ns = USUAL_TEARDOWN_NS;
	if (thread->creator != HW_NONE) {
		const struct hw_history *parent = &histories[thread->creator];
		size_t rank = hw_vec_rank(&parent->intervals, begin, thread->end);
		const struct hw_interval *then = rank ? &parent->intervals.at[rank - 1] : NULL;
		if (then && then->state == HW_BLOCKED && then->end > thread->end)
			room_ns = then->end - thread->end;
	}
	return HW_MIN(room_ns, profile->elapsed_ns - thread->end);
}

/** How long the thread's process may have run on, with no recorder to see it; if that is long. */
static uint64_t unseen_end_ns(const struct hw_profile *profile, const struct hw_history *histories,
			      size_t id)
{
	uint64_t until = histories[id].reaped_late
				 ? HW_MIN(histories[id].reaped_at, profile->elapsed_ns)
				 : 0;
	uint64_t unseen_ns = hw_ns_since(profile->threads.at[id].end, until);
	return unseen_ns > 2 * HW_MAX_TICK_NS ? unseen_ns : 0;
}

static void place_missing_cpu(struct hw_profile *profile, struct hw_history *histories,
			      uint64_t missing_ns)
{
	HW_AUTO_FREE claims exits = {0};
	for (uint32_t id = 0; id < profile->threads.count; id++) {
		if (histories[id].escaped || unseen_end_ns(profile, histories, id)) {
			histories[id].has_unrecorded_extra = true;
			histories[id].extra_ns += missing_ns;
			return;
		}
		if (histories[id].exited_at && !histories[id].has_final_reading)
			hw_vec_push(&exits,
				    (struct claim){teardown_room(profile, histories, id), 0, id});
	}
	uint64_t left_ns = share_out(&exits, missing_ns);
	hw_vec_each(exit, &exits) {
		struct hw_thread *thread = &profile->threads.at[exit->index];
		run_on_until(thread, &histories[exit->index], thread->end + exit->given_ns);
		histories[exit->index].extra_ns += left_ns / exits.count;
	}
	if (!exits.count)
		histories[0].extra_ns += left_ns;
}

/** A stopped CPU draws no samples, and a host that steals in small pieces takes under half. */
static uint64_t most_unseen_steal(const struct hw_profile *profile,
				  const struct hw_history *history)
{
	uint64_t cpu_ns = hw_running_ns(&history->intervals) - history->stolen_ns;
	uint64_t surely_ran_ns = history->period_samples * profile->period_ns / 2;
	return HW_MIN(history->unsure_ns, cpu_ns - HW_MIN(cpu_ns, surely_ran_ns));
}

/** Makes the threads' CPU times add up to the kernel's count, as far as their readings allow. */
static void fit_to_total(struct hw_profile *profile, struct hw_history *histories)
{
	uint64_t cpu_ns = 0, unsure_ns = 0, room_ns = 0;
	for (size_t id = 0; id < profile->threads.count; id++) {
		const struct hw_history *history = &histories[id];
		cpu_ns +=
			hw_running_ns(&history->intervals) - history->stolen_ns + history->extra_ns;
		unsure_ns += history->unsure_ns;
		room_ns += most_unseen_steal(profile, history);
	}
	const struct hw_fact_row *total = hw_result_fact(&profile->result, HW_FACT_CPU_TOTAL);
	profile->cpu_total_ns = total ? total->number : cpu_ns;
	if (profile->cpu_total_ns > cpu_ns && profile->threads.count)
		place_missing_cpu(profile, histories, profile->cpu_total_ns - cpu_ns);
	if (profile->cpu_total_ns >= cpu_ns)
		return;
	// The kernel's count leaves out children that no one waited for, so theft must explain it.
	uint64_t surplus_ns = cpu_ns - profile->cpu_total_ns;
	uint64_t machine_stolen_ns =
		hw_result_number(&profile->result, HW_FACT_STOLEN); // The machine's.
	bool has_children = profile->result.processes.count > 1;
	if (surplus_ns > (has_children ? HW_MIN(machine_stolen_ns, room_ns) : machine_stolen_ns) +
				 HW_MAX_TICK_NS) {
		profile->cpu_total_ns = cpu_ns;
		if (has_children && surplus_ns > cpu_ns / 20)
			hw_warn(&profile->warnings,
				"The kernel's count of CPU time leaves out children that no "
				"one waited for, so the total is the threads' own sum, and "
				"lacks the cost of their exits.");
		return;
	}
	double share = unsure_ns ? fmin((double)surplus_ns / (double)unsure_ns, 1) : 0;
	for (size_t id = 0; id < profile->threads.count; id++)
		histories[id].stolen_ns += (uint64_t)(share * (double)histories[id].unsure_ns);
}

/**
 * A process is taken apart after its last exit, until its parent hears of it. Without switch
 * records, the last thread may seem to be one that was ended in a wait. The time is then main's.
 */
static void add_teardown(struct hw_profile *profile, struct hw_history *histories, uint32_t id)
{
	const struct hw_thread *last = &profile->threads.at[id];
	uint64_t until = HW_MIN(histories[id].reaped_at, profile->elapsed_ns);
	if (hw_has_estimated_states(profile) &&
	    hw_vec_last(&histories[id].intervals)->state != HW_RUNNING)
		hw_vec_each(thread, &profile->threads)
			if (thread->process == last->process &&
			    thread->tid == profile->result.processes.at[last->process].pid &&
			    thread->end + HW_MAX_TICK_NS > last->end)
				id = (uint32_t)(thread - profile->threads.at);
	run_on_until(&profile->threads.at[id], &histories[id], until);
}

static void warn_of_unseen_end(struct hw_profile *profile, const struct hw_history *histories)
{
	uint64_t last_end = 0, unseen_ns = 0;
	hw_vec_each(thread, &profile->threads)
		last_end = HW_MAX(last_end, thread->end);
	for (size_t id = 0; id < profile->threads.count; id++)
		if (profile->threads.at[id].end == last_end)
			unseen_ns = HW_MAX(unseen_ns, unseen_end_ns(profile, histories, id));
	if (unseen_ns)
		hw_warn(&profile->warnings,
			"The program ended while hotwait was stopped or had no CPU. The last "
			"%s is [unrecorded], and the program may have taken that much less.",
			hw_duration_ns((double)unseen_ns).text);
}

void hw_fit_to_scheduler(struct hw_profile *profile, struct hw_history *histories)
{
	for (uint32_t id = 0; id < profile->threads.count; id++)
		if (histories[id].reaped_at && !histories[id].reaped_late)
			add_teardown(profile, histories, id);
	warn_of_unseen_end(profile, histories);
	for (size_t id = 0; id < profile->threads.count; id++) {
		if (hw_has_estimated_states(profile))
			continue; // They were made from the readings.
		split_wake_delays(profile, &histories[id]);
		fit_cpu_time(profile, &histories[id]);
	}
	fit_to_total(profile, histories);
}
