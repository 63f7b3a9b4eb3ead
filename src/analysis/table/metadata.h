/** @file What a program attached to a task, an instance of a region or a mark. */
#pragma once
#include "analysis/table/table.h"
#include "profile/model/profile.h"

/** Fills an empty list. Of several values for one key, the last stands. */
void hw_metadata_of(const struct hw_profile *profile, enum hw_metadata_owner kind, uint32_t owner,
		    hw_metadata *ret);
/** Sets the last row's metadata. */
void hw_emit_metadata(const struct hw_profile *profile, enum hw_metadata_owner kind, uint32_t owner,
		      struct hw_table *table);
