#include "naming/hop_rows.h"

#include "base/sort.h"
#include "symbols/routes.h"

void hw_hop_survey_init(struct hw_hop_survey *survey, const struct hw_result *result,
			const bool *is_named, const struct hw_map *by_module,
			struct hw_module_namer *namers)
{
	size_t count = result->locations.count;
	survey->locations = hw_new_array(struct hw_location_row, count);
	survey->imports = hw_new_array(const char *, count);
	HW_AUTO_FREE uint32_t *namer_of = hw_new_ids(count);
	for (size_t id = 0; id < count; id++) {
		uint32_t module = (survey->locations[id] = result->locations.at[id]).module;
		if (!is_named[id] && result->modules.at[module].kind == HW_MODULE_FILE)
			namer_of[id] = hw_map_get(by_module, module);
	}
	HW_AUTO_FREE bool *leaves = hw_new_array(bool, count);
	for (uint32_t id = 0; id < result->stacks.count; id++) {
		const struct hw_stack_row *stack = &result->stacks.at[id];
		uint32_t call = stack->parent == HW_NONE
					? HW_NONE
					: result->stacks.at[stack->parent].location;
		if (call == HW_NONE || stack->location == HW_NONE || namer_of[call] == HW_NONE ||
		    !survey->locations[call].after_call)
			continue;
		uint32_t caller = namer_of[call], callee = namer_of[stack->location];
		hw_vec_push(&namers[caller].calls, id);
		if (callee == caller || callee == HW_NONE)
			continue;
		hw_vec_push(&namers[callee].calls, id);
		if (!leaves[call])
			hw_vec_push(&namers[caller].calls_out, call);
		leaves[call] = true;
	}
}

void hw_hop_survey_deinit(struct hw_hop_survey *survey)
{
	free(survey->locations);
	free(survey->imports);
}

void hw_hop_survey_add_imports(struct hw_hop_survey *survey, struct hw_module_namer *namer, int fd)
{
	HW_AUTO_VEC(struct hw_import_query) queries = {0};
	hw_vec_each(call, &namer->calls_out)
		hw_vec_push(&queries, (struct hw_import_query){survey->locations[*call].elf_addr,
							       &survey->imports[*call]});
	hw_find_imports(fd, queries.at, queries.count, &namer->imports);
}

struct storer {
	struct hw_module_namer *namer;
	struct hw_map locations; ///< The module's, by key_of. It is filled for the first hop.
};

static uint64_t key_of(uint64_t lookup_addr, bool after_call, uint16_t alias)
{
	return hw_alias_key(lookup_addr << 1 | after_call, alias);
}

/** Needs the lock held. */
static uint32_t location_of(struct storer *storer, uint64_t elf_addr, bool after_call,
			    uint16_t alias)
{
	struct hw_module_namer *namer = storer->namer;
	if (!storer->locations.count)
		hw_vec_each(known, &namer->addresses)
			*hw_map_at(&storer->locations, key_of(known->elf_addr, known->after_call,
							      known->alias)) = known->location;
	uint32_t *id =
		hw_map_at(&storer->locations, key_of(elf_addr - after_call, after_call, alias));
	if (*id == HW_NONE) {
		*id = (uint32_t)namer->result->locations.count;
		hw_vec_push(&namer->result->locations,
			    (struct hw_location_row){elf_addr, namer->module, after_call, alias});
		hw_vec_push(&namer->addresses, (struct hw_unnamed_address){elf_addr - after_call,
									   *id, after_call, alias});
	}
	return *id;
}

static void store_route(struct storer *storer, struct hw_hop_row row,
			const struct hw_location_row *reached, const struct hw_route *route)
{
	struct hw_module_namer *namer = storer->namer;
	hw_mutex_lock(namer->result_lock);
	for (size_t i = 0; i < route->count; i++) {
		const struct hw_tail_caller *caller = &route->callers[i];
		row.location =
			location_of(storer, caller->elf_addr, caller->is_after_jump, caller->alias);
		hw_vec_push(&namer->result->hops, row);
	}
	if (route->alias) {
		row.kind = HW_HOP_ALIAS;
		row.location =
			location_of(storer, reached->elf_addr, reached->after_call, route->alias);
		hw_vec_push(&namer->result->hops, row);
	}
	hw_mutex_unlock(namer->result_lock);
}

void hw_store_hops(const struct hw_hop_survey *survey, struct hw_module_namer *namer)
{
	struct hw_router *router = namer->calls.count ? hw_router_create(namer->symbols) : NULL;
	if (!router)
		return;
	const struct hw_stack_row *stacks = namer->result->stacks.at;
	HW_AUTO_FREE hw_keyed_ids pairs = {0};
	hw_vec_each(id, &namer->calls)
		hw_vec_push(&pairs,
			    (struct hw_keyed_id){hw_pair(stacks[stacks[*id].parent].location,
							 stacks[*id].location),
						 *id});
	hw_sort_by_key(&pairs);
	struct storer storer = {.namer = namer};
	for (size_t i = 0; i < pairs.count; i = hw_end_of_run(&pairs, i)) {
		struct hw_hop_row row = {.call = (uint32_t)(pairs.at[i].key >> 32),
					 .reached = (uint32_t)pairs.at[i].key,
					 .kind = HW_HOP_TAIL_CALL};
		const struct hw_location_row *call = &survey->locations[row.call],
					     *reached = &survey->locations[row.reached];
		struct hw_route_ends ends = {.import = survey->imports[row.call]};
		if (call->module == namer->module)
			ends.return_addr = call->elf_addr;
		if (reached->module == namer->module)
			ends.reached_addr = reached->elf_addr - !!reached->after_call;
		struct hw_route route;
		hw_router_find(router, &ends, &route);
		if (route.count || route.alias)
			store_route(&storer, row, reached, &route);
	}
	hw_map_deinit(&storer.locations);
	hw_router_destroy(router);
}
