#include "profile/linux/tick_step.h"

#include <math.h>

/** A longer burst has several ticks in each costly function, wherever the first one falls. */
enum { MOST_TICKS = 4 };
/** Wake-ups are counted in windows of at most these fractions of a tick and of a burst. */
enum { WINDOWS_IN_A_TICK = 32, WINDOWS_IN_A_BURST = 16 };
/** The time that a wake-up takes varies by about this much. */
#define NARROWEST_WINDOW_NS (20 * HW_US)

static uint64_t tick_of(const struct hw_input *input)
{
	uint64_t tick_ns = hw_result_number(input->result, HW_FACT_TICK);
	return tick_ns >= HW_MS && tick_ns <= HW_MAX_TICK_NS ? tick_ns : 0;
}

uint64_t hw_longest_burst_ns(const struct hw_input *input)
{
	return MOST_TICKS * tick_of(input);
}

uint64_t hw_list_brief_bursts(const struct hw_input *input, const hw_intervals *intervals,
			      hw_bursts *ret)
{
	uint64_t longest_ns = hw_longest_burst_ns(input), passed_ns = 0, total_ns = 0;
	struct hw_burst burst = {0};
	bool has_woken = false;
	hw_vec_each(interval, intervals) {
		if (interval->state == HW_RUNNING) {
			if (!burst.running_ns)
				burst = (struct hw_burst){interval->begin, .before_ns = passed_ns};
			burst.end = interval->end;
			burst.running_ns += hw_length(interval);
			passed_ns += hw_length(interval);
		} else if (interval->state == HW_BLOCKED) {
			if (has_woken && burst.running_ns && burst.running_ns <= longest_ns) {
				hw_vec_push(ret, burst);
				total_ns += burst.running_ns;
			}
			burst.running_ns = 0;
			has_woken = true;
		}
	}
	return total_ns;
}

/** Half a window. */
struct bin {
	double wakes, running_ns;
};

double hw_share_in_step(const struct hw_input *input, const hw_bursts *known, size_t watched,
			uint64_t usual_ns)
{
	enum { FEWEST_BURSTS = 6 };
	uint64_t tick_ns = tick_of(input);
	if (!tick_ns || known->count < FEWEST_BURSTS)
		return 0;
	uint64_t window_ns = HW_MIN(tick_ns / WINDOWS_IN_A_TICK,
				    HW_MAX(usual_ns / WINDOWS_IN_A_BURST, NARROWEST_WINDOW_NS));
	size_t count = 2 * (tick_ns / window_ns);
	HW_AUTO_FREE struct bin *bins = hw_new_array(struct bin, count);
	uint64_t next_at = 0;
	double all_ns = 0, bunched_ns = 0;
	hw_vec_each(burst, known) {
		struct bin *bin = &bins[burst->begin % tick_ns * count / tick_ns];
		// A flurry of wake-ups would fill a window all at once.
		if (burst->begin >= next_at) {
			bin->wakes++;
			next_at = burst->begin + window_ns;
		}
		bin->running_ns += (double)burst->running_ns;
		all_ns += (double)burst->running_ns;
	}
	// By chance, a window has this many less than once in a million times.
	double due = 2 * (double)watched / (double)count, too_many = 2 * due + 3 * sqrt(due) + 5;
	for (size_t i = 0; i < count; i++) {
		double beside =
			fmax(bins[(i + count - 1) % count].wakes, bins[(i + 1) % count].wakes);
		bunched_ns += bins[i].wakes + beside > too_many ? bins[i].running_ns : 0;
	}
	// If a third are on time, the rest are the same loop's, and only a little late.
	return all_ns <= 0 ? 0 : bunched_ns >= all_ns / 3 ? 1 : bunched_ns / all_ns;
}
