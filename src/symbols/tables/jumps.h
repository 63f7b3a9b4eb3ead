/** @file Where calls and jumps lead, read from the machine code. */
#pragma once
#include "symbols/tables/plt.h"

/** A call or a jump. With no `target` and no `import`, it goes through a pointer. */
struct hw_jump {
	uint64_t start, end;
	uint64_t target;    ///< In the same binary, or 0.
	const char *import; ///< The symbol that the dynamic linker looks up for it, or NULL.
};

typedef HW_VEC(struct hw_jump) hw_jumps;

/** The call that returns to the address. */
struct hw_jump hw_call_before(const struct hw_plt *plt, struct hw_binary *binary,
			      uint64_t return_addr);
/** The import through whose slot the call or jump that ends at the address goes, or NULL. */
const char *hw_slot_before(const struct hw_plt *plt, struct hw_binary *binary, uint64_t end);
/** Appends the jumps that may leave the function which consists of `parts`; and its calls, if
 * asked. */
void hw_find_exits(const struct hw_plt *plt, struct hw_binary *binary,
		   const hw_address_ranges *parts, bool with_calls, hw_jumps *ret);
