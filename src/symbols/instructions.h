/**
 * @file Decodes machine code from bytes alone, and tells which instruction a sample is due to.
 * A decoder is used from one thread; each thread may have its own.
 */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "symbols/common/instruction.h"

/** A noun for a sentence: "memory load", "division". */
const char *hw_instruction_kind_name(enum hw_instruction_kind kind);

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
