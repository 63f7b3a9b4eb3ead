#include "profile/job/merge_nodes.h"

#include "profile/job/roles.h"

static uint32_t merged_function(const struct hw_merger *merger, uint32_t function)
{
	if (function < HW_PSEUDO_COUNT || function == HW_NONE)
		return function;
	return HW_PSEUDO_COUNT +
	       hw_union_id(&merger->names, HW_TABLE_FUNCTIONS, function - HW_PSEUDO_COUNT);
}

// clang-format off
#define HW_ROLE_FUNCTION(x) (x) = merged_function(merger, x)
#define HW_ROLE_LOCATION(x) (x) = hw_union_id(&merger->names, HW_TABLE_LOCATIONS, x)
#define NODE_ROLES(X) X(NODE, parent) X(FUNCTION, function) X(STRING, file) X(KEPT, line) \
	X(LOCATION, location) X(NODE, asker) X(FUNCTION, via) X(NODE, entry) X(TEXT, import) \
	X(NODE, corrected) X(NODE, fell_at) X(NODE, foreign) X(KEPT, polling) X(KEPT, mpi) \
	X(KEPT, python) X(KEPT, inlined) X(KEPT, is_cut) X(KEPT, is_interpreters_call)
HW_DEFINE_MERGED(merged_node, hw_node, NODE_ROLES)
// clang-format on

static uint32_t location_of(const struct hw_merger *merger, uint32_t node)
{
	return node == HW_NONE ? HW_NONE
			       : hw_union_id(&merger->names, HW_TABLE_LOCATIONS,
					     merger->rank->calls.nodes.at[node].location);
}

/** The job's id for the node. `corrected` and `fell_at` may have none yet, so go by location. */
static uint32_t match_node(struct hw_merger *merger, uint32_t id)
{
	const struct hw_node *node = &merger->rank->calls.nodes.at[id];
	uint32_t key[] = {hw_mapped(node->parent, &merger->node_ids),
			  merged_function(merger, node->function),
			  hw_union_id(&merger->names, HW_TABLE_STRINGS, node->file),
			  node->line,
			  location_of(merger, id),
			  hw_mapped(node->foreign, &merger->node_ids),
			  node->inlined,
			  location_of(merger, node->corrected),
			  location_of(merger, node->fell_at)};
	return hw_intern_bytes(&merger->node_keys, key, sizeof(key));
}

void hw_merge_nodes(struct hw_merger *merger)
{
	const struct hw_calls *calls = &merger->rank->calls;
	for (uint32_t id = 0; id < calls->nodes.count; id++)
		hw_vec_push(&merger->node_ids, match_node(merger, id));
	for (uint32_t id = 0; id < calls->nodes.count; id++)
		if (merger->node_ids.at[id] == merger->nodes.count)
			hw_vec_push(&merger->nodes, merged_node(merger, calls->nodes.at[id]));
}
