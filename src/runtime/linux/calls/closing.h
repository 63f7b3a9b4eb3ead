/** @file Follows the ends of descriptors. Closing one end of a conduit wakes those at the other. */
#pragma once

/** Before a close that does not go through the wrapper of `close`. */
void hw_follow_close(int fd);
void hw_follow_close_range(unsigned first, unsigned last, unsigned flags);
/** After a call that has made `copy`, or failed with -1. Returns `copy`. */
int hw_follow_copy(int original, int copy);
/** As the process ends, which flushes its streams and closes all that it has. */
void hw_follow_exit(void);
