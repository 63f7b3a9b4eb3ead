#include "base/os/clock.h"

#include "base/windows/clock.h"

uint64_t hw_now_ns(void)
{
	LARGE_INTEGER now, frequency;
	QueryPerformanceCounter(&now);
	QueryPerformanceFrequency(&frequency);
	uint64_t ticks = (uint64_t)now.QuadPart, rate = (uint64_t)frequency.QuadPart;
	return ticks / rate * HW_SECOND + ticks % rate * HW_SECOND / rate;
}

uint64_t hw_date_ns(void)
{
	FILETIME now;
	GetSystemTimePreciseAsFileTime(&now);
	return hw_date_of(now);
}

void hw_sleep_ns(uint64_t ns)
{
	Sleep(hw_timeout_ms(ns));
}

bool hw_date_in_utc(time_t date, struct tm *ret)
{
	return gmtime_s(ret, &date) == 0;
}

bool hw_date_in_local_time(time_t date, struct tm *ret)
{
	return localtime_s(ret, &date) == 0;
}
