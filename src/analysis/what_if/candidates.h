/** @file The single changes that are worth trying, where the user names none. */
#pragma once
#include "analysis/what_if/edits.h"

/** Each costly function twice as fast, each contended lock and long wait gone, and so on. */
void hw_list_candidates(const struct hw_query *query, struct hw_arena *arena, hw_edits *ret);
/** Twice as many as the program could use. */
struct hw_edit hw_edit_more_cores(const struct hw_profile *profile);
