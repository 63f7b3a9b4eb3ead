/** @file The machine code that a result holds: each compiled body, decoded when first needed. */
#pragma once
#include "base/sort.h"
#include "profile/model/stored.h"
#include "symbols/instructions.h"

struct hw_body {
	uint32_t module;
	hw_code_ranges ranges;
	struct {
		const struct hw_stretch_row *at;
		size_t count;
	} stretches;
	struct {
		const struct hw_callee_row *at;
		size_t count;
	} callees;
	struct hw_listing listing; ///< Decoded when first needed.
};

struct hw_machine_code {
	const struct hw_profile *profile;
	struct hw_decoder *decoder;
	struct hw_body *bodies;
	hw_keyed_ids *ranges_by_module; ///< Each range's address and body.
};

/** An instruction, by its place in its body's listing. */
struct hw_code_spot {
	uint32_t body, index;
};

/** `profile` is borrowed. Code for a CPU that has no decoder is an error. After an error there is
 * nothing to deinit. */
HW_MUST_CHECK struct hw_error *hw_machine_code_init(struct hw_machine_code *self,
						    const struct hw_profile *profile);
void hw_machine_code_deinit(struct hw_machine_code *self);

const struct hw_listing *hw_body_listing(struct hw_machine_code *self, uint32_t id);
/** The result's place for an address in the body. */
uint32_t hw_body_place(const struct hw_body *body, uint64_t elf_addr);
/** The name of what the call or jump at that address leads to, or NULL. */
const char *hw_body_callee(const struct hw_machine_code *self, uint32_t id, uint64_t elf_addr);
/** The stored body that may hold the location, or HW_NONE. */
uint32_t hw_body_at(const struct hw_machine_code *self, uint32_t location_id);
/** Its body is HW_NONE if no stored code holds the location. */
struct hw_code_spot hw_instruction_at(struct hw_machine_code *self, uint32_t location_id,
				      bool corrects_skid);
