/** @file Turns the notes of the runtime's timer into observations. */
#pragma once
#include "record/observe/observation.h"
#include "wire/linux/timer.h"

/** `seen` is a runtime event that starts with an hw_wire_totals. */
void hw_timer_take_reading(const struct hw_observation *seen, enum hw_reading_kind kind,
			   struct hw_batch *batch);
/** Adds the sample that the runtime event holds. */
void hw_timer_take_sample(const struct hw_observation *seen, bool with_reading,
			  struct hw_batch *batch);
