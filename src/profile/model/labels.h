/** @file What a label says: the name, the domain and the call site of an annotation. */
#pragma once
#include "profile/calls/call_tree.h"

/** "(unnamed)" if it has none. `label` may be HW_NONE. */
const char *hw_label_name(const struct hw_calls *calls, uint32_t label);
/** "" if it has none. */
const char *hw_label_domain(const struct hw_calls *calls, uint32_t label);
/** The program's own frame that made the call, or NULL. */
const struct hw_frame_row *hw_label_site(const struct hw_calls *calls, uint32_t label);
