/** @file One binary while it is being named. Several are at once. */
#pragma once
#include "naming/naming.h"
#include "symbols/code.h"

#include <pthread.h>

struct hw_unnamed_address {
	uint64_t elf_addr; ///< For a return address, within the call.
	uint32_t location;
	bool after_call;
};

struct hw_pending_line_fact {
	const char *file;
	uint32_t line, other_line;
	enum hw_line_fact_kind kind;
};

struct hw_module_namer {
	struct hw_result *result;
	pthread_mutex_t *result_lock;
	const struct hw_naming_options *options;
	uint32_t module;
	struct hw_symbols *symbols; ///< Owned.
	HW_VEC(struct hw_unnamed_address) addresses;
	hw_ids objects;		    ///< Those in its data.
	hw_symbol_frames frames;    ///< Of the address last named.
	hw_ids functions;	    ///< The result's, by the binary's own ids.
	struct hw_map strings;	    ///< The result's, by the address of one of the symbols' texts.
	hw_texts files;		    ///< Those that a location is in.
	struct hw_map file_numbers; ///< Into `files`, by the result's string.
	HW_VEC(struct hw_pending_line_fact) line_facts;
};

void hw_namer_deinit(struct hw_module_namer *namer);

/** These need the lock held. `text` lives as long as the symbols. */
uint32_t hw_namer_store_text(struct hw_module_namer *namer, const char *text);
uint32_t hw_namer_store_function(struct hw_module_namer *namer,
				 const struct hw_symbol_function *function);
void hw_namer_store_frame(struct hw_module_namer *namer, uint32_t location,
			  const struct hw_symbol_frame *frame);

/** These take the lock. Gives a location the frames of an address. */
void hw_namer_name(struct hw_module_namer *namer, uint32_t location, uint64_t elf_addr);
/** For the functions at `addresses`, which are sorted: their code, lines and skid. */
void hw_store_code(struct hw_module_namer *namer);
/** For `files`: a row each, and what is known of their lines. */
void hw_store_sources(struct hw_module_namer *namer);
/** For `objects`: a row each, with a name if there are symbols and they have one. */
void hw_store_variables(struct hw_module_namer *namer);
