/** @file All that this layer knows about the CPU. */
#pragma once
#include "symbols/common/instruction.h"

#include <capstone/capstone.h>

/** The size of each stub in a PLT section, given what its header claims and its first bytes. */
size_t hw_arch_plt_stub_size(const struct hw_code_range *section, uint64_t claimed_size);

struct hw_plt_target {
	uint64_t slot_addr;  ///< The GOT slot that the stub jumps through, or 0.
	uint32_t relocation; ///< For a stub that only starts lazy binding; else HW_NONE.
};

struct hw_plt_target hw_arch_plt_target(const struct hw_code_range *stub);

enum { HW_DIRECT_CALL_SIZE = 5 };
/** Where those bytes lead, if they are a direct call or jump that ends at `return_addr`; or 0. */
uint64_t hw_arch_call_target(const uint8_t bytes[HW_DIRECT_CALL_SIZE], uint64_t return_addr);
/** Consumes code up to an instruction that loads a fixed address, and returns that; or 0. */
uint64_t hw_arch_next_address_taken(struct hw_code_range *code);

#define HW_ARCH_PAUSE "\xf3\x90"
/** `mov $24, %eax; syscall`, which is Linux's sched_yield. */
#define HW_ARCH_YIELD "\xb8\x18\0\0\0\x0f\x05"

cs_err hw_arch_open_disassembler(csh *ret);
/** Sets the kind and target of an instruction that was decoded with details. */
void hw_arch_classify(const cs_insn *decoded, struct hw_instruction *ret);
/** Sets the size and kind of an instruction too new for Capstone. False if it cannot be one. */
bool hw_arch_measure(const uint8_t *bytes, size_t size, struct hw_instruction *ret);
/** Whether hw_arch_measure is more to be trusted than Capstone with the instruction here. */
bool hw_arch_may_be_misread(const uint8_t *bytes);
