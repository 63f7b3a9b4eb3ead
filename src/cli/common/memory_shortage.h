/** @file Ends a command that runs out of memory for a result, with one line that says what to do.
 */
#pragma once

/** From now on. `path` is the result's, and is copied. */
void hw_explain_memory_shortage(const char *path);
