/** @file Signals, as far as code outside the recorder has to think of them. */
#pragma once
#include <stdbool.h>

/** Such as "Segmentation fault". The number is Linux's, as in a result. */
const char *hw_signal_name(int number);

/** Until they are released, none reaches this thread, or ever one that it starts. Does not nest. */
void hw_hold_signals(void);
void hw_release_signals(void);
/** While it is set, a write past `ulimit -f` fails and does not end the process. Does not nest. */
void hw_survive_size_limit(bool survives);

/** If no one reads standard output any more, as under `| head`, ends as a filter does. */
void hw_end_if_output_unread(void);
/** Ends so that a shell sees Ctrl-C as the cause, unless no shell can be waiting. */
void hw_end_as_interrupted(void);
