/** @file Why stacks were cut. Those cut for one reason share a root, and a fact gives its reason.
 */
#pragma once
#include "result/result.h"

/** An hw_cut_reason for each stack, unknown for a whole one too. The caller frees the array. */
uint8_t *hw_cut_reasons(const struct hw_result *result);
/** A sentence, after a space, on the reason with the highest count; "" if that is unknown. */
const char *hw_explain_cuts(const size_t counts[HW_CUT_REASON_COUNT]);
