#include "result/ranks.h"

uint32_t *hw_ranks_of_processes(const struct hw_result *result)
{
	uint32_t *ranks = hw_new_ids(result->processes.count);
	hw_vec_each(fact, &result->facts) {
		uint64_t process = fact->key == HW_FACT_RANK ? 0 : fact->number >> 32;
		if ((fact->key == HW_FACT_RANK || fact->key == HW_FACT_PROCESS_RANK) &&
		    process < result->processes.count && (uint32_t)fact->number < HW_MOST_RANKS)
			ranks[process] = (uint32_t)fact->number;
	}
	for (size_t id = 0; id < result->processes.count; id++)
		if (ranks[id] == HW_NONE && result->processes.at[id].parent != HW_NONE)
			ranks[id] = ranks[result->processes.at[id].parent];
	return ranks;
}
