/** @file Finds where a function's jump tables lead: the cases of a `switch`, or computed gotos. */
#pragma once
#include "base/map.h"
#include "binary/binary.h"
#include "symbols/common/instruction.h"

/** Adds each such address inside `code` as a key of `ret`. */
void hw_arch_find_cases(struct hw_binary *binary, const hw_code_ranges *code, struct hw_map *ret);
