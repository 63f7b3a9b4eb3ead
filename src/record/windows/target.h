/** @file Windows as a target: the program's memory and binaries, and how much memory we have left.
 */
#pragma once
#include "record/observe/target.h"
#include "record/rows/memory_budget.h"

extern const struct hw_record_target hw_windows_target;

struct hw_room hw_room_now(void);
