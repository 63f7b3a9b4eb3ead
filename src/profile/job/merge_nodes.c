/** @file Merges a rank's call tree into the job's, where equal chains of calls are one node. */
#include "profile/job/merge.h"

static uint32_t merged_function(const struct hw_merger *merger, uint32_t function)
{
	if (function < HW_PSEUDO_COUNT || function == HW_NONE)
		return function;
	return HW_PSEUDO_COUNT +
	       hw_union_id(&merger->names, HW_TABLE_FUNCTIONS, function - HW_PSEUDO_COUNT);
}

static uint32_t merged_location(const struct hw_merger *merger, uint32_t node)
{
	return node == HW_NONE ? HW_NONE
			       : hw_union_id(&merger->names, HW_TABLE_LOCATIONS,
					     merger->rank->calls.nodes.at[node].location);
}

static void merge_node(struct hw_merger *merger, uint32_t id)
{
	struct hw_node node = merger->rank->calls.nodes.at[id];
	node.parent = hw_merged_node(merger, node.parent);
	node.function = merged_function(merger, node.function);
	node.file = hw_merged_string(merger, node.file);
	node.location = merged_location(merger, id);
	node.foreign = hw_merged_node(merger, node.foreign);
	uint32_t key[] = {node.parent,
			  node.function,
			  node.file,
			  node.line,
			  node.location,
			  node.foreign,
			  node.inlined,
			  merged_location(merger, node.corrected),
			  merged_location(merger, node.fell_at)};
	uint32_t merged = hw_intern_bytes(&merger->node_keys, key, sizeof(key));
	hw_vec_push(&merger->node_ids, merged);
	if (merged < merger->nodes.count)
		return;
	node.asker = hw_merged_node(merger, node.asker);
	node.entry = hw_merged_node(merger, node.entry);
	node.via = merged_function(merger, node.via);
	node.import = hw_merged_text(merger, node.import);
	hw_vec_push(&merger->nodes, node);
}

void hw_merge_nodes(struct hw_merger *merger)
{
	const struct hw_calls *calls = &merger->rank->calls;
	size_t first_new = merger->nodes.count;
	merger->node_ids.count = 0;
	for (uint32_t id = 0; id < calls->nodes.count; id++)
		merge_node(merger, id);
	for (size_t id = first_new; id < merger->nodes.count; id++) { // These may point forwards.
		struct hw_node *node = &merger->nodes.at[id];
		node->corrected = hw_merged_node(merger, node->corrected);
		node->fell_at = hw_merged_node(merger, node->fell_at);
	}
}
