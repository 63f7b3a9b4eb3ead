#include "profile/model/labels.h"

#include "base/text/strings.h"

const char *hw_label_name(const struct hw_calls *calls, uint32_t label)
{
	const struct hw_label_row *row = label == HW_NONE ? NULL : &calls->result->labels.at[label];
	if (row && row->function != HW_NONE)
		return calls->functions.at[calls->function_of_location[row->function]].name;
	return row && row->name != HW_NONE ? hw_result_text(calls->result, row->name) : "(unnamed)";
}

const char *hw_label_domain(const struct hw_calls *calls, uint32_t label)
{
	return label == HW_NONE
		       ? ""
		       : hw_result_text(calls->result, calls->result->labels.at[label].domain);
}

const struct hw_frame_row *hw_label_site(const struct hw_calls *calls, uint32_t label)
{
	const struct hw_result *result = calls->result;
	uint32_t site = label == HW_NONE ? HW_NONE : result->labels.at[label].site;
	if (site == HW_NONE)
		return NULL;
	const struct hw_frame_row *frame = &result->frames.at[calls->first_frame_of_location[site]];
	while (frame != hw_vec_last(&result->frames) && frame[1].location == site &&
	       hw_equal(hw_base_name(hw_result_text(result, frame->file)), "hotwait.h"))
		frame++;
	return frame;
}
