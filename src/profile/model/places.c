#include "profile/model/places.h"

#include "base/text/strings.h"

#include <inttypes.h>

char *hw_node_address(const struct hw_calls *calls, uint32_t node)
{
	const struct hw_location_row *at =
		&calls->result->locations.at[calls->nodes.at[node].location];
	return hw_format("%s+0x%" PRIx64, calls->modules.at[HW_PSEUDO_COUNT + at->module].name,
			 at->elf_addr);
}

char *hw_node_place(const struct hw_calls *calls, uint32_t id)
{
	const struct hw_node *node = &calls->nodes.at[id];
	const struct hw_function *function = hw_calls_function(calls, id);
	if (node->line)
		return hw_format("%s %s:%u", function->name,
				 hw_base_name(hw_result_text(calls->result, node->file)),
				 node->line);
	if (node->location == HW_NONE)
		return hw_strdup(function->name);
	HW_AUTO_FREE char *address = hw_node_address(calls, id);
	return function->is_nameless ? hw_move(address)
				     : hw_format("%s %s", function->name, address);
}

char *hw_line_place(const struct hw_calls *calls, uint32_t function, uint32_t file, uint32_t line)
{
	const struct hw_function *shown = &calls->functions.at[function];
	return line ? hw_format("%s (%s:%u)", shown->name,
				hw_base_name(hw_result_text(calls->result, file)), line)
		    : hw_format("%s (%s)", shown->name, calls->modules.at[shown->module].name);
}
