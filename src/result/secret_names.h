/** @file Tells from the name of an option or a variable whether its value is a secret. */
#pragma once
#include "base/interner.h"

/**
 * Goes by whole words, which punctuation, digits and camelCase separate: `--api-key` and
 * `dbPassword` name secrets, and `--key` and `--max-tokens` do not. `value` settles a few that have
 * an innocent use too. In a URL's query, more names count.
 */
bool hw_names_secret(struct hw_bytes name, const char *value, bool is_in_query);
