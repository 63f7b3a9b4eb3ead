/** @file Counts mistakes in a program's annotations, and words one warning for each place. */
#pragma once
#include "profile/model/stage.h"

enum hw_mistake {
	HW_STRAY_END,
	HW_STRAY_OVERLAPPED_END,
	HW_NEVER_ENDED,
	HW_LEFT_OPEN_BY_LIBRARY,
	HW_UNKNOWN_PARENT,
	HW_UNKNOWN_CHILD,
	HW_OWN_ANCESTOR,
	HW_TOO_DEEP,
	HW_NO_NAME,
	HW_NO_DOMAIN,
	HW_MISTAKE_COUNT
};

enum { HW_DEEPEST_TASK = 1000 };

struct hw_mistakes {
	enum hw_mistake mistake;
	uint32_t label;
	uint64_t count;
};

/** Starts zeroed. */
struct hw_misuse {
	struct hw_map numbers; ///< By mistake and label.
	HW_VEC(struct hw_mistakes) found;
};

/** `label` may be HW_NONE. */
void hw_misuse_add(struct hw_misuse *misuse, enum hw_mistake mistake, uint32_t label);
/** Adds the warnings, and frees `misuse`. */
void hw_misuse_report(struct hw_misuse *misuse, struct hw_stores stores);
