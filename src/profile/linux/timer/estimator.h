/** @file The estimator for results from the timer, which have readings in place of switches. */
#pragma once
#include "profile/threads/estimator.h"

extern const struct hw_estimator hw_timer_estimator;
