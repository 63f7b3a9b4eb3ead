/** @file The collector for results from the timer, which have readings in place of switches. */
#pragma once
#include "profile/threads/collector.h"

extern const struct hw_collector hw_timer_collector;
