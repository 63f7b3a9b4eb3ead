/**
 * @file Pairs the two ends of local sockets, whose endpoints say nothing of each other.
 *
 * A listener hands out connections in the order in which they came, and says which process each is
 * from. So a process's first connection to an address is the first to be accepted from it there.
 */
#pragma once
#include "base/map.h"
#include "result/result.h"

/** Maps each end to the other. Connections that one process made at the same time are left out. */
void hw_pair_sockets(const struct hw_result *result, struct hw_map *ret);
