/** @file Unwind codes describe only prologues, so an epilogue is read from the machine code. */
#pragma once
#include "unwind/rules/code_window.h"
#include "unwind/rules/rule.h"

/** Replaces the rule if all that is left of the frame at the address is popped from there on. */
void hw_epilogue_rule(struct hw_code *code, uint64_t elf_addr, struct hw_rule *ret);
