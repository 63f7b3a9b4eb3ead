// The machine code says where each call and jump leads, at little cost. DWARF's call sites are read
// only for what it cannot say: whether a computed jump is a tail call or a switch, and by which
// name folded code was called.
#include "symbols/routes.h"

#include "symbols/dwarf/call_sites.h"
#include "symbols/symbols_private.h"
#include "symbols/tables/jumps.h"

enum { MOST_SEARCHED = 32 };

/** A function as the symbol table has it. */
struct function {
	const struct hw_symbol *symbol;
	hw_address_ranges parts;
	hw_jumps exits;
	bool has_exits; ///< They have been read.
};

struct hw_router {
	struct hw_symbols *symbols;
	HW_VEC(struct function *) functions;
	struct hw_map by_start;
	struct hw_call_site_cache sites;
	uint64_t return_addr; ///< Of `call`. Questions about one call tend to come together.
	struct hw_jump call;
	uint64_t goal; ///< The address to be reached, or 0 for another binary.
};

struct hw_router *hw_router_create(struct hw_symbols *symbols)
{
	hw_symbols_load(symbols);
	if (!symbols->binary->is_native ||
	    !(symbols->sources.count || symbols->symtab.has_variants ||
	      symbols->folds.linker_folds))
		return NULL;
	struct hw_router *router = hw_new(struct hw_router);
	router->symbols = symbols;
	return router;
}

void hw_router_destroy(struct hw_router *router)
{
	if (!router)
		return;
	hw_vec_each(function, &router->functions) {
		hw_vec_deinit(&(*function)->parts);
		hw_vec_deinit(&(*function)->exits);
		free(*function);
	}
	hw_vec_deinit(&router->functions);
	hw_map_deinit(&router->by_start);
	hw_call_site_cache_deinit(&router->sites);
	free(router);
}

static struct hw_fold *fold_at(struct hw_router *router, uint64_t elf_addr)
{
	return hw_folds_find(&router->symbols->folds, &router->symbols->symtab, elf_addr);
}

/** The binary's own function that the jump enters, or NULL. */
static const struct hw_symbol *target_of(struct hw_router *router, const struct hw_jump *jump)
{
	struct hw_symtab *symtab = &router->symbols->symtab;
	if (!jump->import)
		return jump->target ? hw_symtab_find(symtab, jump->target) : NULL;
	// Only a frame in this binary shows that no other's definition took its place.
	const struct hw_symbol *own = router->goal ? hw_symtab_global(symtab, jump->import) : NULL;
	return own && own->type == HW_SYMBOL_FUNCTION && !own->is_variant ? own : NULL;
}

static struct function *function_of(struct hw_router *router, const struct hw_symbol *symbol)
{
	uint32_t id = hw_map_number(&router->by_start, symbol->start);
	if (id == router->functions.count) {
		struct function *function = hw_new(struct function);
		function->symbol = symbol;
		hw_symtab_parts(&router->symbols->symtab, symbol, &function->parts);
		hw_extents_add_distant(&router->symbols->extents, symbol->start, &function->parts);
		hw_vec_push(&router->functions, function);
	}
	return router->functions.at[id];
}

static bool is_goal(struct hw_router *router, const struct hw_symbol *symbol)
{
	if (router->goal >= symbol->start && router->goal < symbol->end)
		return true;
	const struct function *function = function_of(router, symbol);
	hw_vec_each(part, &function->parts)
		if (router->goal >= part->start && router->goal < part->end)
			return true;
	return false;
}

static const hw_jumps *exits_of(struct hw_router *router, const struct hw_symbol *symbol)
{
	struct function *function = function_of(router, symbol);
	if (!function->has_exits)
		hw_find_exits(hw_symbols_plt(router->symbols), router->symbols->binary,
			      &function->parts, false, &function->exits);
	function->has_exits = true;
	return &function->exits;
}

