/** @file Prints the recorder's own notices, which may come when memory has run out. */
#pragma once

/** One line on standard error, in one write. It allocates nothing, and any thread may call it. */
void hw_print_notice(const char *lead, const char *sentence);
