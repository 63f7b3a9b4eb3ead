/** @file What one pass over a unit's entries finds: its functions, inlined calls and nesting. */
#pragma once
#include "symbols/dwarf/unit.h"

/** A compiled function, or a call inlined into one. */
struct hw_code_scope {
	uint64_t offset;	       ///< Of its entry.
	uint32_t caller;	       ///< The scope that it is inlined into, or HW_NONE.
	uint32_t outermost;	       ///< The compiled function.
	uint32_t call_file, call_line; ///< If inlined.
	uint32_t first_range;
	uint32_t end_range; ///< If outermost: past the ranges of all that is inlined into it.
	uint32_t inlined; ///< If outermost: its table in `inlined`, or HW_NONE until one is needed.
	uint32_t function; ///< For the caller to cache an id in; HW_NONE at first.
};

/** A namespace, module, type or function that has other entries within it. */
struct hw_container {
	uint64_t offset, end;
	uint32_t parent;
};

struct hw_code_scopes {
	HW_VEC(struct hw_code_scope) items; ///< Callers first.
	hw_address_ranges ranges;	    ///< Of all items, in their order.
	hw_address_ranges functions;	    ///< Of the outermost items, sorted.
	HW_VEC(hw_address_ranges) inlined;  ///< Each has one function's inlined calls, sorted.
	HW_VEC(struct hw_container) containers;
	bool has_types; ///< Unlike with `-g1` or `-gline-tables-only`, which list no parameters.
};

/** The unit's scopes, which it caches. Empty if it is damaged. */
struct hw_code_scopes *hw_unit_scopes(struct hw_unit *unit, const hw_address_ranges *code);
void hw_code_scopes_destroy(struct hw_code_scopes *scopes);

/** The innermost scope at the address, or HW_NONE. */
uint32_t hw_code_scopes_find(struct hw_code_scopes *scopes, uint64_t elf_addr);
/** Reads the container around an entry. False at the top of the unit. `ret` may be `die`. */
bool hw_die_container(const struct hw_die *die, const hw_address_ranges *code, struct hw_die *ret);
