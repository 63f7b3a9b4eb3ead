/**
 * @file Notes where the program crashes. Our handler stands in for the default action only, is
 * hidden from a program that asks, and gives way to any that it sets.
 */
#pragma once
#include <stdbool.h>

/** `has_own_stacks` says that threads have our alternate stack, for the handler's frame. */
void hw_crash_handler_install(bool has_own_stacks);
/** Puts the default action back wherever the handler still stands. */
void hw_crash_handler_withdraw(void);
bool hw_is_crash_handler(const void *handler);
