/** @file Shows on a terminal what hotwait is busy with, once that has taken a second. */
#pragma once

/** Does nothing unless standard error is a terminal. */
void hw_progress_show(void);
/** Wipes the line and stops. Call it before printing anything. */
void hw_progress_hide(void);
