/**
 * @file The cues for holds of locks that several threads use. They keep two holds from overlapping,
 * so a lock that no one waited for can turn hot when the work around it gets faster.
 */
#pragma once
#include "profile/replay/draft.h"
#include "profile/replay/use_index.h"

void hw_draft_holds(struct hw_draft *draft, const struct hw_use_index *index);
