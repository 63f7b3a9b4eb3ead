#include "base/os/clock.h"

#include "base/linux/clock.h"

uint64_t hw_now_ns(void)
{
	return hw_clock_ns(CLOCK_MONOTONIC);
}

uint64_t hw_date_ns(void)
{
	return hw_clock_ns(CLOCK_REALTIME);
}

void hw_sleep_ns(uint64_t ns)
{
	struct timespec length = hw_timespec(ns);
	nanosleep(&length, NULL);
}

bool hw_date_in_utc(time_t date, struct tm *ret)
{
	return gmtime_r(&date, ret);
}

bool hw_date_in_local_time(time_t date, struct tm *ret)
{
	return localtime_r(&date, ret);
}
