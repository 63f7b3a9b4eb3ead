/** @file Words the commands that a report suggests next. */
#pragma once
#include "analysis/table/view.h"
#include "base/text/names.h"

/** The shortest argument for --function that picks this one and no other. The caller frees it. */
char *hw_function_selector(const struct hw_selection *selection, uint32_t id);
/** Adds a name for each of the functions, which are listed together: for namesakes, the selector.
 */
void hw_name_apart(const struct hw_selection *selection, const hw_ids *functions,
		   struct hw_arena *arena, hw_texts *ret);
/** Those names, shortened for a sentence. The caller frees the list. */
hw_listed_names hw_list_functions(const struct hw_selection *selection, const hw_ids *functions,
				  size_t width, struct hw_arena *arena);
/** Each --function, after a space. A query's repeated arguments have the other filters. */
void hw_add_function_options(hw_buffer *to, const struct hw_filters *filters);
/** A command for the same data, about `function` unless that is HW_NONE. */
const char *hw_suggest(const struct hw_query *query, const char *view_and_options,
		       uint32_t function, struct hw_arena *arena);
/** What --region takes to pick this one. */
const char *hw_region_selector(const struct hw_profile *profile, const struct hw_region *region,
			       struct hw_arena *arena);
