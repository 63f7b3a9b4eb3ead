#include "result/cut_stacks.h"

uint8_t *hw_cut_reasons(const struct hw_result *result)
{
	uint8_t *reasons = hw_new_array(uint8_t, result->stacks.count);
	hw_vec_each(fact, &result->facts)
		if (fact->key == HW_FACT_CUT_REASON && fact->number >> 32 < result->stacks.count &&
		    (uint32_t)fact->number < HW_CUT_REASON_COUNT)
			reasons[fact->number >> 32] = (uint8_t)fact->number;
	for (size_t id = 0; id < result->stacks.count; id++)
		if (result->stacks.at[id].parent != HW_NONE)
			reasons[id] = reasons[result->stacks.at[id].parent];
	return reasons;
}

const char *hw_explain_cuts(const size_t counts[HW_CUT_REASON_COUNT])
{
	static const char *const sentences[HW_CUT_REASON_COUNT] = {
		[HW_CUT_UNKNOWN] = "",
		[HW_CUT_NO_MEMORY] =
			" Most often, the rest of the stack could not be read in time.",
		[HW_CUT_NO_RULE] = " Most often, some code has no unwind information.",
		[HW_CUT_BAD_FRAME] = " Most often, a frame led to no valid caller.",
		[HW_CUT_TOO_DEEP] = " Most often, the stack had too many frames.",
	};
	size_t commonest = HW_CUT_UNKNOWN;
	for (size_t reason = 0; reason < HW_CUT_REASON_COUNT; reason++)
		commonest = counts[reason] > counts[commonest] ? reason : commonest;
	return sentences[commonest];
}
