/** @file Ties the parts that gcc makes of a C++ coroutine to the function that the user wrote. */
#pragma once
#include "symbols/dwarf/names.h"

/** If the function is such a part, replaces it with the coroutine's own declaration. */
void hw_declaration_find_coroutine(struct hw_declaration *function, const hw_address_ranges *code);
