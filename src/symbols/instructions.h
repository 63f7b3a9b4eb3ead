/**
 * @file Decodes machine code from bytes alone, and tells which instruction a sample is due to.
 * A decoder is used from one thread; each thread may have its own.
 */
#pragma once
#include "base/arena.h"
#include "base/error.h"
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

/** A noun for a sentence: "memory load", "division". */
const char *hw_instruction_kind_name(enum hw_instruction_kind kind);

struct hw_instruction {
	uint64_t elf_addr;
	uint64_t target_addr; ///< Of a direct call, jump or branch; else 0.
	const char *text;     ///< `movq (%rdx), %rdx`
	uint32_t size;
	enum hw_instruction_kind kind;
	/**
	 * Skid correction. An interrupt is taken once the slow instruction has retired, so a
	 * sample at this one is due to the instruction with this index. HW_NONE where the sample
	 * should stay: control comes here from several places, from outside, or from a call.
	 */
	uint32_t blamed;
};

/** The instructions of one function. A zeroed listing is empty. */
struct hw_listing {
	HW_VEC(struct hw_instruction) instructions; ///< Ascending; they cover every byte.
	struct hw_arena texts;
};

struct hw_decoder;

HW_MUST_CHECK struct hw_error *hw_decoder_create(struct hw_decoder **ret);
void hw_decoder_destroy(struct hw_decoder *decoder);

/** Replaces the contents of `ret` with one function's instructions. The ranges are ascending. */
void hw_decoder_decode(struct hw_decoder *decoder, const struct hw_code_range *ranges,
		       size_t range_count, struct hw_listing *ret);

/** The instruction that holds the address, or NULL. */
const struct hw_instruction *hw_listing_find(const struct hw_listing *listing, uint64_t elf_addr);
/** The instruction to which a sample at the address should move, or NULL if it should stay. */
const struct hw_instruction *hw_listing_blame(const struct hw_listing *listing, uint64_t elf_addr);
void hw_listing_deinit(struct hw_listing *listing);
