#include "profile/linux/perf/schedstat_fit.h"

#include <math.h>

/** A reading is stamped after it is taken, so it may miss what ended this shortly before. */
#define READING_RACE_NS (1 * HW_MS)
/** A thread that wakes often is always within the race, so its waits are put off only so far. */
enum { MOST_DEFERRED_WAITS = 8 };
/** A switch costs some microseconds. A total that asks for more than this comes of lost records. */
#define MOST_WIDENING_NS (1 * HW_MS)
/**
 * A wait of half the delay's length gets an eighth of a long one's share. With equal shares, a true
 * 45% of serial time read as 37% on a busy machine.
 */
enum { LENGTH_EXPONENT = 3 };

static double delay_weight(const struct hw_claim *wait, uint64_t total_ns)
{
	return wait->given_ns < wait->room_ns
		       ? pow((double)HW_MIN(wait->room_ns, total_ns), LENGTH_EXPONENT)
		       : 0;
}

/**
 * Shares the queueing that the scheduler counted among the waits that ended meanwhile. Mostly one
 * wait had nearly all of it. Any wait long enough to hold it all is as likely as another, and a
 * shorter one far less so: equal shares would show the thread working while it slept.
 */
static void share_delay(hw_claims *waits, uint64_t total_ns)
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

/** Its readings then count time that its intervals lack, so only their differences are of use. */
static bool began_unread(const struct hw_input *input, const struct hw_history *history)
{
	return history->begin < input->segment.read.begin;
}

/** For each interval, how much of its end the thread spent woken and queueing. */
static uint64_t *find_wake_delays(const struct hw_input *input, const struct hw_history *history)
{
	uint64_t *delays = hw_new_array(uint64_t, history->intervals.count);
	HW_AUTO_FREE hw_claims waits = {0};
	uint64_t last_total = 0;
	int64_t owed_ns = 0;
	size_t next = 0;
	bool has_total = !began_unread(input, history);
	hw_vec_each(id, &history->readings) {
		const struct hw_reading_row *reading = &input->result->readings.at[*id];
		const struct hw_interval *last_ended = NULL;
		for (; next + 1 < history->intervals.count &&
		       history->intervals.at[next].end <= reading->time;
		     next++) {
			const struct hw_interval *interval = &history->intervals.at[next];
			if (interval->state == HW_READY)
				owed_ns -= (int64_t)hw_length(interval);
			if (interval->state == HW_BLOCKED)
				hw_vec_push(&waits,
					    (struct hw_claim){hw_length(interval), 0, next});
			if (interval->state != HW_RUNNING)
				last_ended = interval;
		}
		if (history->intervals.at[next].state == HW_READY)
			continue; // The total may hold part of this queueing already.
		owed_ns += (int64_t)(reading->delay_ns - last_total);
		last_total = reading->delay_ns;
		if (!has_total)
			owed_ns = (int64_t)(waits.count = 0);
		has_total = true;
		if (last_ended && reading->time - last_ended->end < READING_RACE_NS &&
		    id != hw_vec_last(&history->readings) && waits.count < MOST_DEFERRED_WAITS)
			continue; // Settle it with the next reading.
		share_delay(&waits, (uint64_t)HW_MAX(owed_ns, 0));
		hw_vec_each(wait, &waits)
			delays[wait->index] = wait->given_ns;
		waits.count = 0;
		owed_ns = 0;
	}
	return delays;
}

