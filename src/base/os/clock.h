/** @file The system's clocks. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/** The clock that every event is timed by. It never goes back. */
uint64_t hw_now_ns(void);
/** Since 1970. */
uint64_t hw_date_ns(void);
void hw_sleep_ns(uint64_t ns);

/** Both are false for a date that is out of range. */
bool hw_date_in_utc(time_t date, struct tm *ret);
bool hw_date_in_local_time(time_t date, struct tm *ret);
