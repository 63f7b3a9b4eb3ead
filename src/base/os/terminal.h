/** @file What the standard streams lead to. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/** Call it first, or a file of ours could get a closed stream's number, and our messages too. */
void hw_fill_standard_streams(void);
/** Whether `path` names the file that standard output goes to. */
bool hw_is_stdout(const char *path);

bool hw_is_terminal(FILE *stream);
/** 0 if unknown. */
unsigned hw_terminal_columns(FILE *stream);
/** Whether another job has the terminal now. */
bool hw_terminal_is_taken(FILE *stream);
/** Whether the user's text is in UTF-8. If so, it readies hw_character_columns. */
bool hw_terminal_use_utf8(void);
/** Negative for a character that cannot be printed. */
int hw_character_columns(uint32_t code);
