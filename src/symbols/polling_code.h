/** @file Tells from a function's machine code alone whether a thread at an address is polling. */
#pragma once
#include "symbols/instructions.h"

/** A quick look at the bytes. If false, the two functions below are false everywhere in them. */
bool hw_code_may_pause(const hw_code_ranges *ranges);
/** Whether a sample at the address is due to the instruction by which a CPU is told of a spin. */
bool hw_is_at_pause(const struct hw_listing *listing, uint64_t elf_addr);
/** Whether it is on a short loop that has such an instruction, and neither stores nor calls. */
bool hw_is_in_pause_loop(const struct hw_listing *listing, uint64_t elf_addr);

/** Whether the address is where the system call that yields the CPU returns to. */
bool hw_is_after_yield(const hw_code_ranges *ranges, uint64_t elf_addr);
