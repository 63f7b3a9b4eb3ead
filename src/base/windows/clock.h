/** @file Windows' forms of a time. */
#pragma once
#include "base/clock.h"

#include <windows.h>

/** A length, such as GetThreadTimes gives. */
static inline uint64_t hw_filetime_ns(FILETIME time)
{
	return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

/** Since 1970, where Windows counts from 1601. */
static inline uint64_t hw_date_of(FILETIME date)
{
	return hw_filetime_ns(date) - UINT64_C(11644473600) * HW_SECOND;
}

/** For a wait's timeout: rounded up, and never INFINITE. */
static inline DWORD hw_timeout_ms(uint64_t ns)
{
	uint64_t ms = ns / 1000000 + (ns % 1000000 != 0);
	return ms < INFINITE ? (DWORD)ms : INFINITE - 1;
}
