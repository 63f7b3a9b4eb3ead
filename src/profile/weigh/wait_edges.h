/** @file Builds the wait graph (model/wait_graph.h). Every rule for who ended a wait is here. */
#pragma once
#include "profile/model/profile.h"

/** Fills `profile->wait_graph` from the threads, waits and locks, which it leaves as they are. */
void hw_build_wait_graph(struct hw_profile *profile, const struct hw_activity *activities);
