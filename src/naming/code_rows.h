/** @file Stores the machine code of each function that was seen, and the lines of its parts. */
#pragma once
#include "naming/module_namer.h"

/**
 * For the functions at the namer's `addresses`, which are sorted: their code, lines and skid. An
 * error says why skid was not corrected; all else is stored even then. It takes the lock.
 */
HW_MUST_CHECK struct hw_error *hw_store_code(struct hw_module_namer *namer);
