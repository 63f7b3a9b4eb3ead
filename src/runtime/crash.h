/**
 * @file Notes where the program crashes. Our handler stands in for the default action only, is
 * hidden from a program that asks, and gives way to any that it sets.
 */
#pragma once

/** Puts the default action back wherever the handler still stands. */
void hw_crash_handler_withdraw(void);
