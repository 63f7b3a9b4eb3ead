/** @file Makes any text safe and fit for where it is written. */
#pragma once
#include "base/buffer.h"
#include "base/text/utf8.h"

#include <stdio.h>

struct hw_terminal {
	FILE *file;
	size_t width;
	bool has_colour, has_utf8, keeps_tabs;
};

enum hw_ink { HW_PLAIN_INK, HW_BOLD, HW_DIM, HW_GREEN, HW_YELLOW, HW_CYAN };

/** Describes any stream. Call it before starting threads, since it may set the locale. */
struct hw_terminal hw_terminal_for(FILE *file);

/** Whether a terminal would act on the character rather than show it. */
bool hw_is_control(uint32_t code);

/** Adds `text` with all that the terminal cannot or must not show spelled out, as in `\x1b`. */
void hw_add_printable(const struct hw_terminal *terminal, hw_buffer *to, const char *text);
/** Adds printable text, with its middle left out if it is wider than `width`. */
void hw_add_shortened(hw_buffer *to, const char *printable, size_t width);
/** Adds printable text, with its end left out if it is wider than `width`. */
void hw_add_cut_off(hw_buffer *to, const char *printable, size_t width);

void hw_print_inked(const struct hw_terminal *terminal, enum hw_ink ink, const char *printable);
/** Prints any text after `lead`, broken at spaces, with later lines indented as far. */
void hw_print_wrapped(const struct hw_terminal *terminal, enum hw_ink ink, const char *lead,
		      const char *format, ...) HW_PRINTF(4, 5);
/** Prints any text as one line, so that it can be copied. */
void hw_print_line(const struct hw_terminal *terminal, enum hw_ink ink, const char *format, ...)
	HW_PRINTF(3, 4);
