/** @file Turns the call frame information of an ELF file, as libdw parses it, into our rules. */
#pragma once
#include "unwind/rules/tables.h"

struct hw_unwind_tables *hw_cfi_create(const struct hw_binary *binary);
