#include "base/os/clock.h"

#include "base/linux/clock.h"

#include <dlfcn.h>

static int (*read_clock)(clockid_t clock, struct timespec *ret) = clock_gettime;

__attribute__((constructor)) static void find_libcs_clock(void)
{
	void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
	void *own = libc ? dlsym(libc, "clock_gettime") : NULL;
	if (own)
		read_clock = own;
}

uint64_t hw_clock_ns(clockid_t clock)
{
	struct timespec now;
	read_clock(clock, &now);
	return (uint64_t)now.tv_sec * HW_SECOND + (uint64_t)now.tv_nsec;
}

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
