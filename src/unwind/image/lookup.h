/** @file What a walk asks about an address of an image. Each answer is worked out once. */
#pragma once
#include "base/interner.h"
#include "unwind/image/image.h"
#include "unwind/x86_64/flow.h"

struct hw_lookups {
	struct hw_interner answers;				 ///< Many addresses share one.
	struct hw_map cfi_rules, code_rules, frame_sizes, exits; ///< To the ids of answers.
	hw_address_ranges functions;
	bool has_functions;
};

void hw_lookups_deinit(struct hw_lookups *lookups);

/** The rule that the file's tables give. Like every answer, it lives as long as the image. */
const struct hw_rule *hw_lookup_cfi_rule(struct hw_image *image, uint64_t elf_addr,
					 bool after_call);

/** The rule that the machine code suggests. Where it leads has to be checked. */
const struct hw_rule *hw_lookup_code_rule(struct hw_image *image, uint64_t elf_addr,
					  bool after_call);

struct hw_extent hw_lookup_function(struct hw_image *image, uint64_t elf_addr);

/** The size of the frame at `elf_addr`, after a call to `entry`. */
struct hw_frame_size hw_lookup_frame_size(struct hw_image *image, uint64_t entry,
					  uint64_t elf_addr);

/** The jumps that leave a function: its tail calls, and those to its cold part. */
size_t hw_lookup_exits(struct hw_image *image, const struct hw_extent *function,
		       const struct hw_target **ret);