struct search {
	const struct hw_symbol *entered[MOST_SEARCHED];
	size_t count;
};

/** True if the jump may end at the goal. Else it adds the function that it enters. */
static bool take(struct hw_router *router, struct search *search, const struct hw_jump *jump)
{
	const struct hw_symbol *symbol = target_of(router, jump);
	if (!symbol) // An import that this binary defines as an ifunc may be anywhere in it.
		return !jump->import || !router->goal ||
		       hw_symtab_global(&router->symbols->symtab, jump->import);
	for (size_t i = 0; i < search->count; i++)
		if (search->entered[i]->start == symbol->start)
			return false;
	if (search->count == MOST_SEARCHED || is_goal(router, symbol))
		return true;
	search->entered[search->count++] = symbol;
	return false;
}

/** Whether a jump out of `from` can get to the goal, without coming back first. */
static bool may_reach(struct hw_router *router, const struct hw_symbol *from,
		      const struct hw_jump *jump)
{
	struct search search = {.entered = {from}, .count = 1};
	if (take(router, &search, jump))
		return true;
	for (size_t i = 1; i < search.count; i++) {
		const hw_jumps *exits = exits_of(router, search.entered[i]);
		hw_vec_each(next, exits)
			if (take(router, &search, next))
				return true;
	}
	return false;
}

/** Those of the function at the address, which is also put in `ret`; NULL without DWARF. */
static const hw_call_sites *sites_at(struct hw_router *router, uint64_t elf_addr,
				     struct hw_die *ret)
{
	struct hw_debug_info *info = router->symbols->debug_info;
	return info && hw_debug_info_function_at(info, elf_addr, ret)
		       ? hw_call_sites_of(&router->sites, ret)
		       : NULL;
}

static bool is_switch(struct hw_router *router, const struct hw_jump *jump)
{
	struct hw_die function;
	const hw_call_sites *sites = jump->target || jump->import || !jump->start
					     ? NULL
					     : sites_at(router, jump->start, &function);
	if (!sites || !sites->count)
		return false;
	const struct hw_call_site *site = hw_call_sites_find(sites, jump->start, jump->end);
	return !site || !site->is_tail_call;
}

/** The entry for the function that the source calls there. */
static bool read_callee(struct hw_router *router, const struct hw_jump *jump, struct hw_die *ret)
{
	// The sites of a folded caller are those of only one of its functions.
	const hw_call_sites *sites = jump->start && !fold_at(router, jump->start)
					     ? sites_at(router, jump->start, ret)
					     : NULL;
	const struct hw_call_site *site =
		sites ? hw_call_sites_find(sites, jump->start, jump->end) : NULL;
	return site && hw_die_at(ret->unit, site->offset, ret) &&
	       hw_die_follow(ret, HW_AT_ORIGIN, ret);
}

/** Which of the functions at the address the jump was meant for; 0 if that is unknown. */
static uint16_t alias_called(struct hw_router *router, const struct hw_jump *jump,
			     uint64_t elf_addr)
{
	struct hw_fold *fold = fold_at(router, elf_addr);
	if (!fold)
		return 0;
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	struct hw_die callee;
	struct hw_declaration declaration;
	if (jump->import) {
		hw_demangle(jump->import, &names);
	} else if (read_callee(router, jump, &callee)) {
		hw_declaration_read(&callee, &declaration);
		hw_declaration_names(&declaration, &router->symbols->binary->code, &names);
	} else {
		return 0;
	}
	uint16_t number =
		hw_fold_number(fold, hw_buffer_text(&names.name), hw_buffer_text(&names.full_name));
	if (number && !jump->import && !hw_die_has(&callee, HW_AT_DECLARATION) &&
	    !fold->aliases.at[number - 1].function) {
		struct hw_alias *alias = &fold->aliases.at[number - 1];
		alias->function = hw_debug_info_function(router->symbols->debug_info, &declaration);
		alias->unit = callee.unit;
	}
	return number;
}

