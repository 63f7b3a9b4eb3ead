/** @file Turns a PE file's table of functions (`.pdata`) into our rules. */
#pragma once
#include "unwind/rules/tables.h"

struct hw_unwind_tables *hw_pdata_create(const struct hw_binary *binary);
