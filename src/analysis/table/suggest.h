/** @file Words the commands that a report suggests next. */
#pragma once
#include "analysis/table/view.h"

/** The shortest argument for --function that picks this one and no other. The caller frees it. */
char *hw_function_selector(const struct hw_selection *selection, uint32_t id);
/** A command for the same data, about `function` unless that is HW_NONE. */
const char *hw_suggest(const struct hw_query *query, const char *view_and_options,
		       uint32_t function, struct hw_arena *arena);
