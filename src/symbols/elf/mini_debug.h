/** @file Fedora and its relatives keep a symbol table, compressed, in `.gnu_debugdata`. */
#pragma once
#include "binary/binary.h"
#include "symbols/common/warnings.h"

/** The file in that section; NULL if there is none, or with a warning if it cannot be read. */
struct hw_binary *hw_open_mini_debug(const struct hw_binary *binary, struct hw_warnings *warnings);
