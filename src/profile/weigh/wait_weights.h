/** @file Puts what the wait graph shows into the slices: `wall` in idle time, and `critical`. */
#pragma once
#include "profile/model/profile.h"

/** Call it once, when the graph is built and the work has its slices. It also keeps the path. */
void hw_weigh_waits(struct hw_profile *profile);
