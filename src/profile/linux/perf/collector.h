/** @file The collector for results from perf events, which have a record of every switch. */
#pragma once
#include "profile/threads/collector.h"

extern const struct hw_collector hw_perf_collector;
