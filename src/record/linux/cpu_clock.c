#include "record/linux/cpu_clock.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "record/linux/proc.h"
#include "wire/x86_64/clock.h"

/** NTP changes the monotonic clock's rate, so the baseline is kept short. */
#define LONGEST_BASELINE_NS (2 * HW_SECOND)

bool hw_cpu_clock_is_steady(void)
{
	char name[32];
	hw_proc_read(name, sizeof(name),
		     "/sys/devices/system/clocksource/clocksource0/current_clocksource");
	return hw_equal(name, HW_CPU_CLOCK_SOURCE "\n");
}

void hw_stamp_clock_update(struct hw_stamp_clock *clock)
{
	enum { TRIES = 4 };
	if (clock->ns - clock->first_ns > LONGEST_BASELINE_NS) {
		clock->first_stamp = clock->stamp;
		clock->first_ns = clock->ns;
	}
	uint64_t narrowest = UINT64_MAX;
	for (int i = 0; i < TRIES; i++) {
		uint64_t before = hw_cpu_stamp(), ns = hw_now_ns(), width = hw_cpu_stamp() - before;
		if (width < narrowest) {
			narrowest = width;
			clock->stamp = before + width / 2;
			clock->ns = ns;
		}
	}
	if (!clock->first_ns) {
		clock->first_stamp = clock->stamp;
		clock->first_ns = clock->ns;
	} else if (clock->stamp > clock->first_stamp &&
		   (clock->ns - clock->first_ns > HW_MS || clock->ns_per_count == 0)) {
		clock->ns_per_count = (double)(clock->ns - clock->first_ns) /
				      (double)(clock->stamp - clock->first_stamp);
	}
}
