/** @file Finds when a hypervisor stole from a thread, which the switch records do not show. */
#pragma once
#include "profile/linux/tracing.h"

/** Takes each stretch between a thread's readings in turn, and keeps those that lost much. */
void hw_note_steal(hw_steals *steals, struct hw_steal stretch);
