/** @file The time outside all parallel regions in which at most one thread works. */
#pragma once
#include "profile/model/profile.h"

/** Fills `ret`, which starts empty. Returns how long the parallel regions last. */
uint64_t hw_find_serial_time(const struct hw_profile *profile, hw_spans *ret);
