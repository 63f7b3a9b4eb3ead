/**
 * @file Runs the program's signal handlers on the stack that they would have had without us.
 *
 * The kernel writes the frame of a handler with SA_ONSTACK to our alternate stack. So in place of a
 * handler it is given a relay, which moves the frame to where the kernel would have put it, and
 * jumps to the handler. The mask and the return are the kernel's own. A relay makes no system call,
 * and may also be called as a plain function.
 */
#pragma once
#include <stdbool.h>

/** What to install for `handler`. That is itself if it is no function, or if relays have run out.
 */
void *hw_relay_to(void *handler, bool wants_alt_stack);
/** The handler behind a relay. Anything else comes back as it is. */
void *hw_behind_relay(void *installed);

/**
 * From now on, leaves frames on our stack. It is for a program that asks the kernel itself which
 * stack it has, and then expects its handlers there.
 */
void hw_keep_frames_on_our_stack(void);
