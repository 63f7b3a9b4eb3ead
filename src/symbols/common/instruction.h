/** @file Machine code, as bytes and as the instructions that the user is shown. */
#pragma once
#include "base/vector.h"

struct hw_code_range {
	uint64_t elf_addr;
	const uint8_t *bytes; ///< Borrowed.
	size_t size;
};

typedef HW_VEC(struct hw_code_range) hw_code_ranges;

/** What is most likely to make an instruction slow: a division from memory is a division. */
enum hw_instruction_kind {
	HW_INSTRUCTION_OTHER,
	HW_INSTRUCTION_LOAD, ///< Any that reads memory, even if it also computes or writes.
	HW_INSTRUCTION_STORE,
	HW_INSTRUCTION_MULTIPLICATION,
	HW_INSTRUCTION_DIVISION,
	HW_INSTRUCTION_SQUARE_ROOT,
	HW_INSTRUCTION_ATOMIC,
	HW_INSTRUCTION_FENCE,
	HW_INSTRUCTION_PAUSE,
	HW_INSTRUCTION_BLOCK, ///< Copies, fills or scans memory: `rep movsb`.
	HW_INSTRUCTION_SYSTEM_CALL,
	HW_INSTRUCTION_CALL,
	HW_INSTRUCTION_RETURN,
	HW_INSTRUCTION_BRANCH, ///< Conditional.
	HW_INSTRUCTION_JUMP,
	HW_INSTRUCTION_TRAP,
	HW_INSTRUCTION_NOP,
	HW_INSTRUCTION_UNKNOWN, ///< Bytes that the disassembler does not know.
};

struct hw_instruction {
	uint64_t elf_addr;
	uint64_t target_addr; ///< Of a direct call, jump or branch; else 0.
	const char *text;     ///< `movq (%rdx), %rdx`
	uint32_t size;
	enum hw_instruction_kind kind;
	/**
	 * Skid correction. An interrupt is taken once the slow instruction has retired, so a
	 * sample at this one is due to the instruction with this index. HW_NONE where the sample
	 * should stay: control comes here from several instructions, from outside, or from a call.
	 */
	uint32_t blamed;
};
