/**
 * @file What a stack leaves out between a call and the frame after it: the functions that ended in
 * a tail call, and which function was meant where several share their code.
 */
#pragma once
#include "base/arena.h"
#include "symbols/symbols.h"

/** Two neighbouring frames, of which at least one is in the binary. */
struct hw_route_ends {
	uint64_t return_addr;  ///< The caller's; 0 if that is in another binary.
	const char *import;    ///< In that case, the symbol that it calls.
	uint64_t reached_addr; ///< The callee's, as for hw_symbols_resolve; 0 if in another binary.
};

struct hw_tail_caller {
	uint64_t elf_addr; ///< Just after its jump; or its entry, if several jumps are possible.
	uint16_t alias;	   ///< For hw_symbols_resolve_alias.
	bool is_after_jump;
};

enum { HW_MOST_TAIL_CALLS = 8 };

struct hw_route {
	struct hw_tail_caller callers[HW_MOST_TAIL_CALLS]; ///< Outermost first. Each is certain.
	size_t count;
	uint16_t alias; ///< The callee's.
};

struct hw_router;

/** Borrows the symbols. NULL if the binary has nothing that could tell a route. */
struct hw_router *hw_router_create(struct hw_symbols *symbols);
void hw_router_destroy(struct hw_router *router);
/** Ask before resolving an alias: a call may lead to its definition, and so to its lines. */
void hw_router_find(struct hw_router *router, const struct hw_route_ends *ends,
		    struct hw_route *ret);

struct hw_import_query {
	uint64_t return_addr;
	const char **ret; ///< Set to the symbol that the call names, if it names one.
};

/** Reads no symbol table or debug file. The names are put in the arena. */
void hw_find_imports(int fd, const struct hw_import_query *queries, size_t count,
		     struct hw_arena *arena);
