/**
 * @file CPython's global interpreter lock is a flag, a condition on which threads wait for it, and
 * a second one on which a thread that was told to let go waits for another to take it. These are
 * their distances from the first condition, with glibc's sizes; scripts/python_layouts.py checks
 * them.
 */
#pragma once

enum { HW_GIL_INTERVAL_BEFORE = 32, HW_GIL_LOCKED_BEFORE = 16, HW_GIL_HANDOVER_AFTER = 88 };
/** From the flag to the end of the last mutex. */
enum { HW_GIL_SIZE = 192 };

/** What the interval and the flag hold while the conditions are being made. */
enum { HW_GIL_FIRST_INTERVAL = 5000, HW_GIL_NOT_YET_MADE = -1 };
