/** @file The estimator for results from perf events, which have a record of every switch. */
#pragma once
#include "profile/threads/estimator.h"

extern const struct hw_estimator hw_perf_estimator;
