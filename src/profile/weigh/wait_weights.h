/** @file Puts what the wait graph shows into the slices: `wall` in idle time, and `critical`. */
#pragma once
#include "profile/weigh/critical_path.h"

/** Call it once, when the graph is built and the work has its slices. */
void hw_weigh_idle_time(struct hw_profile *profile);
/** Call it once, after that. It also keeps the path. */
void hw_weigh_critical_path(struct hw_profile *profile, struct hw_path_position *position);