/** How a function can have left for the goal. */
struct departure {
	struct hw_jump jump; ///< As much as all the possible jumps have in common.
	size_t count;
};

static struct departure find_departure(struct hw_router *router, const struct hw_symbol *from)
{
	struct departure found = {0};
	const hw_jumps *exits = exits_of(router, from);
	hw_vec_each(jump, exits) {
		if (!may_reach(router, from, jump) || is_switch(router, jump))
			continue;
		if (!found.count++) {
			found.jump = *jump;
			continue;
		}
		found.jump.start = found.jump.end = 0;
		if (found.jump.target != jump->target || found.jump.import != jump->import)
			found.jump = (struct hw_jump){0};
	}
	return found;
}

static bool is_described(const struct hw_symbols *symbols, uint64_t elf_addr)
{
	hw_vec_each(source, &symbols->sources)
		if (source->does->covers(source->reader, elf_addr))
			return true;
	return false;
}

/** Such as `parse` and `parse.part.0`. */
static bool is_same_function(const struct hw_symbol *a, const struct hw_symbol *b)
{
	size_t size = hw_symbol_stem_size(a->name);
	return b && size == hw_symbol_stem_size(b->name) && !memcmp(a->name, b->name, size);
}

void hw_router_find(struct hw_router *router, const struct hw_route_ends *ends,
		    struct hw_route *ret)
{
	struct hw_symbols *symbols = router->symbols;
	ret->count = ret->alias = 0;
	// A stub is on the way to another binary.
	router->goal = hw_plt_holds(symbols->binary, ends->reached_addr) ? 0 : ends->reached_addr;
	if (!symbols->sources.count && !fold_at(router, router->goal))
		return;
	if (ends->return_addr && ends->return_addr != router->return_addr) {
		router->return_addr = ends->return_addr;
		router->call =
			hw_call_before(hw_symbols_plt(symbols), symbols->binary, ends->return_addr);
	}
	struct hw_jump jump =
		ends->return_addr ? router->call : (struct hw_jump){.import = ends->import};
	for (size_t step = 0; step < HW_MOST_TAIL_CALLS; step++) {
		const struct hw_symbol *entered = target_of(router, &jump);
		if (entered ? is_goal(router, entered) : jump.import != NULL) {
			ret->alias = alias_called(router, &jump, router->goal);
			return;
		}
		if (!entered || !symbols->sources.count ||
		    (jump.target && jump.target != entered->start))
			return;
		struct departure left = find_departure(router, entered);
		if (!left.count || !is_described(symbols, entered->start))
			return;
		const struct hw_symbol *next = target_of(router, &left.jump);
		next = next ? next : hw_symtab_find(&symbols->symtab, router->goal);
		uint64_t place = left.jump.end ? left.jump.end : entered->start;
		if (!is_same_function(entered, next))
			ret->callers[ret->count++] = (struct hw_tail_caller){
				place, alias_called(router, &jump, place - !!left.jump.end),
				left.jump.end != 0};
		jump = left.jump;
		if (fold_at(router, entered->start))
			jump.start = jump.end = 0;
	}
}

void hw_find_imports(int fd, const struct hw_import_query *queries, size_t count,
		     struct hw_arena *arena)
{
	hw_cleanup(hw_binary_destroyp) struct hw_binary *binary = NULL;
	hw_error_destroy(hw_binary_create(fd, "", &binary)); // Naming meets it too.
	if (!binary)
		return;
	hw_cleanup(hw_plt_deinit) struct hw_plt plt = {0};
	hw_plt_init(&plt, binary, &(struct hw_symtab){0});
	for (size_t i = 0; i < count; i++) {
		const char *import = hw_call_before(&plt, binary, queries[i].return_addr).import;
		*queries[i].ret = import ? hw_arena_strdup(arena, import) : NULL;
	}
}
