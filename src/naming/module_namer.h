/** @file One module while it is being named. Several are named at once, and share one result. */
#pragma once
#include "base/os/thread.h"
#include "naming/naming.h"
#include "symbols/code.h"

struct hw_unnamed_address {
	uint64_t elf_addr; ///< For a return address, within the call.
	uint32_t location;
	bool after_call;
	uint16_t alias;
};

/** Tells apart the functions that share an address. The address itself, for an alias of 0. */
static inline uint64_t hw_alias_key(uint64_t elf_addr, uint16_t alias)
{
	return elf_addr ^ (uint64_t)alias << 48;
}

struct hw_pending_line_fact {
	const char *file;
	uint32_t line, other_line;
	enum hw_line_fact_kind kind;
};

struct hw_module_namer {
	struct hw_result *result;
	struct hw_mutex *result_lock;
	uint32_t module;
	struct hw_symbols *symbols; ///< Owned.
	HW_VEC(struct hw_unnamed_address) addresses;
	hw_ids objects;		    ///< The result's objects, such as locks, in its static data.
	hw_ids calls;		    ///< The stacks whose last call is from or into it.
	hw_ids calls_out;	    ///< Its locations that call other modules.
	struct hw_arena imports;    ///< The names of what those call. It outlives the namer.
	hw_symbol_frames frames;    ///< Of the address last named.
	hw_ids functions;	    ///< The result's ids, by the symbols' ids.
	struct hw_map strings;	    ///< The result's ids, by the address of the symbols' text.
	hw_texts files;		    ///< The source files that its locations are in.
	struct hw_map file_numbers; ///< Into `files`, by the result's string.
	HW_VEC(struct hw_pending_line_fact) line_facts;
};

void hw_namer_deinit(struct hw_module_namer *namer);

/** These three need the lock held. `text` lives as long as the symbols. */
uint32_t hw_namer_store_text(struct hw_module_namer *namer, const char *text);
uint32_t hw_namer_store_function(struct hw_module_namer *namer,
				 const struct hw_symbol_function *function);
void hw_namer_store_frame(struct hw_module_namer *namer, uint32_t location,
			  const struct hw_symbol_frame *frame);

/** Gives a location the frames of an address. It takes the lock. */
void hw_namer_name(struct hw_module_namer *namer, uint32_t location, uint64_t elf_addr,
		   uint16_t alias);
/** Adds a row for each of the namer's `objects`, named if the symbols can. It takes the lock. */
void hw_namer_name_objects(struct hw_module_namer *namer);
