/** @file What standard error shows meanwhile: a step that takes over a second, and notices. */
#pragma once

/** Shows the step. Does nothing unless standard error is a terminal. */
void hw_progress_show(void);
/** Wipes the line and stops. Call it before printing anything. */
void hw_progress_hide(void);
/** One line on standard error, in one write. It allocates nothing, and any thread may call it. */
void hw_print_notice(const char *lead, const char *sentence);
