/** @file Writes values the way that sentences for the user do. */
#pragma once
#include "base/buffer.h"

/** Short text by value, so that `hw_duration(x).text` can be an argument. */
struct hw_phrase {
	char text[32];
};

/** "2.49 s", "12 ms", "0.35 ms" or "8.1 us". */
struct hw_phrase hw_duration(double seconds);
struct hw_phrase hw_duration_ns(double ns);
/** Whether they would be written differently. */
bool hw_durations_differ(double a_ns, double b_ns);
/** "700K", "40M" or "2G", rounded up, in powers of 1,000. */
struct hw_phrase hw_size(uint64_t bytes);
/** "2,890". */
struct hw_phrase hw_grouped(uint64_t count);
/** "28%", or "<1%" for a part that is small but there. */
struct hw_phrase hw_percent(double part, double whole);

/**
 * Without its indentation, and with each run of spaces and tabs as one space. The caller frees it.
 */
char *hw_squeeze_spaces(const char *text);
/** Adds a word, quoted if sh would need that. Results hold commands so, from every system. */
void hw_buffer_add_shell_word(hw_buffer *buffer, const char *word);
/** Adds a word of a command that is printed, to be pasted on this system. */
void hw_buffer_add_typed_word(hw_buffer *buffer, const char *word);
/** How far to step from `at` in a name, so as not to take `operator<` or `->` for a bracket. */
size_t hw_token_length(const char *name, const char *at);
/** Adds a C++ or Rust name with `filler` in place of what is between its angle brackets. */
void hw_buffer_add_without_templates(hw_buffer *buffer, const char *name, const char *filler);
