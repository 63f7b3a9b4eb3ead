/** @file Sentences for the user, each kept once. A zeroed list is empty. */
#pragma once
#include "base/interner.h"

struct hw_warnings {
	hw_texts texts;
	struct hw_interner seen;
};

void hw_warnings_add(struct hw_warnings *warnings, const char *format, ...) HW_PRINTF(2, 3);
void hw_warn_of_damage(struct hw_warnings *warnings, const char *debug_path);
void hw_warn_of_no_room(struct hw_warnings *warnings, const char *debug_path);
void hw_warnings_deinit(struct hw_warnings *warnings);