static void split_wake_delays(const struct hw_input *input, struct hw_history *history)
{
	HW_AUTO_FREE uint64_t *delays = find_wake_delays(input, history);
	hw_intervals split = {0};
	hw_vec_reserve(&split, history->intervals.count * 3 / 2);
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
static uint64_t widen_runs(struct hw_trace *trace, uint64_t total_ns)
{
	struct hw_history *history = trace->history;
	HW_AUTO_FREE hw_claims gaps = {0};
	for (size_t i = 0; i + 1 < history->intervals.count; i++) {
		const struct hw_interval *interval = &history->intervals.at[i];
		if (interval->state != HW_RUNNING && interval[1].state == HW_RUNNING)
			hw_vec_push(&gaps,
				    (struct hw_claim){HW_MIN(hw_length(interval), MOST_WIDENING_NS),
						      0, i});
	}
	uint64_t left_ns = hw_share_out(&gaps, total_ns);
	hw_vec_each(gap, &gaps) {
		history->intervals.at[gap->index].end -= gap->given_ns;
		history->intervals.at[gap->index + 1].begin -= gap->given_ns;
	}
	trace->widened_ns += total_ns - left_ns;
	return left_ns;
}

/**
 * A stretch that lost over a tenth is a burst. The gaps between samples hide part of one, since a
 * late sample fires each time the thread comes back. Spreading that part over the whole thread made
 * the functions in the burst up to 20% too costly.
 */
enum { NOTABLE_STEAL = 10 };

/** Takes each stretch between a thread's readings in turn, and keeps those that lost much. */
static void note_steal(hw_steals *steals, struct hw_steal stretch)
{
	if (stretch.stolen_ns > stretch.running_ns / NOTABLE_STEAL) {
		hw_vec_push(steals, stretch);
		return;
	}
	// A series of bursts has ended. A reading may lag by a tick, so the series is kept only if
	// it lost more than that in all.
	size_t first = steals->count;
	uint64_t ns = 0;
	for (uint64_t until = stretch.begin; first && steals->at[first - 1].end == until;
	     until = steals->at[first].begin)
		ns += steals->at[--first].stolen_ns;
	if (ns <= HW_MAX_TICK_NS)
		steals->count = first;
}

/** A thread's time on a CPU by the switch records, and by the scheduler's count. */
struct tallies {
	uint64_t time, running_ns, cpu_ns;
};

static void look_for_steal(struct hw_history *history, struct tallies *last, struct tallies now)
{
	// Over less than a tick, the lag of the scheduler's count would hide what was stolen.
	if (now.running_ns < last->running_ns + HW_MAX_TICK_NS)
		return;
	uint64_t running_ns = now.running_ns - last->running_ns;
	uint64_t cpu_ns = now.cpu_ns - HW_MIN(now.cpu_ns, last->cpu_ns);
	note_steal(&history->steals, (struct hw_steal){last->time, now.time, running_ns,
						       running_ns - HW_MIN(cpu_ns, running_ns)});
	*last = now;
}

/** Running time beyond the scheduler's count was stolen. Runs are widened for what they lack. */
static void fit_cpu_time(const struct hw_input *input, struct hw_trace *trace)
{
	struct hw_history *history = trace->history;
	int64_t excess_ns = 0; // Of running time over CPU time.
	uint64_t passed_ns = 0, least_cpu_ns = 0;
	size_t next = 0;
	struct tallies last = {0};
	// CPU time from before the intervals, and by how much the reading that tells it may lag.
	int64_t unread_ns = 0, doubt_ns = 0;
	hw_vec_each(id, &history->readings) {
		const struct hw_reading_row *reading = &input->result->readings.at[*id];
		for (; next < history->intervals.count &&
		       history->intervals.at[next].end <= reading->time;
		     next++)
			passed_ns += hw_running_part(&history->intervals.at[next]);
		const struct hw_interval *now =
			next < history->intervals.count ? &history->intervals.at[next] : NULL;
		if (!now && !history->exited_at)
			now = hw_vec_last(&history->intervals);
		bool runs = now && now->state == HW_RUNNING;
		uint64_t running_ns = next < history->intervals.count && runs
					      ? reading->time - HW_MIN(reading->time, now->begin)
					      : 0;
		int64_t lag_ns = (int64_t)HW_MIN(running_ns, HW_MAX_TICK_NS);
		if (runs && began_unread(input, history) && now->begin == input->segment.read.begin)
			lag_ns = HW_MAX_TICK_NS;
		if (began_unread(input, history) && id == history->readings.at) {
			unread_ns = (int64_t)(reading->cpu_ns - passed_ns - running_ns);
			doubt_ns = lag_ns;
		}
		least_cpu_ns = (uint64_t)HW_MAX((int64_t)reading->cpu_ns - unread_ns, 0);
		look_for_steal(
			history, &last,
			(struct tallies){reading->time, passed_ns + running_ns, least_cpu_ns});
		// The total is neither ahead of the truth nor more than a tick behind.
		int64_t by_reading = (int64_t)(passed_ns + running_ns - least_cpu_ns);
		if (!runs || next < history->intervals.count)
			excess_ns = HW_MIN(HW_MAX(excess_ns, by_reading - lag_ns),
					   by_reading + doubt_ns);
		if (!runs)
			trace->has_final_reading = !now;
	}
	note_steal(&history->steals, (struct hw_steal){.begin = last.time});
	if (excess_ns < 0)
		history->extra_ns = widen_runs(trace, (uint64_t)-excess_ns);
	uint64_t running_ns = hw_running_ns(&history->intervals);
	history->stolen_ns = HW_MIN((uint64_t)HW_MAX(excess_ns, 0), running_ns);
	if (!history->stolen_ns) // Then they were the noise of the readings.
		history->steals.count = 0;
	uint64_t cpu_ns = running_ns - history->stolen_ns;
	trace->unsure_ns = cpu_ns - HW_MIN(cpu_ns, least_cpu_ns);
}

void hw_fit_to_schedstat(const struct hw_input *input, struct hw_trace *trace)
{
	// Beyond the time that was read, there are no switches to compare a reading with.
	hw_ids *readings = &trace->history->readings;
	size_t kept = 0;
	hw_vec_each(id, readings) {
		uint64_t time = input->result->readings.at[*id].time;
		if (time >= input->segment.read.begin && time < input->segment.read.end)
			readings->at[kept++] = *id;
	}
	readings->count = kept;
	split_wake_delays(input, trace->history);
	fit_cpu_time(input, trace);
}
