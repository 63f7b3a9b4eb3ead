/**
 * @file Takes Ctrl-C, Ctrl-Break and the closing of the console in hotwait's stead. The command
 * shares the console, and so gets them by itself.
 */
#pragma once

/** Calls nest. */
void hw_take_interruptions(void);
void hw_leave_interruptions(void);
/** How many there have been so far. */
unsigned hw_interruption_count(void);
